lab: cloud-policy
load: [0.5, 1, 1.5]
policy: [fcfs, pool]
seeds: 20

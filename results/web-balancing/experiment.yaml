lab: web-balancing
requests: [15000, 20000, 25000, 30000]
policy: [round-robin, random, wrr, mdc, chmdc]
seeds: 20

lab: job-scheduling
policy: [fifo, capacity, fair, dplb, sjf]
seeds: 20

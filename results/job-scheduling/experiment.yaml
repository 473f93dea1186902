lab: job-scheduling
policy: [fifo, capacity, fair, dplb]
seeds: 20

lab: job-scheduling
policy: [dplb, sjf]
knowledge: [exact, none]
seeds: 20

lab: process-migration
nodes: [10, 25, 50, 100]
policy: [none, lbaps]
seeds: 20

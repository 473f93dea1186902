lab: process-migration
changes: [5, 10, 20, 40]
policy: [none, lbaps]
seeds: 20

scheduler: [bst, sat]
nodes: [30, 50, 100]
seeds: 20

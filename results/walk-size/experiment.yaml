# Figure 14
traffic: walk
scheduler: [bst, sag]
nodes: [30, 50, 100]
seeds: 40

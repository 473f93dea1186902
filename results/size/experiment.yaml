# Figures 4 to 7
scheduler: [bst, sat]
nodes: [30, 50, 100]
seeds: 40

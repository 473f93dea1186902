# Figure 13
scheduler: [bst, sat]
buffer: [25, 50, 100, 150, 200]
seeds: 40

# Figure 12
scheduler: [bst, sat]
deadline: [40, 60, 100, 150, 200]
seeds: 40

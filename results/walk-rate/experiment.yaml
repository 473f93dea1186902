# Figure 15
traffic: walk
scheduler: [bst, sag]
packets: [10, 25, 50, 100, 150, 200]
seeds: 40

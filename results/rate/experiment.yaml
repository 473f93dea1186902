# Figures 8 to 11
scheduler: [bst, sat]
packets: [10, 25, 50, 100, 150, 200]
seeds: 40

# These pay for their set-up, their tree and their clocks.
nodes: 100
traffic: periodic
setup: air
scheduler: [bst, tdma]
wake: [40, 100, 200]
duration: 10800
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110]

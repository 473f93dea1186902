# The rivals get their routes for nothing, and keep no time.
nodes: 100
traffic: periodic
mac: [lpl, ri]
wake: [0.1, 0.18, 0.3, 0.5]
duration: 3000
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110]

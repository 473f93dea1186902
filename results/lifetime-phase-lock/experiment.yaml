# The strongest rival. Like the others it gets its routes for nothing, and keeps no time.
nodes: 100
traffic: periodic
mac: lpl
phase_lock: true
wake: [0.5, 0.7, 1, 1.4, 2]
duration: 3000
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110]

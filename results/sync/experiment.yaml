# Lines of 2 to 20 hops. Every mote sends one message each 30 s.
app: sync
sync: [pulse, ftsp, cristian, berkeley, ntp, average]
nodes: [3, 6, 11, 21]
spacing: 20
layout:
  shape: line
links:
  shadowing_db: 0
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120]

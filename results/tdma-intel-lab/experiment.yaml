topology: mote_locs.txt
scheduler: [sat, tdma]
packets: [10, 50, 100, 200]
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120]

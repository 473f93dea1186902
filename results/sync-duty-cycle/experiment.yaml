# A simulated 4 hours of light rounds
sync: [pulse, ftsp, cristian, berkeley, ntp, average, none]
packets: 2
rounds: 72
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120]

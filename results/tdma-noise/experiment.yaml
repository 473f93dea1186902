# Only a small field has links that bear this noise.
noise: meyer-heavy.txt
scheduler: [sat, tdma]
area: [15, 20, 25, 30]
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120]

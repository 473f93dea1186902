# The rivals of tdma at their best: packets that are never dropped, and a CCA that senses every usable link.
scheduler: [sat, search, ddf]
nodes: [30, 100]
radio: [tossim, ieee802154]
csma:
  retries: 30
  cca_dbm: [-100, -104]
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120]

# Figure 16 with next to no loss, so that the mean delay is that of all packets
scheduler: [bst, sag, dsf, ddf]
nodes: [30, 50, 75, 100]
packets: 1
csma:
  retries: 30
seeds: 40

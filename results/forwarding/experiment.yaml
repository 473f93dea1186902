# Figure 16
scheduler: [sag, dsf, ddf]
nodes: [30, 50, 75, 100]
seeds: 20

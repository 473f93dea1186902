# From light to heavy load. lpl and ri wake at the best interval for each.
traffic: poisson
scheduler: tdma
mac: [slot, csma, lpl, ri]
interval: [300, 60, 15, 4, 1, 0.25]
duration: 600
seeds: 10

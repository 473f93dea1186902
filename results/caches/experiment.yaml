lab: cache
proxies: [0, 2]
tier: [0, 3]
seeds: 20

lab: lock-service
case: scale
clients: 10000
proxies: [0, 10]
shards: [1, 4]
think: 5
duration: 30
seeds: 1

lab: lock-service
case: mirror
clients: [1000, 10000]
duration: 40
seeds: 3

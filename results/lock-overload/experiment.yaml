lab: lock-service
case: scale
clients: 10000
service_s: 0.001
session_lease_s: [12, 60]
proxies: [0, 10]
think: 60
duration: 30
seeds: 3

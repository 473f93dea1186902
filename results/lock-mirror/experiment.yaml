lab: lock-service
case: mirror
clients: [100, 10000]
wan_delay_s: [0.04, 0.125]
duration: 40
seeds: 3

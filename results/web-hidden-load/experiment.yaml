lab: web-balancing
requests: 15000
hidden_load: 0.5
policy: [round-robin, random, wrr, mdc, chmdc]
seeds: 20

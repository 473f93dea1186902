lab: [lamport-mutex, ricart-agrawala, central-mutex, token-ring]
network: [lan, mesh]
nodes: [3, 5, 10]
seeds: 20

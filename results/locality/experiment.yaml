lab: locality
replicas: [1, 2, 3, 4]
assignment: [round-robin, local, balanced]
seeds: 20

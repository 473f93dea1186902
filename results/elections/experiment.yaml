lab: [bully, ring-election]
case: worst
network: [lan, mesh]
nodes: [5, 10, 20]
seeds: 20

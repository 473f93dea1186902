# Does tdma keep its timing when a handler's work takes time?
scheduler: tdma
nodes: [30, 100]
processor: [instant, wasm2c, wasm3, wamr]
seeds: 10

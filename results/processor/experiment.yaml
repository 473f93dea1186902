# Does tdma keep its timing when a handler's work takes time?
scheduler: tdma
nodes: [30, 100]
processor: [instant, wasm2c, wasm3, wamr]
seed: [101, 102, 103, 104, 105, 106, 107, 108, 109, 110]

// What the timed motes and the rewriter that feeds them agree on.

/** Cortex-M3 instructions per WebAssembly operation, by QEMU's count. docs/flashing.md gives the method. */
export const INSTRUCTIONS_PER_OPERATION = { wasm2c: 3, wasm3: 16, wamr: 43 } as const;
export type Runtime = keyof typeof INSTRUCTIONS_PER_OPERATION;
export const RUNTIMES = Object.keys(INSTRUCTIONS_PER_OPERATION) as Runtime[];

/** The added import. It takes the operations since its last call, and suspends the handler. */
export const PAUSE_IMPORT = "pause";
/** Above the firmware's own memory: two words that bound a suspended handler's stack, then that stack. */
export const PAUSE_STACK_BYTES = 4096;
/** The time at which these are called makes no difference. */
export const TIMELESS_IMPORTS = ["config", "entropy", "sensorRead", "radioReceivedTick", "radioReceivedDbm", "trace"];

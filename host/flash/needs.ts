// What a module needs of a chip under each runtime.

import type { Runtime } from "../mote/processor.js";

interface Cost {
  readonly fixedBytes: number;
  readonly perWasmByte: number;
}

/** Lines through the measurements of docs/flashing.md: glue, loader and runtime on a Cortex-M3, with no radio driver. */
const COSTS: Record<Runtime, { flash: Cost; ram: Cost }> = {
  wasm2c: { flash: { fixedBytes: 5500, perWasmByte: 1.95 }, ram: { fixedBytes: 1400, perWasmByte: 0.07 } },
  wasm3: { flash: { fixedBytes: 42_000, perWasmByte: 0 }, ram: { fixedBytes: 7500, perWasmByte: 6.05 } },
  wamr: { flash: { fixedBytes: 71_000, perWasmByte: 0 }, ram: { fixedBytes: 12_900, perWasmByte: 3.12 } },
};

export interface Needs {
  readonly runtime: Runtime;
  /** The board's program, without the slots. */
  readonly flashBytes: number;
  readonly ramBytes: number;
}

export function needsOf(wasmBytes: number, memoryBytes: number): Needs[] {
  const bytesOf = ({ fixedBytes, perWasmByte }: Cost): number => Math.round(fixedBytes + perWasmByte * wasmBytes);
  return Object.entries(COSTS).map(([runtime, { flash, ram }]) => ({
    runtime: runtime as Runtime,
    flashBytes: bytesOf(flash),
    ramBytes: bytesOf(ram) + memoryBytes,
  }));
}

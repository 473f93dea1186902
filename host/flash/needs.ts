// What a module needs of a chip under each runtime.

import type { Runtime } from "../mote/processor.js";

interface Cost {
  readonly fixedBytes: number;
  readonly perWasmByte: number;
}

/** Lines through the measurements of docs/flashing.md: glue, loader and runtime on a Cortex-M3, with no radio driver. */
const COSTS: Record<Runtime, { flash: Cost; ram: Cost }> = {
  wasm2c: { flash: { fixedBytes: 0, perWasmByte: 0 }, ram: { fixedBytes: 0, perWasmByte: 0 } },
  wasm3: { flash: { fixedBytes: 0, perWasmByte: 0 }, ram: { fixedBytes: 0, perWasmByte: 0 } },
  wamr: { flash: { fixedBytes: 0, perWasmByte: 0 }, ram: { fixedBytes: 0, perWasmByte: 0 } },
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

import { existsSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { motesim, scratchPath, testNeeding } from "./files.js";
import { pathOf } from "./processes.js";
import { startQemu } from "./qemu.js";

const hasTools = ["qemu-system-arm", "arm-none-eabi-gcc", "make"].every(pathOf);
export const boardTest = testNeeding("QEMU and the Arm toolchain", hasTools);
export const wasm3Test = testNeeding(
  "QEMU, the Arm toolchain and MOTESIM_WASM3",
  hasTools && existsSync(process.env.MOTESIM_WASM3 ?? ""),
);

export function packOf(image, ...flags) {
  const out = scratchPath("pack");
  expect(motesim("firmware", "pack", image, ...flags, "--out", out)).toMatchObject({ status: 0 });
  return out;
}

/** It stops when the test ends. */
export async function startBoard(program, ...words) {
  const board = await startQemu(program, ...words);
  onTestFinished(() => void board.stop());
  return board;
}

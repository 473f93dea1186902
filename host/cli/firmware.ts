import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { fileError } from "../experiment/files.js";
import { imageFromBytes } from "../flash/images.js";
import { writeWhole } from "../flash/store.js";
import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";

async function entryFileOf(path: string): Promise<string> {
  const found = await stat(path).catch((error) => Promise.reject(fileError(error, "read", path)));
  return found.isDirectory() ? entryFileOf(join(path, "main.ts")) : path;
}

async function build(source: string, flags: { out: string; memory: number; debug?: boolean }): Promise<void> {
  const { out, memory, debug } = flags;
  if (!(memory > 0 && memory % 16 === 0 && memory <= LIMITS.moteMemoryBytes)) {
    throw new InputError(`--memory must be a multiple of 16, up to ${LIMITS.moteMemoryBytes}`);
  }
  if (!out.endsWith(".wasm")) throw new InputError("--out must name a .wasm file");
  const entryFile = await entryFileOf(source);
  const { compileFirmware } = await import("../flash/compile.js");
  const bytes = await compileFirmware(entryFile, { memoryBytes: memory, debug });
  const { hash } = await imageFromBytes(bytes, entryFile);
  await writeWhole(out, bytes).catch((error) => Promise.reject(fileError(error, "write", out)));
  console.log(
    `Wrote ${out}: ${withCommas(bytes.length)} bytes, ${withCommas(memory)} bytes of memory, hash ${hash.slice(0, 16)}`,
  );
}

export function define(command: Command): void {
  command
    .command("build")
    .description("Compile AssemblyScript to a module for --firmware")
    .argument("<source>", "An entry file, or a folder with main.ts")
    .requiredOption("--out <file>", "The .wasm file to write")
    .option("--memory <bytes>", "The mote's linear memory", Number, 8192)
    .option("--debug", "Keep assertions, so that an abort names its file and line")
    .action(build);
}

import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileError } from "../experiment/files.js";
import { InputError } from "../kernel/errors.js";

export interface OutputFlags {
  readonly out?: string;
  readonly force?: boolean;
}

export function refusalToOverwrite(error: unknown, path: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  return code === "EEXIST" && syscall === "open"
    ? new InputError(`${path} exists already: add --force to replace it`)
    : fileError(error, "write", path);
}

/** To `--out`, or to standard output without it. A file that exists is only replaced with `--force`. */
export async function writeOutput(chunks: Iterable<string>, { out, force }: OutputFlags): Promise<void> {
  try {
    if (out === undefined) return await pipeline(chunks, process.stdout, { end: false });
    await mkdir(dirname(out), { recursive: true });
    await pipeline(chunks, createWriteStream(out, { flags: force ? "w" : "wx" }));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw refusalToOverwrite(error, out ?? "the output");
  }
}

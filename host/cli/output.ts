import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createOutput, fileError } from "../experiment/files.js";

export interface OutputFlags {
  readonly out?: string;
  readonly force?: boolean;
}

/** To `--out`, or to standard output without it. */
export async function writeOutput(chunks: Iterable<string>, { out, force = false }: OutputFlags): Promise<void> {
  try {
    if (out === undefined) await pipeline(chunks, process.stdout, { end: false });
    else await pipeline(chunks, createWriteStream(out, { fd: createOutput(out, force) }));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw fileError(error, "write", out ?? "the output");
  }
}

export function printWarning(message: string): void {
  // A progress bar may be on the line.
  console.error(`${process.stderr.isTTY ? "\r\x1b[K" : ""}warning: ${message}`);
}

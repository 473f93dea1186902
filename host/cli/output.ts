import { pipeline } from "node:stream/promises";
import { fileError } from "../experiment/files.js";
import type { Settings } from "../scenario/settings.js";

export interface OutputFlags {
  readonly out?: string;
  readonly force?: boolean;
}

/** To `--out`, or to standard output without it. */
export async function writeOutput(chunks: Iterable<string>, { out, force = false }: OutputFlags): Promise<void> {
  if (out !== undefined) return (await import("../experiment/output/named-file.js")).writeNamedFile(out, chunks, force);
  try {
    await pipeline(chunks, process.stdout, { end: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw fileError(error, "write", "the output");
  }
}

export function printWarning(message: string): void {
  // A progress bar may be on the line.
  console.error(`${process.stderr.isTTY ? "\r\x1b[K" : ""}warning: ${message}`);
}

/** To follow results. Those who chose no load should not take the default for an everyday one. */
export function loadNote(settings: Settings): string {
  return ["app", "lab", "traffic", "packets"].some((key) => settings.has(key))
    ? ""
    : `

The default load is extreme on purpose: as in the 2011 paper, every node sends a burst at once.
For everyday readings, add --traffic periodic.`;
}

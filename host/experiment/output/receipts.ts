// A layout or a serial capture of ours looks like the user's own, so the cache keeps a digest of each that we write.

import { createHash, type Hash } from "node:crypto";
import { closeSync, mkdirSync, openSync, readFileSync, readSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import envPaths from "env-paths";
import { sha256 } from "../../flash/store.js";

interface Receipt {
  /** The digest is of so many of the file's first bytes. */
  readonly bytes: number;
  readonly digest: string;
  /** False while it is written, and so for good if the command is killed. */
  readonly isWhole: boolean;
}

const CHUNK_BYTES = 2 ** 20;

function receiptPathOf(path: string): string {
  return join(envPaths("motesim", { suffix: "" }).cache, "written", sha256(realpathSync.native(path)));
}

export function keepReceipt(path: string, bytes: number, hash: Hash, isWhole: boolean): void {
  const receipt: Receipt = { bytes, digest: hash.copy().digest("hex"), isWhole };
  try {
    const receiptPath = receiptPathOf(path);
    mkdirSync(dirname(receiptPath), { recursive: true });
    writeFileSync(receiptPath, JSON.stringify(receipt));
  } catch {
    // Without a cache, as on a read-only home, the file only counts as the user's.
  }
}

function digestOfStart(path: string, bytes: number): string {
  const [hash, chunk, descriptor] = [createHash("sha256"), Buffer.allocUnsafe(CHUNK_BYTES), openSync(path, "r")];
  try {
    for (let offset = 0; offset < bytes; offset += CHUNK_BYTES)
      hash.update(chunk.subarray(0, readSync(descriptor, chunk, 0, Math.min(CHUNK_BYTES, bytes - offset), offset)));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("hex");
}

/** Whether the file holds what motesim last wrote to it. */
export function hasReceipt(path: string): boolean {
  try {
    const { bytes, digest, isWhole }: Receipt = JSON.parse(readFileSync(receiptPathOf(path), "utf8"));
    return bytes > 0 && (!isWhole || statSync(path).size === bytes) && digestOfStart(path, bytes) === digest;
  } catch {
    return false;
  }
}

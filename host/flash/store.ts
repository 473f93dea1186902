import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

import { PREBUILT_DIRECTORY } from "./paths.js";

export type Bytes = Uint8Array<ArrayBuffer>;

export function sha256(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Readers see the old file or the new one, never half of one. */
export async function writeWhole(path: string, content: Uint8Array | string | Iterable<string>): Promise<void> {
  const partial = `${path}.${randomUUID()}.partial`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(partial, content);
  await rename(partial, path);
}

/** Written by the build: a digest of the sources of the simulator and its firmware. */
export const BUILD_DIGEST_FILE = "build-digest.txt";

export function buildDigest(): Promise<string> {
  return readFile(join(PREBUILT_DIRECTORY, BUILD_DIGEST_FILE), "utf8");
}

/** A module that is slow to make: shipped with the package, or made once and kept in the user's cache. */
export async function storedModule(fileName: string, make: () => Promise<Bytes>): Promise<Bytes> {
  const prebuilt = await readFile(join(PREBUILT_DIRECTORY, fileName)).catch(() => undefined);
  if (prebuilt !== undefined) return prebuilt;

  const { default: envPaths } = await import("env-paths");
  const cachePath = join(envPaths("motesim", { suffix: "" }).cache, await buildDigest(), fileName);
  const cached = await readFile(cachePath).catch(() => undefined);
  if (cached !== undefined && WebAssembly.validate(cached)) return cached;
  const made = await make();
  // A cache that cannot be written, as on a cluster's read-only home, only costs time.
  await writeWhole(cachePath, made).catch(() => undefined);
  return made;
}

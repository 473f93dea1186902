import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import envPaths from "env-paths";
import { PREBUILT_DIRECTORY } from "./paths.js";

export type Bytes = Uint8Array<ArrayBuffer>;

export function sha256(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Readers see the old file or the new one, never half of one. */
export async function writeWhole(path: string, content: Uint8Array | string): Promise<void> {
  const partial = `${path}.${randomUUID()}.partial`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(partial, content);
  await rename(partial, path);
}

/** Written by the build: a digest of everything that decides what a cached module holds. */
export const TOOLCHAIN_FILE = "toolchain.txt";

/** A module that is slow to make: shipped with the package, or made once and kept in the user's cache. */
export async function storedModule(fileName: string, make: () => Promise<Bytes>): Promise<Bytes> {
  const prebuilt = await readFile(join(PREBUILT_DIRECTORY, fileName)).catch(() => undefined);
  if (prebuilt !== undefined) return prebuilt;

  const toolchain = await readFile(join(PREBUILT_DIRECTORY, TOOLCHAIN_FILE), "utf8");
  const cachePath = join(envPaths("motesim", { suffix: "" }).cache, toolchain, fileName);
  const cached = await readFile(cachePath).catch(() => undefined);
  if (cached !== undefined && WebAssembly.validate(cached)) return cached;
  const made = await make();
  // A cache that cannot be written, as on a cluster's read-only home, only costs time.
  await writeWhole(cachePath, made).catch(() => undefined);
  return made;
}

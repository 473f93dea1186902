// The last step of `npm run build`: makes the common images, so that a run need not load the compiler.

import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { type BundledSpec, compileBundled, derive, flashableFileName, PLANNER_SPEC, sharedFileName } from "./images.js";
import { FIRMWARE_DIRECTORY, PACKAGE_ROOT, PREBUILT_DIRECTORY } from "./paths.js";
import { sha256, TOOLCHAIN_FILE, writeWhole } from "./store.js";

const COMMON_IMAGES: BundledSpec[] = [
  PLANNER_SPEC,
  { app: "beacon", memoryBytes: 1024 },
  { app: "saturate", memoryBytes: 1024 },
  { app: "collect", layers: { mac: "slot", sync: "ftsp" }, memoryBytes: 8192 },
  { app: "collect", layers: { mac: "slot", sync: "none" }, memoryBytes: 8192 },
];

async function toolchainDigest(): Promise<string> {
  const paths = ["package.json", "asconfig.json", join("host", "kernel", "limits.ts")].map((file) =>
    join(PACKAGE_ROOT, file),
  );
  for (const directory of [
    FIRMWARE_DIRECTORY,
    join(PACKAGE_ROOT, "host", "mote"),
    join(PACKAGE_ROOT, "host", "flash"),
  ]) {
    const files = await readdir(directory, { recursive: true });
    paths.push(...files.filter((file) => file.endsWith(".ts")).map((file) => join(directory, file)));
  }
  const contents = await Promise.all(paths.sort().map((path) => readFile(path)));
  return sha256(Buffer.concat(contents)).slice(0, 16);
}

const toolchain = await toolchainDigest();
const toolchainPath = join(PREBUILT_DIRECTORY, TOOLCHAIN_FILE);
if ((await readFile(toolchainPath, "utf8").catch(() => "")) !== toolchain) {
  await rm(PREBUILT_DIRECTORY, { recursive: true, force: true });
  for (const spec of COMMON_IMAGES) {
    const flashable = await compileBundled(spec);
    await writeWhole(join(PREBUILT_DIRECTORY, flashableFileName(spec)), flashable);
    if (spec.memoryBytes === 0) continue;
    await writeWhole(
      join(PREBUILT_DIRECTORY, sharedFileName(sha256(flashable))),
      await derive(flashable, spec.memoryBytes),
    );
  }
  await writeWhole(toolchainPath, toolchain);
}

// The last step of `npm run build`: makes the common images, so that a run need not load the compiler.

import { chmod, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { type BundledSpec, compileBundled, derive, flashableFileName, PLANNER_SPEC, sharedFileName } from "./images.js";
import { PACKAGE_ROOT, PREBUILT_DIRECTORY } from "./paths.js";
import { BUILD_DIGEST_FILE, buildDigest, sha256, writeWhole } from "./store.js";

const collecting = (layers: Record<string, string>): BundledSpec => ({
  app: "collect",
  layers: { mac: "slot", sync: "pulse", setup: "preloaded", routing: "tasks", traffic: "tasks", ...layers },
  memoryBytes: 8192,
});

const COMMON_IMAGES: BundledSpec[] = [
  PLANNER_SPEC,
  { app: "beacon", memoryBytes: 1024 },
  { app: "saturate", memoryBytes: 1024 },
  collecting({}),
  collecting({ mac: "tdma", routing: "turns" }),
  collecting({ traffic: "steady" }),
  ...["always-on", "lpl", "ri"].map((mac) => collecting({ mac, sync: "none", traffic: "steady" })),
  {
    ...collecting({ mac: "ri", sync: "none", routing: "anywhere", traffic: "steady" }),
    app: "datagram",
    memoryBytes: 32_768,
  },
];

async function digestOfSources(): Promise<string> {
  const files = ["package.json", "asconfig.json", join("topologies", "bursty-noise.txt")];
  for (const directory of ["firmware", "host"]) {
    const names = await readdir(join(PACKAGE_ROOT, directory), { recursive: true });
    files.push(...names.filter((name) => name.endsWith(".ts")).map((name) => join(directory, name)));
  }
  const contents = await Promise.all(files.sort().map((file) => readFile(join(PACKAGE_ROOT, file))));
  return sha256(Buffer.concat(contents)).slice(0, 16);
}

const digest = await digestOfSources();
if ((await buildDigest().catch(() => "")) !== digest) {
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
  await writeWhole(join(PREBUILT_DIRECTORY, BUILD_DIGEST_FILE), digest);
}
// The compiler does not mark the command as a program, and `npx motesim` in a checkout needs that.
await chmod(join(PACKAGE_ROOT, "dist", "bundle", "cli.js"), 0o755);

import { Worker } from "bullmq";
import { remembered } from "../../flash/images.js";
import { sha256 } from "../../flash/store.js";
import { RunError } from "../../kernel/errors.js";
import { readInput } from "../files.js";
import type { Executor, Outcome } from "../job.js";
import { moduleDigestsOf } from "../lab-modules.js";
import { threadPool } from "../pool.js";
import { connect, type JobData, loadBundle, queueName } from "./redis.js";

// Runs are made on other threads, so this one is always free to renew its locks, and they can be short.
const LOCK_MS = 10_000;
const STALL_CHECK_MS = 3000;
// A run that has outlived this many workers is probably what kills them.
const MAX_STALLS = 3;
const IDLE_POOL_MS = 10_000;

/** By digest. One that is no lab is refused. */
async function pathsOfModules(paths: readonly string[]): Promise<Map<string, string>> {
  const byDigest = new Map<string, string>();
  for (const path of paths) {
    await (await import("../lab-subject.js")).importLab(path);
    byDigest.set(sha256(await readInput(path)), path);
  }
  return byDigest;
}

/** Serves sweeps until the returned function is called, which waits for the runs under way. `labs` are modules. */
export async function serveQueue(
  address: string,
  jobs: number,
  labs: readonly string[],
  log: (message: string) => void,
): Promise<() => Promise<void>> {
  const modules = await pathsOfModules(labs);
  const redis = await connect(address);
  const pools = new Map<string, Promise<Executor>>();
  const users = new Map<string, { running: number; idleSinceMs: number }>();

  async function closePools(idleMs: number): Promise<void> {
    for (const [key, { running, idleSinceMs }] of users) {
      if (running > 0 || Date.now() - idleSinceMs < idleMs) continue;
      const pool = pools.get(key);
      pools.delete(key);
      users.delete(key);
      await pool?.then((executor) => executor.close());
    }
  }

  async function serve({ bundleKey, run }: JobData): Promise<Outcome> {
    if ((await redis.exists(bundleKey)) === 0) throw new RunError("its sweep has ended");
    const use = users.get(bundleKey) ?? { running: 0, idleSinceMs: 0 };
    users.set(bundleKey, use);
    use.running++;
    try {
      const pool = await remembered(pools, bundleKey, async () => {
        log("serving a sweep");
        const bundle = await loadBundle(redis, bundleKey);
        const ownPaths = new Map<string, string>();
        for (const [named, digest] of moduleDigestsOf(bundle)) {
          const path = modules.get(digest);
          if (path === undefined) continue;
          if (sha256(await readInput(path)) !== digest)
            throw new RunError(`the worker's ${path} has changed: start it again`);
          ownPaths.set(named, path);
        }
        return threadPool({ ...bundle, ownPaths }, jobs);
      });
      return await pool.run(run);
    } finally {
      use.running--;
      use.idleSinceMs = Date.now();
    }
  }

  // A sweep may be of no module, of one, or of all of them.
  const choices = [[], ...[...modules.keys()].map((digest) => [digest]), modules.keys()];
  let lastComplaint = "";
  const workers = [...new Set(await Promise.all(choices.map((digests) => queueName(digests))))].map((name) =>
    new Worker<JobData, Outcome>(name, (job) => serve(job.data), {
      connection: redis,
      concurrency: jobs,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      maxStalledCount: MAX_STALLS,
    }).on("error", ({ message }) => {
      if (message !== lastComplaint) log(`Redis: ${message}`);
      lastComplaint = message;
    }),
  );
  await Promise.all(workers.map((worker) => worker.waitUntilReady()));
  const tidying = setInterval(() => closePools(IDLE_POOL_MS).catch(() => {}), IDLE_POOL_MS);
  return async (): Promise<void> => {
    clearInterval(tidying);
    await Promise.all(workers.map((worker) => worker.close(redis.status !== "ready")));
    await closePools(0);
    redis.disconnect();
  };
}

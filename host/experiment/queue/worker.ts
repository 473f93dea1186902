import { Worker } from "bullmq";
import { remembered } from "../../flash/images.js";
import { RunError } from "../../kernel/errors.js";
import type { Executor, Outcome } from "../job.js";
import { threadPool } from "../pool.js";
import { connect, type JobData, loadBundle, queueName } from "./redis.js";

// Runs are made on other threads, so this one is always free to renew its locks, and they can be short.
const LOCK_MS = 10_000;
const STALL_CHECK_MS = 3000;
// A run that has outlived this many workers is probably what kills them.
const MAX_STALLS = 3;
const IDLE_POOL_MS = 10_000;

/** Serves sweeps until the returned function is called, which waits for the runs under way. */
export async function serveQueue(
  address: string,
  jobs: number,
  log: (message: string) => void,
): Promise<() => Promise<void>> {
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
        return threadPool(await loadBundle(redis, bundleKey), jobs);
      });
      return await pool.run(run);
    } finally {
      use.running--;
      use.idleSinceMs = Date.now();
    }
  }

  const worker = new Worker<JobData, Outcome>(await queueName(), (job) => serve(job.data), {
    connection: redis,
    concurrency: jobs,
    lockDuration: LOCK_MS,
    stalledInterval: STALL_CHECK_MS,
    maxStalledCount: MAX_STALLS,
  });
  let lastComplaint = "";
  worker.on("error", ({ message }) => {
    if (message !== lastComplaint) log(`Redis: ${message}`);
    lastComplaint = message;
  });
  await worker.waitUntilReady();
  const tidying = setInterval(() => closePools(IDLE_POOL_MS).catch(() => {}), IDLE_POOL_MS);
  return async (): Promise<void> => {
    clearInterval(tidying);
    await worker.close(redis.status !== "ready");
    await closePools(0);
    redis.disconnect();
  };
}

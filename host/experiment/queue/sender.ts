import { randomUUID } from "node:crypto";
import { Queue, QueueEvents } from "bullmq";
import { RunError } from "../../kernel/errors.js";
import { type Bundle, type Executor, failureOf, type Outcome } from "../job.js";
import type { WarningHandler } from "../run.js";
import { connect, type JobData, queueName, storeBundle } from "./redis.js";

const JOBS_UNDER_WAY = 2000;
const HEARTBEAT_MS = 5000;
const SILENT_HEARTBEATS_TO_GIVE_UP = 12;
// A sweep that is killed leaves its bundle to expire, after which workers skip its jobs.
const BUNDLE_LIFE_S = 120;
const FINISHED_JOB_LIFE_S = 3600;

/** Hands runs to `motesim worker` processes through Redis. */
export async function queueExecutor(address: string, bundle: Bundle, onWarning: WarningHandler): Promise<Executor> {
  const redis = await connect(address);
  const name = await queueName();
  const queue = new Queue<JobData, Outcome>(name, { connection: redis });
  const events = new QueueEvents(name, { connection: redis });
  // The connection mends itself, and the heartbeat notices if it does not.
  for (const emitter of [queue.on("error", () => {}), events.on("error", () => {})]) emitter.setMaxListeners(0);
  const bundleKey = `${name}:bundle:${randomUUID()}`;
  await Promise.all([storeBundle(redis, bundleKey, bundle, BUNDLE_LIFE_S), events.waitUntilReady()]);

  const waiting = new Set<(error: Error) => void>();
  let breakdown: RunError | undefined;
  const giveUp = (reason: string): void => {
    breakdown ??= new RunError(`${reason}. The finished runs are kept: repeat the command to go on`);
    for (const reject of waiting) reject(breakdown);
  };
  let silentHeartbeats = 0;
  let hasSeenWorkers: boolean | undefined;
  const beat = async (): Promise<void> => {
    if (++silentHeartbeats > SILENT_HEARTBEATS_TO_GIVE_UP) giveUp("Redis has not answered for a minute");
    if ((await redis.expire(bundleKey, BUNDLE_LIFE_S)) === 0) giveUp("Redis has lost this sweep's jobs");
    silentHeartbeats = 0;
    const hasWorkers = (await queue.getWorkersCount()) > 0;
    if (!hasWorkers && hasSeenWorkers !== false)
      onWarning('no worker of this motesim version is connected: start "motesim worker --queue ..."');
    hasSeenWorkers = hasWorkers;
  };
  const heartbeat = setInterval(() => beat().catch(() => {}), HEARTBEAT_MS);

  async function runOnWorker(run: number): Promise<Outcome> {
    const keep = { age: FINISHED_JOB_LIFE_S };
    const job = await queue.add("run", { bundleKey, run }, { removeOnComplete: keep, removeOnFail: keep });
    const outcome = await job.waitUntilFinished(events).catch((error) => ({ failure: failureOf(error), warnings: [] }));
    await job.remove().catch(() => {});
    return outcome;
  }

  return {
    capacity: JOBS_UNDER_WAY,
    run: (run) =>
      new Promise((resolve, reject) => {
        if (breakdown !== undefined) throw breakdown;
        waiting.add(reject);
        runOnWorker(run)
          .then(resolve, (error) => giveUp(`Redis refused a job (${error.message})`))
          .finally(() => waiting.delete(reject));
      }),
    async close(): Promise<void> {
      clearInterval(heartbeat);
      if (redis.status === "ready") await redis.del(bundleKey);
      await Promise.allSettled([events.close(), queue.close()]);
      redis.disconnect();
    },
  };
}

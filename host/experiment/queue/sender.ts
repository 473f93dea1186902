import { randomUUID } from "node:crypto";
import { type Job, Queue, QueueEvents } from "bullmq";
import { RunError } from "../../kernel/errors.js";
import { type Bundle, type Executor, failureOf, type Outcome } from "../job.js";
import { moduleDigestsOf } from "../lab-modules.js";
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
  const modules = moduleDigestsOf(bundle);
  const name = await queueName(modules.values());
  const queue = new Queue<JobData, Outcome>(name, { connection: redis });
  const events = new QueueEvents(name, { connection: redis });
  // The connection mends itself, and the heartbeat notices if it does not.
  queue.on("error", () => {});
  events.on("error", () => {});
  const sweepId = randomUUID();
  const bundleKey = `${name}:bundle:${sweepId}`;
  await Promise.all([storeBundle(redis, bundleKey, bundle, BUNDLE_LIFE_S), events.waitUntilReady()]);

  const waiting = new Set<(error: Error) => void>();
  let breakdown: RunError | undefined;
  const giveUp = (reason: string): void => {
    breakdown ??= new RunError(`${reason}. The finished runs are kept: repeat the command to go on`);
    for (const reject of waiting) reject(breakdown);
  };
  const renewBundle = async (): Promise<void> => {
    if ((await redis.expire(bundleKey, BUNDLE_LIFE_S)) === 0) giveUp("Redis has lost this sweep's jobs");
  };

  // All sweeps share one short stream of events, which BullMQ trims whether or not we have read them. So an event
  // only prompts a look at its job, and each heartbeat prompts a look at all.
  const prompts = new Map<string, () => void>();
  const promptOne = ({ jobId }: { jobId: string }): void => prompts.get(jobId)?.();
  events.on("completed", promptOne).on("failed", promptOne);

  const workerCommand = ["motesim worker --queue ...", ...modules.keys()].join(" --lab ");
  let silentHeartbeats = 0;
  let hasSeenWorkers: boolean | undefined;
  const beat = async (): Promise<void> => {
    if (++silentHeartbeats > SILENT_HEARTBEATS_TO_GIVE_UP) giveUp("Redis has not answered for a minute");
    await renewBundle();
    silentHeartbeats = 0;
    for (const prompt of prompts.values()) prompt();
    const hasWorkers = (await queue.getWorkersCount()) > 0;
    if (!hasWorkers && hasSeenWorkers !== false)
      onWarning(`no worker of this motesim version is connected: start "${workerCommand}"`);
    hasSeenWorkers = hasWorkers;
  };
  const heartbeat = setInterval(() => beat().catch(() => {}), HEARTBEAT_MS);

  async function runOnWorker(run: number): Promise<Outcome> {
    const [jobId, keep] = [`${sweepId}-${run}`, { age: FINISHED_JOB_LIFE_S }];
    const add = (): Promise<unknown> =>
      queue.add("run", { bundleKey, run }, { jobId, removeOnComplete: keep, removeOnFail: keep });
    // Asked for before each step, so that an event during the step is not missed.
    const nextPrompt = (): Promise<void> => new Promise((resolve) => prompts.set(jobId, resolve));
    let prompted = nextPrompt();
    let job: Job<JobData, Outcome> | undefined;
    while (job?.finishedOn === undefined) {
      if (breakdown !== undefined) throw breakdown;
      // Also if it was cleared away before we saw how it ended.
      if (job === undefined) await add();
      await prompted;
      prompted = nextPrompt();
      job = await queue.getJob(jobId);
    }
    prompts.delete(jobId);
    await job.remove().catch(() => {});
    if (job.returnvalue) return job.returnvalue;
    // Workers turn down the jobs of a sweep that was silent for too long, which is no fault of the run.
    await renewBundle();
    return { failure: failureOf(new RunError(job.failedReason)), warnings: [] };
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

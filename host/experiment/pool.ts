import { join } from "node:path";
import { PACKAGE_ROOT } from "../flash/paths.js";
import type { Outcome } from "./job.js";
import type { WorkerData } from "./worker.js";

// Enough runs wait their turn to keep every worker busy behind a slow one, and few enough to keep memory flat.
const RUNS_AHEAD_PER_JOB = 32;

/** Runs 0 to `runCount` - 1 on worker threads, and yields their outcomes in that order. */
export async function* outcomesInOrder(
  workerData: WorkerData,
  runCount: number,
  jobs: number,
  onFinished: () => void,
): AsyncGenerator<Outcome> {
  const { Piscina } = await import("piscina");
  const threads = Math.min(jobs, runCount);
  const pool = new Piscina<number, Outcome>({
    filename: join(PACKAGE_ROOT, "dist", "host", "experiment", "worker.js"),
    minThreads: threads,
    maxThreads: threads,
    workerData,
    // The caller's own flags, such as --input-type or --inspect, are not meant for these threads.
    execArgv: [],
    recordTiming: false,
  });
  const pending: Promise<Outcome>[] = [];
  try {
    for (let next = 0; next < runCount || pending.length > 0; ) {
      for (; next < runCount && pending.length < threads * RUNS_AHEAD_PER_JOB; next++) {
        const outcome = pool.run(next);
        outcome.then(onFinished, () => undefined);
        pending.push(outcome);
      }
      yield await (pending.shift() as Promise<Outcome>);
    }
  } finally {
    await pool.destroy();
  }
}

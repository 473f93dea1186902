import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Piscina } from "piscina";
import { PACKAGE_ROOT } from "../flash/paths.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { type Bundle, type Executor, failureOf, type Outcome } from "./job.js";

export function checkJobs(jobs: number = availableParallelism()): number {
  if (Number.isInteger(jobs) && jobs >= 1 && jobs <= LIMITS.jobs) return jobs;
  throw new InputError(`--jobs must be a whole number from 1 to ${LIMITS.jobs}`);
}

/** Worker threads, each of which keeps its compiled firmware and parsed files from run to run. */
export function threadPool(bundle: Bundle, threads: number): Executor {
  const pool = new Piscina<number, Outcome>({
    filename: join(PACKAGE_ROOT, "dist", "bundle", "thread.js"),
    minThreads: threads,
    maxThreads: threads,
    workerData: bundle,
    // The caller's own flags, such as --input-type or --inspect, are not meant for these threads.
    execArgv: [],
    recordTiming: false,
  });
  return {
    // One more than it can run, so that no thread waits for the main one.
    capacity: 2 * threads,
    // A thread that runs out of memory takes only its own run with it.
    run: (run) => pool.run(run).catch((error) => ({ failure: failureOf(error), warnings: [] })),
    close: () => pool.destroy(),
  };
}

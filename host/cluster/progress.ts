// Runs a trial until its work is done, or has stopped getting on.

import { InputError, RunError, withCommas } from "../kernel/errors.js";
import { secondsToNs } from "../kernel/kernel.js";
import { LIMITS } from "../kernel/limits.js";
import type { Cluster } from "./cluster.js";
import type { Trial } from "./lab.js";

// Work that makes no step for this long, with no fault in its way, never will.
const PATIENCE = { busyTimes: 10, delays: 5000, longestWaits: 10 };
// Where a lab does not count its steps, all the work is one.
const BUSY_TIMES_WITHOUT_STEPS = 50;

function patienceOf({ delayS }: Cluster, { busyS, longestWaitS = 0, progress }: Trial, loss: number): number {
  const busyTimes = progress === undefined ? BUSY_TIMES_WITHOUT_STEPS : PATIENCE.busyTimes;
  const quietS = busyTimes * busyS + PATIENCE.delays * delayS + PATIENCE.longestWaits * longestWaitS;
  // A question and its answer must both get through.
  return quietS / (1 - loss) ** 2;
}

/** Returns when the work was last finished, or null if it was not. `loss` is what stays once the faults have healed. */
export function runUntilDone(cluster: Cluster, trial: Trial, loss: number): number | null {
  const { kernel } = cluster;
  const patienceS = patienceOf(cluster, trial, loss);
  const calmNs = secondsToNs(cluster.calmFromS);
  // The last faults heal at that very instant.
  kernel.at(calmNs + 1, () => {});
  let doneAtS: number | null = null;
  let [events, steps, untilS] = [0, trial.progress?.() ?? 0, cluster.calmFromS];
  for (let stepsBefore = Number.NEGATIVE_INFINITY; steps > stepsBefore; steps = trial.progress?.() ?? 0) {
    stepsBefore = steps;
    untilS = Math.min(LIMITS.runSeconds, untilS + patienceS);
    for (const untilNs = secondsToNs(untilS); cluster.violation === undefined && kernel.step(untilNs); ) {
      if (events++ === LIMITS.labEvents)
        throw new RunError(`the lab has passed the limit of ${withCommas(LIMITS.labEvents)} events`);
      doneAtS = trial.isDone() ? (doneAtS ?? cluster.nowS) : null;
      if (doneAtS !== null && kernel.nowNs > calmNs) return doneAtS;
    }
  }
  if (cluster.nowS > LIMITS.runSeconds - trial.busyS && cluster.violation === undefined)
    throw new InputError("the lab would take longer than the longest run, which is 104 days");
  const waited = `${Number(patienceS.toPrecision(3))} s`;
  cluster.check(
    false,
    trial.progress === undefined
      ? `the work is not done ${waited} after the last fault, and the lab has no progress() to show that it goes on`
      : `there is no more progress: the work is not done, and has made no step in ${waited}`,
  );
  return null;
}

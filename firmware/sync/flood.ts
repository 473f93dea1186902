// What the flooding protocols share: a mote takes the first stamp that it hears of each pulse, and fits a line.

import * as hal from "../hal";
import { fromCounter } from "../os/clock";
import { NO_SLOT } from "../schedule/slots";
import * as election from "./election";
import { intervalTicks } from "./interval";
import * as networkClock from "./network-clock";
import * as regression from "./regression";
import { timeOf } from "./stamp";

export const STAMP_BYTES: i32 = election.ROOTED_STAMP_BYTES;
export const IS_MUTUAL: bool = false;
const ENTRIES_TO_JUDGE_BY: i32 = 4;
const OUTLIERS_TO_START_OVER: i32 = 4;

// No sound clock strays 1,000 ppm from its line within an interval.
const outlierTicks: i64 = max<i64>(intervalTicks >> 10, 64);
let outliers: i32 = 0;

export function startFlood(): void {
  if (election.start()) regression.add(0, networkClock.timeAtBoot());
}

/** True if the stamp went into the line. */
export function takePulse(stamp: usize, length: i32, entriesToSynchronise: i32): bool {
  if (length !== STAMP_BYTES || !election.hear(stamp) || election.keepsOwnTime()) return false;
  const local = fromCounter(hal.radioReceivedTick());
  const time = timeOf(stamp);
  if (regression.entryCount() >= ENTRIES_TO_JUDGE_BY && abs(time - networkClock.estimateAt(local)) > outlierTicks) {
    if (++outliers < OUTLIERS_TO_START_OVER) return false;
    regression.clear();
  }
  outliers = 0;
  regression.add(local, time);
  networkClock.setEstimate(regression.meanLocal, regression.meanNetwork, regression.skewQ32);
  if (regression.entryCount() >= entriesToSynchronise) networkClock.markSynchronised();
  return true;
}

export function owedSlot(_from: u32): u32 {
  return NO_SLOT;
}

// The Flooding Time Synchronization Protocol (Maróti, Kusy, Simon and Lédeczi, SenSys 2004). Each mote passes
// on its own estimate at its own beat, so every hop feeds its errors into the next one's line.

import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { fromCounter, now } from "../os/clock";
import * as election from "./election";
import { isNewPulse, STAMP_BYTES } from "./flood";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import * as regression from "./regression";
import { timeOf } from "./stamp";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./flood";

const ENTRIES_TO_SYNCHRONISE: i32 = 4;
const OUTLIERS_TO_START_OVER: i32 = 4;

// No sound clock strays 1,000 ppm from its line within an interval.
const outlierTicks: i64 = max<i64>(interval.intervalTicks >> 10, 64);
let outliers: i32 = 0;
let onBeaconDue: () => void = doNothing;

export function start(beaconHandler: () => void): void {
  onBeaconDue = beaconHandler;
  if (election.start()) regression.add(0, networkClock.timeAtBoot());
  interval.start(onBeat, false);
}

/** One entry gives no rate. */
function isSettled(): bool {
  return networkClock.isSynchronised() && (election.isRoot() || regression.entryCount() > 1);
}

function onBeat(): void {
  election.beat(regression.entryCount() > 0);
  if (isSettled()) onBeaconDue();
}

export function write(stamp: usize, _room: i32, _slot: u32): i32 {
  if (!isSettled()) return 0;
  const local = now();
  election.writeStamp(stamp, local, networkClock.estimateAt(local));
  return STAMP_BYTES;
}

export function receive(stamp: usize, length: i32, _from: u32, _wakeSlot: u32): bool {
  const earlierRoot = election.root;
  if (!isNewPulse(stamp, length, false)) return false;
  const local = fromCounter(hal.radioReceivedTick());
  const time = timeOf(stamp);
  const miss = abs(time - networkClock.estimateAt(local));
  // A new root may have a line of its own.
  if (election.root !== earlierRoot && miss > networkClock.slackTicks) regression.clear();
  if (regression.entryCount() >= ENTRIES_TO_SYNCHRONISE && miss > outlierTicks) {
    if (++outliers < OUTLIERS_TO_START_OVER) return false;
    regression.clear();
  }
  outliers = 0;
  regression.add(local, time);
  election.noteSample();
  networkClock.setEstimate(regression.meanLocal, regression.meanNetwork, regression.skewQ32);
  if (regression.entryCount() >= ENTRIES_TO_SYNCHRONISE) networkClock.markSynchronised();
  return true;
}

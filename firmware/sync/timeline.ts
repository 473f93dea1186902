// The root's clock as a client sees it: through its latest sample, at the rate of a line through the last 8.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks } from "../os/clock";
import * as networkClock from "./network-clock";
import * as regression from "./regression";

export const toleranceTicks: i64 = hal.config(Setting.ToleranceTicks);
// How many readings of a UTC receiver are weighed together, at first and at most.
const FEWEST_READINGS: i64 = 4;
const MOST_READINGS: i64 = 64;

let anchorLocal: LocalTicks = 0;
let anchorTime: i64 = 0;
let skewQ32: i64 = 0;
let readings: i64 = FEWEST_READINGS;

export function timeAt(local: LocalTicks): i64 {
  return anchorTime + networkClock.stretched(local - anchorLocal, skewQ32);
}

export function skew(): i64 {
  return skewQ32;
}

export function isKnown(): bool {
  return regression.entryCount() > 0;
}

export function hasRate(): bool {
  return regression.entryCount() > 1;
}

export function addSample(local: LocalTicks, time: i64): void {
  if (isKnown() && local <= anchorLocal) return;
  // That is another clock, not news of this one's rate.
  if (abs(time - timeAt(local)) > toleranceTicks && regression.entryCount() > 2) regression.clear();
  regression.add(local, time);
  anchorLocal = local;
  anchorTime = time;
  skewQ32 = regression.skewQ32;
}

/** A receiver's error is far above a timestamp's, so each reading moves the line less than the one before. */
export function addUtcReading(local: LocalTicks, utc: i64, gapTicks: i64): void {
  const expected = timeAt(local);
  const miss = utc - expected;
  readings = min(readings + 1, MOST_READINGS);
  const weight = readings * (readings + 1);
  const isStep = abs(miss) > toleranceTicks;
  anchorLocal = local;
  anchorTime = isStep ? utc : expected + (miss * (4 * readings - 2)) / weight;
  if (!isStep) skewQ32 = regression.clamp(skewQ32 + (((miss << 32) / gapTicks) * 6) / weight, regression.MAX_SKEW_Q32);
}

export function setClock(): void {
  networkClock.setEstimate(anchorLocal, anchorTime, skewQ32);
  networkClock.markSynchronised();
}

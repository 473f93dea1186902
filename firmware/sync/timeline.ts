// The root's clock as a mote sees it: through its latest sample, at the rate since a much earlier one.
//
// A mote passes the time on after a wait, which it adds at that rate. So an error in its samples grows by the wait
// over the baseline at each hop. A baseline that grows with the depth keeps that from compounding.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks, now } from "../os/clock";
import * as election from "./election";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import { clamp, MAX_SKEW_Q32 } from "./network-clock";

export const toleranceTicks: i64 = hal.config(Setting.ToleranceTicks);
const SHORTEST_BASELINE_BEATS: i32 = 4;
const BASELINE_BEATS_PER_HOP: i32 = 2;
// How many readings of a UTC receiver are weighed together, at first and at most.
const FEWEST_READINGS: i64 = 4;
const MOST_READINGS: i64 = 64;

let anchorLocal: LocalTicks = 0;
let anchorTime: i64 = 0;
let skewQ32: i64 = 0;
/** The sample that the rate is measured from, and the one that will take its place. */
let baseLocal: LocalTicks = 0;
let baseTime: i64 = 0;
let nextBaseLocal: LocalTicks = 0;
let nextBaseTime: i64 = 0;
let sampleCount: i32 = 0;
let sampledRoot: u32 = 0;
let readings: i64 = FEWEST_READINGS;

export function start(): void {
  if (election.start()) addSample(0, networkClock.timeAtBoot());
}

export function timeAt(local: LocalTicks): i64 {
  return anchorTime + networkClock.stretched(local - anchorLocal, skewQ32);
}

export function skew(): i64 {
  return skewQ32;
}

export function isKnown(): bool {
  return sampleCount > 0;
}

export function hasRate(): bool {
  return sampleCount > 1;
}

/** A mote that served its time before it knew its rate would spoil the rates of those below it too. */
export function isSettled(): bool {
  return networkClock.isSynchronised() && (election.isRoot() || (hasRate() && sampledRoot === election.root));
}

/** New pulses come seldom down a long path, and the same one heard again gives the rate as well. */
export function wantsRepeat(): bool {
  return !isSettled() && (interval.isHurried || now() - anchorLocal > interval.intervalTicks >> 1);
}

export function addSample(local: LocalTicks, time: i64): void {
  if (isKnown() && local <= anchorLocal) return;
  // A leap is another clock, and not news of this one's rate. So is 15 ppm of an interval from a new root.
  const leapTicks =
    election.root === sampledRoot ? min(toleranceTicks, 2 * networkClock.slackTicks) : interval.intervalTicks >> 16;
  if ((hasRate() || election.root !== sampledRoot) && abs(time - timeAt(local)) > leapTicks) sampleCount = 0;
  const beats = SHORTEST_BASELINE_BEATS + BASELINE_BEATS_PER_HOP * interval.hopsFromRoot;
  if (!isKnown() || local - nextBaseLocal > i64(beats) * interval.intervalTicks) {
    baseLocal = isKnown() ? nextBaseLocal : local;
    baseTime = isKnown() ? nextBaseTime : time;
    nextBaseLocal = local;
    nextBaseTime = time;
  }
  const elapsed = local - baseLocal;
  if (isKnown())
    skewQ32 = clamp((clamp(time - baseTime - elapsed, 1 << 30) << 32) / elapsed, hal.config(Setting.MostSkewQ32));
  sampleCount++;
  sampledRoot = election.root;
  anchorLocal = local;
  anchorTime = time;
  election.noteSample();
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
  if (!isStep) skewQ32 = clamp(skewQ32 + (((miss << 32) / gapTicks) * 6) / weight, MAX_SKEW_Q32);
}

/** A mote without the rate stays awake for one more sample, or it would drift out of its slots. */
export function setClock(): void {
  networkClock.setEstimate(anchorLocal, anchorTime, skewQ32);
  if (hasRate()) networkClock.markSynchronised();
}

// No master: each beat, a mote moves its clock's time and rate to the mean of its own and its neighbours', leaving
// out those far from the median.
//
// A message is:  time (6) | what the first field holds beyond the counter (4) | rate against the crystal (4)

import { Table, TraceEvent } from "../abi/interface";
import { BootTime, Setting } from "../abi/settings";
import * as hal from "../hal";
import { readU32, writeU32 } from "../os/bytes";
import { doNothing } from "../os/callback";
import { fromCounter, LocalTicks, now } from "../os/clock";
import { NO_SLOT } from "../schedule/slots";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import { clamp, MAX_SKEW_Q32 } from "./network-clock";
import { timeOf, writeTime } from "./stamp";

export const STAMP_BYTES: i32 = 0;
export const IS_MUTUAL: bool = true;
const MESSAGE_BYTES: i32 = 14;
const MAX_NEIGHBOURS: i32 = 16;
const BEATS_TO_FORGET: u32 = 4;

@unmanaged
class Neighbour {
  /** Its time at `heardAt`. */
  time: i64 = 0;
  heardAt: LocalTicks = 0;
  counter: u32 = 0;
  /** Its clock's rate against this mote's crystal. */
  skewQ32: i32 = 0;
  address: u32 = 0;
  hasRate: bool = false;
  /** 0 for a free entry. */
  beatsLeft: u16 = 0;
}

const toleranceTicks: i64 = hal.config(Setting.ToleranceTicks);
const toleranceSkewQ32: i64 = hal.config(Setting.ToleranceSkewQ32);
const table: usize = memory.data(MAX_NEIGHBOURS * offsetof<Neighbour>(), 8);
const values: usize = memory.data((MAX_NEIGHBOURS + 1) * 8, 8);
let valueCount: i32 = 0;
let onBeaconDue: () => void = doNothing;

function neighbourAt(index: i32): Neighbour {
  return changetype<Neighbour>(table + usize(index) * offsetof<Neighbour>());
}

export function start(beaconHandler: () => void): void {
  onBeaconDue = beaconHandler;
  interval.start(onBeat, true);
  if (networkClock.bootTime === BootTime.Exact || networkClock.bootTime === BootTime.Rough) takeTimeAtBoot();
}

function takeTimeAtBoot(): void {
  networkClock.setEstimate(0, networkClock.timeAtBoot(), 0);
  networkClock.markSynchronised();
}

function valueAt(index: i32): i64 {
  return load<i64>(values + (index << 3));
}

/** Keeps the values in order. */
function addValue(value: i64): void {
  let place = valueCount++;
  for (; place > 0 && valueAt(place - 1) > value; place--) store<i64>(values + (place << 3), valueAt(place - 1));
  store<i64>(values + (place << 3), value);
}

/** Of the values near the middle. Where two in the middle disagree, nothing says which is faulty. */
function takeSoundMean(tolerance: i64): i64 {
  const low = valueAt((valueCount - 1) >> 1) - tolerance;
  const high = valueAt(valueCount >> 1) + tolerance;
  let sum: i64 = 0;
  let count: i64 = 0;
  for (let index = 0; index < valueCount; index++) {
    if (valueAt(index) < low || valueAt(index) > high) continue;
    sum += valueAt(index);
    count++;
  }
  valueCount = 0;
  return sum / count;
}

/** How far the neighbours are from this mote, in time or in rate. */
function meanLead(local: LocalTicks, ofRates: bool): i64 {
  if (networkClock.isSynchronised()) addValue(0);
  for (let index = 0; index < MAX_NEIGHBOURS; index++) {
    const neighbour = neighbourAt(index);
    if (neighbour.beatsLeft === 0 || !neighbour.hasRate) continue;
    const time = neighbour.time + networkClock.stretched(local - neighbour.heardAt, neighbour.skewQ32);
    addValue(ofRates ? i64(neighbour.skewQ32) - networkClock.skew() : time - networkClock.estimateAt(local));
  }
  return takeSoundMean(ofRates ? toleranceSkewQ32 : toleranceTicks);
}

function onBeat(): void {
  if (interval.fallsBackOnReserve()) takeTimeAtBoot();
  let hasClock = networkClock.isSynchronised();
  for (let index = 0; index < MAX_NEIGHBOURS; index++) {
    const neighbour = neighbourAt(index);
    if (neighbour.beatsLeft > 0 && --neighbour.beatsLeft > 0 && neighbour.hasRate) hasClock = true;
  }
  if (!hasClock) return;
  const local = now();
  networkClock.setEstimate(
    local,
    networkClock.estimateAt(local) + meanLead(local, false),
    networkClock.skew() + meanLead(local, true),
  );
  networkClock.markSynchronised();
  onBeaconDue();
}

export function write(message: usize, _room: i32, _slot: u32): i32 {
  if (!networkClock.isSynchronised()) return 0;
  const local = now();
  writeU32(message + 6, writeTime(message, local, networkClock.estimateAt(local)));
  writeU32(message + 10, u32(networkClock.skew()));
  return MESSAGE_BYTES;
}

export function receive(message: usize, length: i32, from: u32, _wakeSlot: u32): bool {
  if (length !== MESSAGE_BYTES) return false;
  const local = fromCounter(hal.radioReceivedTick());
  // Parts that have drifted apart would take each other for faulty, or never meet in a slot. One gives way.
  const givesWay =
    from === interval.upstream &&
    networkClock.isSynchronised() &&
    abs(timeOf(message) - networkClock.estimateAt(local)) > networkClock.slackTicks;
  if (givesWay) networkClock.setEstimate(local, timeOf(message), networkClock.skew());
  note(message, from, local);
  return givesWay;
}

function note(message: usize, from: u32, local: LocalTicks): void {
  let place = -1;
  for (let index = 0; index < MAX_NEIGHBOURS; index++) {
    if (neighbourAt(index).beatsLeft === 0 ? place < 0 : neighbourAt(index).address === from) place = index;
  }
  if (place < 0) {
    hal.trace(TraceEvent.TableCrowded, Table.TimeNeighbours, MAX_NEIGHBOURS);
    return;
  }
  const neighbour = neighbourAt(place);
  const counter = readU32(message) - readU32(message + 6);
  const elapsed = local - neighbour.heardAt;
  // Copies of one beacon come too close together to give a rate.
  if (neighbour.beatsLeft > 0 && !interval.isHurried && elapsed < interval.intervalTicks >> 1) return;
  neighbour.hasRate = neighbour.beatsLeft > 0 && elapsed > 0;
  if (neighbour.hasRate) {
    const crystalQ32 = clamp((i64(i32(counter - neighbour.counter - u32(elapsed))) << 32) / elapsed, MAX_SKEW_Q32);
    const theirsQ32 = i64(i32(readU32(message + 10)));
    neighbour.skewQ32 = i32(clamp(crystalQ32 + theirsQ32 + ((crystalQ32 * theirsQ32) >> 32), MAX_SKEW_Q32));
  }
  neighbour.address = from;
  neighbour.time = timeOf(message);
  neighbour.heardAt = local;
  neighbour.counter = counter;
  neighbour.beatsLeft = u16(BEATS_TO_FORGET);
}

export function owedSlot(_from: u32): u32 {
  return NO_SLOT;
}

// The Flooding Time Synchronization Protocol (Maróti, Kusy, Simon and Lédeczi, SenSys 2004), with the
// thresholds of TinyOS. The root numbers a pulse each interval; a mote takes the first stamp that it
// hears of each pulse, fits a line, and passes its own estimate on.
//
// A stamp is:  time, low 32 bits (4) | time >> 31 (2) | root (2) | pulse (2)

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { readU16, readU32, writeU16, writeU32 } from "../os/bytes";
import { fromCounter, LocalTicks, now, toCounter } from "../os/clock";
import { createTimer, startTimer } from "../os/timer";
import * as networkClock from "./network-clock";
import * as regression from "./regression";

export const STAMP_BYTES: i32 = 10;

const ENTRIES_TO_SYNCHRONISE: i32 = 4;
const SILENT_INTERVALS_TO_TAKE_OVER: i32 = 5;
// The old root's name goes round for a while after it dies.
const INTERVALS_A_NEW_ROOT_IS_DEAF: i32 = 4;
const OUTLIERS_TO_START_OVER: i32 = 4;
const NO_ROOT: u32 = 0xffff;

const ownAddress: u32 = hal.config(Setting.Address);
const intervalTicks: i64 = (i64(hal.config(Setting.SyncIntervalMs)) * i64(hal.config(Setting.TickHz))) / 1000;
// No sound clock strays 1,000 ppm from its line within an interval.
const outlierTicks: i64 = max<i64>(intervalTicks >> 10, 64);
const intervalTimer = createTimer();

let onBeaconDue: () => void = (): void => {};
let nextIntervalAt: LocalTicks = 0;
let root: u32 = NO_ROOT;
let pulse: u32 = 0;
let silentIntervals: i32 = 0;
let outliers: i32 = 0;

export function start(beaconHandler: () => void): void {
  onBeaconDue = beaconHandler;
  if (networkClock.timeAtBoot() >= 0) {
    // That counts as a pulse. The next needs up to an interval per hop to get here.
    root = hal.config(Setting.SyncRoot);
    silentIntervals = root === ownAddress ? INTERVALS_A_NEW_ROOT_IS_DEAF : -i32(hal.config(Setting.SyncRootHops));
    regression.add(0, networkClock.timeAtBoot());
    networkClock.markSynchronised();
  }
  awaitInterval();
}

function awaitInterval(): void {
  nextIntervalAt += intervalTicks;
  startTimer(intervalTimer, nextIntervalAt, onInterval);
}

function onInterval(): void {
  awaitInterval();
  silentIntervals++;
  // A mote that has never heard the time must not invent it.
  if (root !== ownAddress && silentIntervals > SILENT_INTERVALS_TO_TAKE_OVER && regression.entryCount() > 0) {
    root = ownAddress;
    silentIntervals = 0;
  }
  if (root === ownAddress) {
    pulse = (pulse + 1) & 0xffff;
    networkClock.markSynchronised();
  }
  if (networkClock.isSynchronised()) onBeaconDue();
}

export function writeStamp(stamp: usize): bool {
  if (!networkClock.isSynchronised()) return false;
  const local = now();
  const time = networkClock.estimateAt(local);
  // The radio adds its counter at the frame's start, which turns this into the time at that instant.
  writeU32(stamp, u32(time) - toCounter(local));
  writeU16(stamp + 4, u32(time >> 31));
  writeU16(stamp + 6, root);
  writeU16(stamp + 8, pulse);
  return true;
}

function timeOf(stamp: usize): networkClock.NetworkTicks {
  // The fields overlap by a bit, so a carry out of the low one on the way to the air is not lost.
  const coarse = i64(readU16(stamp + 4)) << 31;
  return coarse + i64(readU32(stamp) - u32(coarse));
}

function isNews(theirRoot: u32, theirPulse: u32): bool {
  if (theirRoot === root) return i16(theirPulse - pulse) > 0;
  return theirRoot < root && !(root === ownAddress && silentIntervals < INTERVALS_A_NEW_ROOT_IS_DEAF);
}

export function receiveStamp(stamp: usize): bool {
  const theirRoot = readU16(stamp + 6);
  const theirPulse = readU16(stamp + 8);
  if (!isNews(theirRoot, theirPulse)) return false;
  root = theirRoot;
  pulse = theirPulse;
  // Hearing a higher root does not count, so that the lowest id takes over in the end.
  if (root < ownAddress) silentIntervals = 0;
  // A rebooted root learns where its own pulses had got to, and nothing else.
  if (root === ownAddress && networkClock.isSynchronised()) return false;

  const local = fromCounter(hal.radioReceivedTick());
  const time = timeOf(stamp);
  if (regression.entryCount() >= ENTRIES_TO_SYNCHRONISE && abs(time - networkClock.estimateAt(local)) > outlierTicks) {
    if (++outliers < OUTLIERS_TO_START_OVER) return false;
    regression.clear();
  }
  outliers = 0;
  regression.add(local, time);
  if (regression.entryCount() >= ENTRIES_TO_SYNCHRONISE) networkClock.markSynchronised();
  return true;
}

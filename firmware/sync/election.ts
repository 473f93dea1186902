// Whose time the network keeps, by FTSP's rules and the thresholds of TinyOS. The root numbers a pulse each
// interval, and a mote that hears no new one from a lower rank takes over. Stamps carry both:
//
//   time (6) | the root's rank (2) | pulse (2)

import { BootTime, Setting } from "../abi/settings";
import * as hal from "../hal";
import { readU16, writeU16 } from "../os/bytes";
import { LocalTicks } from "../os/clock";
import { hopsFromRoot, setSilence, silentBeats } from "./interval";
import * as networkClock from "./network-clock";
import { writeTime } from "./stamp";

export const ROOTED_STAMP_BYTES: i32 = 10;
const SILENT_BEATS_TO_TAKE_OVER: i32 = 5;
// The old root's name goes round for a while after it dies.
const BEATS_A_NEW_ROOT_IS_DEAF: i32 = 4;

const ownRank: u32 = hal.config(Setting.SyncRank);
export let root: u32 = 0xffff;
let pulse: u32 = 0;

/** True if the mote was handed the time, which counts as a pulse. The next needs up to an interval per hop. */
export function start(): bool {
  if (networkClock.bootTime !== BootTime.Exact) return false;
  root = hal.config(Setting.SyncRoot);
  setSilence(isRoot() ? BEATS_A_NEW_ROOT_IS_DEAF : -hopsFromRoot);
  networkClock.setEstimate(0, networkClock.timeAtBoot(), 0);
  networkClock.markSynchronised();
  return true;
}

export function isRoot(): bool {
  return root === ownRank;
}

/** A rebooted root learns where its own pulses had got to, and the time only while it has none. */
export function keepsOwnTime(): bool {
  return isRoot() && networkClock.isSynchronised();
}

/** A mote that has never heard the time must not invent it. */
export function beat(hasHeardTime: bool): void {
  if (!hasHeardTime) return;
  if (!isRoot() && silentBeats > SILENT_BEATS_TO_TAKE_OVER) {
    root = ownRank;
    setSilence(0);
  }
  if (!isRoot()) return;
  pulse = (pulse + 1) & 0xffff;
  networkClock.markSynchronised();
}

/** Returns what `writeTime` does. */
export function writeStamp(stamp: usize, local: LocalTicks, time: networkClock.NetworkTicks): u32 {
  writeU16(stamp + 6, root);
  writeU16(stamp + 8, pulse);
  return writeTime(stamp, local, time);
}

/** The protocol has taken a sample of the root's time. */
export function noteSample(): void {
  if (root === hal.config(Setting.SyncRoot)) networkClock.markTrusted();
}

export function rootOf(stamp: usize): u32 {
  return readU16(stamp + 6);
}

/** Takes up the stamp's root and pulse if they are news, and says whether they were. */
export function hear(stamp: usize): bool {
  const theirRoot = rootOf(stamp);
  const theirPulse = readU16(stamp + 8);
  const isDeaf = isRoot() && silentBeats < BEATS_A_NEW_ROOT_IS_DEAF;
  if (theirRoot === root ? i16(theirPulse - pulse) <= 0 : theirRoot > root || isDeaf) return false;
  root = theirRoot;
  pulse = theirPulse;
  // Hearing a higher root does not count, so that the lowest rank takes over in the end.
  if (root < ownRank) setSilence(0);
  return true;
}

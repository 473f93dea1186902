// Whose time the network keeps, after FTSP. The root numbers a pulse each interval. When the pulses stop, the motes
// that were nearest to it take over first, and the lowest rank wins in the end. Stamps carry both:
//
//   time (6) | the root's rank (2) | pulse (2)

import { BootTime, Setting } from "../abi/settings";
import * as hal from "../hal";
import { readU16, writeU16 } from "../os/bytes";
import { LocalTicks } from "../os/clock";
import { hopsFromRoot, isHurried } from "./interval";
import * as networkClock from "./network-clock";
import { writeTime } from "./stamp";

export const ROOTED_STAMP_BYTES: i32 = 10;
const BEATS_TO_TAKE_OVER: i32 = 5;
// Pulses come ever less evenly down a long path, and a stand-in from nearer the root is on its way.
const MORE_BEATS_PER_HOP: i32 = 2;
const SILENT_BEATS_TO_ACCEPT_ANY: i32 = 2;
// The last few pulses of a root go round for a while after it dies.
const STALE_PULSES: u32 = 16;

const ownRank: u32 = hal.config(Setting.SyncRank);
export let root: u32 = 0xffff;
let pulse: u32 = 0;
let beats: i32 = 0;
let lastNewsBeat: i32 = 0;
let lastChangeBeat: i32 = 0;
/** The rank << 16 | the last pulse, of the root that this mote last gave up on. */
let abandoned: u32 = u32.MAX_VALUE;
let sampledPulse: u32 = 0;

/** True if the mote was handed the time, which counts as a pulse. */
export function start(): bool {
  if (networkClock.bootTime !== BootTime.Exact) return false;
  root = hal.config(Setting.SyncRoot);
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

function follow(newRoot: u32): void {
  if (newRoot > root) abandoned = (root << 16) | pulse;
  if (newRoot !== root) lastChangeBeat = beats;
  lastNewsBeat = beats;
  root = newRoot;
}

export function takeOver(): void {
  follow(ownRank);
}

/** A mote that has never heard the time must not invent it. */
export function beat(hasHeardTime: bool): void {
  if (!hasHeardTime) return;
  if (!isHurried) beats++;
  const waitedBeats =
    beats - (ownRank < root ? lastChangeBeat : lastNewsBeat + MORE_BEATS_PER_HOP * (hopsFromRoot - 1));
  if (waitedBeats > BEATS_TO_TAKE_OVER) takeOver();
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
  // Motes that are cut off together still answer each other in the root's name, but have no new pulse to show.
  if (root === hal.config(Setting.SyncRoot) && pulse !== sampledPulse) networkClock.markTrusted();
  sampledPulse = pulse;
}

export function rootOf(stamp: usize): u32 {
  return readU16(stamp + 6);
}

/** Takes up the stamp's root and pulse if they are news, and says whether they were. A repeat may count too. */
export function hear(stamp: usize, takesRepeat: bool): bool {
  const theirRoot = rootOf(stamp);
  const theirPulse = readU16(stamp + 8);
  const isStale = abandoned - ((theirRoot << 16) | theirPulse) < STALE_PULSES;
  const isOrphaned = !isRoot() && beats - lastNewsBeat > SILENT_BEATS_TO_ACCEPT_ANY + hopsFromRoot;
  if (theirRoot === root ? i32(i16(theirPulse - pulse)) < i32(!takesRepeat) : theirRoot > root ? !isOrphaned : isStale)
    return false;
  follow(theirRoot);
  pulse = theirPulse;
  return true;
}

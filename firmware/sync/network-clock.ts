// The software clock. A sync protocol gives it an estimate, a line through (local, network) time.
// Once synchronised it never runs backwards: it jumps up to an estimate that is ahead, and runs at half
// speed until one that is behind catches up. It reads the larger of those two rising lines.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks, now as localNow } from "../os/clock";

export type NetworkTicks = i64;

let synchronised: bool = false;
let anchorLocal: LocalTicks = 0;
let anchorNetwork: NetworkTicks = 0;
/** How much faster network time runs than the crystal, in units of 2^-32. */
let skewQ32: i64 = 0;
let slowedFromLocal: LocalTicks = 0;
let slowedFromNetwork: NetworkTicks = 0;

/** The network time at boot, or -1 if the mote was not handed it. */
export function timeAtBoot(): NetworkTicks {
  if (hal.config(Setting.KnowsTime) === 0) return -1;
  return (i64(hal.config(Setting.BootTicksHigh)) << 32) | i64(hal.config(Setting.BootTicksLow));
}

export function isSynchronised(): bool {
  return synchronised;
}

export function markSynchronised(): void {
  if (synchronised) return;
  synchronised = true;
  slowedFromLocal = localNow();
  slowedFromNetwork = estimateAt(slowedFromLocal);
}

/** The protocol's best guess, free of slowing: the value to pass on and to judge stamps by. */
export function estimateAt(local: LocalTicks): NetworkTicks {
  const elapsed = local - anchorLocal;
  // In two parts, because months of ticks times the skew overflow 64 bits.
  const gained = (elapsed >> 16) * skewQ32 + (((elapsed & 0xffff) * skewQ32) >> 16);
  return anchorNetwork + elapsed + ((gained + 0x8000) >> 16);
}

function readAt(local: LocalTicks): NetworkTicks {
  return max(estimateAt(local), slowedFromNetwork + ((local - slowedFromLocal) >> 1));
}

export function now(): NetworkTicks {
  return readAt(localNow());
}

/** For the platform's `networkTicks` export. */
export function networkTicks(): NetworkTicks {
  return synchronised ? now() : -1;
}

/** `newSkewQ32` must stay within 2^25 either way, which is under 1%. */
export function setEstimate(local: LocalTicks, network: NetworkTicks, newSkewQ32: i64): void {
  const present = localNow();
  slowedFromNetwork = readAt(present);
  slowedFromLocal = present;
  anchorLocal = local;
  anchorNetwork = network;
  skewQ32 = newSkewQ32;
}

/** When the clock will have reached `time`, unless it is set again before. */
export function toLocal(time: NetworkTicks): LocalTicks {
  let local = anchorLocal + (time - anchorNetwork);
  // Each pass shrinks the miss by the skew, so a few are enough.
  for (let miss = time - estimateAt(local); miss > 0 || miss < -1; miss = time - estimateAt(local)) local += miss;
  return min(local, slowedFromLocal + ((time - slowedFromNetwork) << 1));
}

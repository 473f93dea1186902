// The software clock. A sync protocol gives it an estimate, a line through (local, network) time.
// Once synchronised it never runs backwards: it jumps up to an estimate that is ahead, and runs at half
// speed until one that is behind catches up. It reads the larger of those two rising lines.

import { BootTime, Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks, now as localNow } from "../os/clock";

export type NetworkTicks = i64;

// Two crystals 1,000 ppm off in opposite directions need 2^23.1.
export const MAX_SKEW_Q32: i64 = 1 << 24;

let synchronised: bool = false;
let anchorLocal: LocalTicks = 0;
let anchorNetwork: NetworkTicks = 0;
/** How much faster network time runs than the crystal, in units of 2^-32. */
let skewQ32: i64 = 0;
let slowedFromLocal: LocalTicks = 0;
let slowedFromNetwork: NetworkTicks = 0;

export const bootTime: BootTime = hal.config(Setting.KnowsTime);
/** A clock that is further than this from a neighbour's is about to lose its slots. Without slots, none is. */
export const slackTicks: i64 = i64((hal.config(Setting.GuardTicks) - 1) >> 1);
/** When the clock was last set from the root that the network started with. */
export let trustedAt: NetworkTicks = 0;

export function markTrusted(): void {
  trustedAt = now();
}

export function clamp(value: i64, bound: i64): i64 {
  return max(-bound, min(bound, value));
}

/** Unless `bootTime` is `Unknown`. */
export function timeAtBoot(): NetworkTicks {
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

/** The ticks of another clock that pass in `elapsed` of this one's. */
export function stretched(elapsed: i64, byQ32: i64): i64 {
  // In two parts, because months of ticks times the skew overflow 64 bits.
  const gained = (elapsed >> 16) * byQ32 + (((elapsed & 0xffff) * byQ32) >> 16);
  return elapsed + ((gained + 0x8000) >> 16);
}

export function skew(): i64 {
  return skewQ32;
}

/** The protocol's best guess, free of slowing: the value to pass on and to judge stamps by. */
export function estimateAt(local: LocalTicks): NetworkTicks {
  return anchorNetwork + stretched(local - anchorLocal, skewQ32);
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

/** When the clock will have reached `time`, unless it is set again before. The past follows the estimate. */
export function toLocal(time: NetworkTicks): LocalTicks {
  let local = anchorLocal + (time - anchorNetwork);
  // Each pass shrinks the miss by the skew, so a few are enough.
  for (let miss = time - estimateAt(local); miss > 0 || miss < -1; miss = time - estimateAt(local)) local += miss;
  return min(local, slowedFromLocal + (max<i64>(time - slowedFromNetwork, 0) << 1));
}

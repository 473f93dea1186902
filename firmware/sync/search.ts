// How a mote with a preloaded route finds the time again. Once its neighbour towards the root falls silent, it
// listens on both sides of its slot, for as far as two crystals can have drifted since the root's time last came.

import { Interface } from "../abi/interface";
import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { hopsFromRoot, intervalTicks, upstream } from "./interval";
import * as networkClock from "./network-clock";

// Word from the root may take this many beats for each hop.
const PATIENT_BEATS_PER_HOP: i32 = 4;
const MOST_QUADRUPLINGS: i32 = 15;

let upstreamHeardAt: networkClock.NetworkTicks = -1;

export function noteBeaconOf(address: u32): void {
  if (address === upstream) upstreamHeardAt = networkClock.now();
}

/** How much longer to listen, on each side of the slot that starts then. */
export function searchTicks(slotStart: networkClock.NetworkTicks): i64 {
  if (upstream === Interface.BroadcastAddress) return 0;
  const missed = i32(max<i64>(slotStart - upstreamHeardAt - (intervalTicks >> 1), 0) / intervalTicks);
  // Searches thin out as they widen, so that a mote whose neighbour is gone for good pays little.
  if (missed % (1 + (max(missed - PATIENT_BEATS_PER_HOP * hopsFromRoot, 0) >> 3)) !== 0) return 0;
  const guardTicks = i64(hal.config(Setting.GuardTicks));
  const untrustedTicks = slotStart - networkClock.trustedAt;
  // Twice what the crystals allow, since the mote may have taken a wrong rate.
  const driftTicks = 2 * (networkClock.stretched(untrustedTicks, hal.config(Setting.MostSkewQ32)) - untrustedTicks);
  // One lost beacon says little, however long the root has been gone.
  const quadruplings = upstreamHeardAt < 0 ? MOST_QUADRUPLINGS : min(missed, MOST_QUADRUPLINGS);
  return max<i64>(min(driftTicks, guardTicks << i64(2 * quadruplings)) - guardTicks, 0);
}

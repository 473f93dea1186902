// For lpl, after WiseMAC and ContikiMAC: an ack shows when a neighbour wakes, so the next strobes to it can begin
// just before it does. One neighbour is remembered, since a mote mostly sends to its parent.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { NOBODY } from "../setup/types";
import * as unslotted from "./unslotted";
import { wakeIntervalTicks } from "./unslotted";

// One try in so many strobes through a whole interval, in case the neighbour has rebooted.
const TRIES_PER_SEARCH: u32 = 4;

export const isOn: bool = hal.config(Setting.LocksPhase) !== 0;
// The ack came up to a listening time after the wake-up.
const leadTicks: u32 = hal.config(Setting.ListenTicks);

let neighbour: u32 = NOBODY;
let wokeAt: LocalTicks = 0;

export function noteWakeUp(): void {
  neighbour = unslotted.destination;
  wokeAt = now();
}

/** How long before the expected wake-up the strobes must begin, or 0 if that is not known. */
function aheadTicksOf(time: LocalTicks): i64 {
  if (!isOn || unslotted.destination !== neighbour || unslotted.failedTries % TRIES_PER_SEARCH === TRIES_PER_SEARCH - 1)
    return 0;
  const driftTicks = (((time + wakeIntervalTicks - wokeAt) >> 8) * i64(hal.config(Setting.MostSkewQ32))) >> 24;
  const aheadTicks = driftTicks + i64(leadTicks);
  return 4 * aheadTicks < wakeIntervalTicks ? aheadTicks : 0;
}

/** The time from `earliest` on at which to check the channel and begin. */
export function startFrom(earliest: LocalTicks): LocalTicks {
  const aheadTicks = aheadTicksOf(earliest);
  if (aheadTicks === 0) return earliest;
  // Siblings aim at one wake-up, and the first must be on the air by the others' checks.
  const startAt = wokeAt - aheadTicks - i64(randomBelow(leadTicks));
  return earliest + wakeIntervalTicks - ((earliest + wakeIntervalTicks - startAt) % wakeIntervalTicks);
}

/** How long strobes that begin now may have to wait for the wake-up. */
export function longestWaitTicks(): i64 {
  const aheadTicks = aheadTicksOf(now());
  return aheadTicks === 0
    ? wakeIntervalTicks
    : wakeIntervalTicks - ((now() - wokeAt + wakeIntervalTicks - aheadTicks) % wakeIntervalTicks);
}

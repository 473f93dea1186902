// A mote that has long found no way to the sink listens for only one second in about eight. That is often enough
// to notice a session, whose beacons come every second.

import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { LocalTicks, now } from "../../os/clock";
import { randomBelow } from "../../os/random";
import { tickHz } from "./session";

const PERIODS_BEFORE_RESTING: i64 = 8;
const SECONDS_BEFORE_RESTING: i64 = 600;
// Rests of one length could fall in step with a neighbour's period, and never meet its beacon.
const LONGEST_REST_S: u32 = 14;

const searchTicks: i64 = max(
  PERIODS_BEFORE_RESTING * i64(hal.config(Setting.PeriodSlots)) * i64(hal.config(Setting.SlotTicks)),
  SECONDS_BEFORE_RESTING * tickHz,
);
let changesAt: LocalTicks = searchTicks;
export let isResting: bool = false;

/** The mote has a way to the sink, or has just heard of one. */
export function putOff(): void {
  isResting = false;
  changesAt = now() + searchTicks;
}

/** Returns when to call again. */
export function update(): LocalTicks {
  if (now() >= changesAt) {
    isResting = !isResting;
    changesAt = now() + (isResting ? i64(randomBelow(LONGEST_REST_S * u32(tickHz))) : tickHz);
  }
  return changesAt;
}

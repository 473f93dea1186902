// How fast motes beat in a session. One that hears too many beacons doubles the beat, and beacons spread that to
// the whole network: its neighbours may not hear each other, and the gateway counts its patience in beats.

import { LocalTicks, now } from "../../os/clock";
import { tickHz } from "./session";

// That is about an eighth of the air.
const MOST_BEACONS_PER_SECOND: i64 = 72;
// The neighbours need a beat to hear of a change, and one to follow it.
const BEATS_TO_SETTLE: i32 = 2;
const MOST_DOUBLINGS: u32 = 6;

export let doublings: u32 = 0;
let steadyBeats: i32 = BEATS_TO_SETTLE;
let beaconsHeard: i64 = 0;
let lastBeatAt: LocalTicks = 0;

function slowTo(wanted: u32): void {
  if (wanted <= doublings || wanted > MOST_DOUBLINGS) return;
  doublings = wanted;
  steadyBeats = 0;
}

export function hear(theirDoublings: u32): void {
  beaconsHeard++;
  slowTo(theirDoublings);
}

/** Returns the mean time to the next beat. */
export function beat(): i64 {
  const elapsedTicks = max(now() - lastBeatAt, tickHz);
  if (++steadyBeats > BEATS_TO_SETTLE && beaconsHeard * tickHz > MOST_BEACONS_PER_SECOND * elapsedTicks)
    slowTo(doublings + 1);
  beaconsHeard = 0;
  lastBeatAt = now();
  return ((3 * tickHz) >> 2) << i64(doublings);
}

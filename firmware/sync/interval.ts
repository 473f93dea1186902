// The beat of a sync protocol. While a network sets itself up over the air, the set-up beats faster.

import { BootTime, Setting } from "../abi/settings";
import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { LocalTicks } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { bootTime, isSynchronised } from "./network-clock";

const BEATS_TO_TRUST_THE_RESERVE: i64 = 8;

export const intervalTicks: i64 = (i64(hal.config(Setting.SyncIntervalMs)) * i64(hal.config(Setting.TickHz))) / 1000;
const timer = createTimer();

let onBeat: () => void = doNothing;
let nextAt: LocalTicks = 0;
/** The second beat comes this much early, so that motes do not all beacon in the same few periods of a long interval. */
let phaseTicks: i64 = 0;
export let isHurried: bool = false;
export let hopsFromRoot: i32 = hal.config(Setting.SyncRootHops);
/** The neighbour towards the root. */
export let upstream: u32 = hal.config(Setting.SyncParent);

/** For a set-up that finds the way to the root itself. */
export function placeBelow(parent: u32, hops: i32): void {
  upstream = parent;
  hopsFromRoot = hops;
}

/** For protocols that average clocks: whether the mote has now listened long enough for a neighbour's time. */
export function fallsBackOnReserve(): bool {
  return bootTime === BootTime.Reserve && !isSynchronised() && nextAt > BEATS_TO_TRUST_THE_RESERVE * intervalTicks;
}

/** An early first beat gives motes that start in step their rates before they have drifted far. */
export function start(handler: () => void, startsEarly: bool): void {
  onBeat = handler;
  nextAt = startsEarly ? intervalTicks >> 3 : intervalTicks;
  // Without slots to spread them, motes that boot together would all send at once.
  if (hal.config(Setting.PeriodSlots) === 0) nextAt = randomPartOf(intervalTicks);
  else
    phaseTicks = randomPartOf(
      intervalTicks - i64(hal.config(Setting.PeriodSlots)) * i64(hal.config(Setting.SlotTicks)),
    );
  startTimer(timer, nextAt, onTimer);
}

function randomPartOf(ticks: i64): i64 {
  return (ticks * i64(randomBelow(1 << 16))) >> 16;
}

function onTimer(): void {
  nextAt += intervalTicks - phaseTicks;
  phaseTicks = 0;
  startTimer(timer, nextAt, onTimer);
  if (!isHurried) onBeat();
}

/** Beats now. The timer stays quiet until `relax`. */
export function hurry(): void {
  isHurried = true;
  onBeat();
}

export function relax(): void {
  isHurried = false;
}

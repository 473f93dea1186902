// For the slot MAC: a receiver sleeps soon after the start of a slot in which nothing comes, and stays on a while
// after each frame. A sender can only guess whether it is still awake. A sink on the mains keeps its whole slot.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { randomBelow } from "../os/random";
import * as csma from "./csma";
import * as dutyCycle from "./duty-cycle";
import * as grid from "./slot-grid";

export const listenTicks: i64 = hal.config(Setting.ListenTicks);
export const isOn: bool = listenTicks < grid.slotTicks;
const awakeSink: u32 = hal.config(Setting.AwakeSink);
const exchangeTicks: i64 = hal.config(Setting.ExchangeTicks);
const lingerTicks: i64 = listenTicks - 2 * grid.guardTicks - grid.quietTicks;
const spreadTicks: i64 = hal.config(Setting.SpreadTicks);
const MOST_DOUBLINGS: u32 = 2;

let ackedAt: grid.GridTicks = i64.MIN_VALUE;
let drawnSlot: u32 = 0;
let sendsAt: grid.GridTicks = 0;
let failuresInARow: u32 = 0;

export function noteSlot(slot: u32): void {
  if (csma.ownAddress === awakeSink) dutyCycle.lingerUntil(grid.startOf(slot + 1));
}

export function noteFrame(): void {
  dutyCycle.lingerUntil(grid.now() + 2 * lingerTicks);
}

export function noteTry(wasAcked: bool): void {
  if (wasAcked) ackedAt = grid.now();
  else sendsAt = grid.now() + i64(randomBelow(u32(spreadTicks << min(failuresInARow, MOST_DOUBLINGS))));
  failuresInARow = wasAcked ? 0 : failuresInARow + 1;
}

/** Senders that cannot hear each other start at random, and sleep until then. The sink's have half its slot. */
export function nextTryAt(nextHop: u32, slot: u32, opensAt: grid.GridTicks): grid.GridTicks {
  if (slot === drawnSlot) return sendsAt;
  drawnSlot = slot;
  failuresInARow = 0;
  sendsAt = opensAt + i64(randomBelow(u32(nextHop === awakeSink ? (grid.slotTicks - listenTicks) >> 1 : spreadTicks)));
  return sendsAt;
}

/** Retries go on for a while after the receiver may have slept, since other senders may be keeping it awake. */
export function hasGivenUp(nextHop: u32, slot: u32, time: grid.GridTicks): bool {
  const awakeUntil = max(grid.startOf(slot) + listenTicks - grid.guardTicks, ackedAt + 2 * lingerTicks) - exchangeTicks;
  const isRetry = slot === drawnSlot && failuresInARow > 0;
  return nextHop !== awakeSink && time >= awakeUntil + (isRetry ? 4 * lingerTicks : 0);
}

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
const TRIES_TO_LINGER_FOR: i64 = 4;

let ackedAt: grid.GridTicks = i64.MIN_VALUE;
let drawnSlot: u32 = 0;
let drawnTicks: i64 = 0;

function lingerTicks(): i64 {
  return TRIES_TO_LINGER_FOR * (csma.firstBackoffTicks() + exchangeTicks);
}

export function noteSlot(slot: u32): void {
  if (csma.ownAddress === awakeSink) dutyCycle.lingerUntil(grid.startOf(slot + 1));
}

export function noteFrame(): void {
  dutyCycle.lingerUntil(grid.now() + lingerTicks());
}

export function noteAck(): void {
  ackedAt = grid.now();
}

/** The sink's many senders spread over half its slot, and sleep until their time. */
export function delayTicks(nextHop: u32, slot: u32): i64 {
  if (nextHop !== awakeSink) return 0;
  if (slot !== drawnSlot) drawnTicks = randomBelow(u32((grid.slotTicks - listenTicks) >> 1));
  drawnSlot = slot;
  return drawnTicks;
}

/** Until when a packet may begin. */
export function awakeUntil(nextHop: u32, slot: u32): grid.GridTicks {
  if (nextHop === awakeSink) return grid.startOf(slot + 1);
  return max(grid.startOf(slot) + listenTicks - grid.guardTicks, ackedAt + lingerTicks()) - exchangeTicks;
}

/** Retries go on for longer, since another sender's frames may be keeping the receiver awake. */
export function retriesUntil(nextHop: u32, slot: u32): grid.GridTicks {
  return awakeUntil(nextHop, slot) + lingerTicks();
}

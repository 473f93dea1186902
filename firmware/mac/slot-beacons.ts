// Neighbours share no broadcast slot, so one time beacon becomes a copy in each slot in which some listen.

import { Listeners, Setting } from "../abi/settings";
import * as hal from "../hal";
import { listeningSlotFrom } from "../schedule/slots";
import { NO_SLOT } from "./slot-queue";

const period: u32 = hal.config(Setting.PeriodSlots);
const table: i32 = hal.config(Setting.NeighbourSlotTable);
const entryCount: i32 = hal.config(Setting.NeighbourSlotCount);

let lastSlot: u32 = 0;
let dueSlot: u32 = NO_SLOT;
let listener: u32 = 0;

/** Asks for a copy in each neighbour's slot of the period after `slot`. */
export function request(slot: u32): void {
  lastSlot = slot + period;
  if (dueSlot === NO_SLOT) findFrom(slot + 1);
}

/** Forgets the copies before `slot`. */
export function advanceTo(slot: u32): void {
  if (dueSlot < slot) findFrom(slot);
}

export function nextSendSlot(): u32 {
  return dueSlot;
}

/** Whether the next copy is meant for that one neighbour alone. */
export function isOnlyFor(address: u32): bool {
  return listener === address;
}

/** A pulse on its way from the root must not meet the copies that neighbours send back. */
export function hasHeadStart(): bool {
  return listener === Listeners.Downstream;
}

function findFrom(from: u32): void {
  dueSlot = NO_SLOT;
  for (let index = 0; index < entryCount; index++) {
    const entry = hal.config(table + index);
    const slot = listeningSlotFrom(from, entry >> 16, period);
    if (slot > lastSlot || slot >= dueSlot) continue;
    dueSlot = slot;
    listener = entry & 0xffff;
  }
}

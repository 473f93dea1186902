// Slots, counted from 1 at the start of the first round.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks } from "../os/clock";
import * as setup from "../setup/selected";
import * as networkClock from "../sync/network-clock";

/** Network time since that start. */
export type GridTicks = i64;

export const slotTicks: i64 = hal.config(Setting.SlotTicks);
export const guardTicks: i64 = hal.config(Setting.GuardTicks);
export const quietTicks: i64 = hal.config(Setting.QuietTicks);
export const period: u32 = hal.config(Setting.PeriodSlots);
export const wakeSlot: u32 = hal.config(Setting.WakeSlot);

export function now(): GridTicks {
  return networkClock.now() - setup.startTicks();
}

export function toLocal(time: GridTicks): LocalTicks {
  return networkClock.toLocal(time + setup.startTicks());
}

export function slotAt(time: GridTicks): u32 {
  return u32(max<i64>(time, 0) / slotTicks) + 1;
}

export function startOf(slot: u32): GridTicks {
  return i64(slot - 1) * slotTicks;
}

/** The slot of each period that this one is, from 1. */
export function phaseOf(slot: u32): u32 {
  return ((slot - 1) % period) + 1;
}

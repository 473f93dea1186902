// Everything was worked out beforehand. It is read in place from the configuration, so a relay's memory does not
// limit how many tasks pass through it.

import { Listeners, Setting } from "../abi/settings";
import * as hal from "../hal";
import { listeningSlotFrom } from "../schedule/slots";
import { isSynchronised } from "../sync/network-clock";
import { Beacon, Mode, NOBODY, Urgency } from "./types";

export const HEADER_BYTES: i32 = 0;
export const HAS_TREE: bool = false;

const period: u32 = hal.config(Setting.PeriodSlots);
const planTable: i32 = hal.config(Setting.PlanTable);
const planLength: i32 = hal.config(Setting.PlanWords);
let firstBeaconSlot: u32 = 0;
let lastBeaconSlot: u32 = 0;

export function start(_onChange: () => void): void {}

export function mode(): Mode {
  return isSynchronised() ? Mode.DutyCycle : Mode.Searching;
}

export function startTicks(): i64 {
  return 0;
}

export function hasRoute(): bool {
  return true;
}

export function parentHop(): u32 {
  return 0;
}

export function routeChanges(): u32 {
  return 0;
}

export function planWords(): i32 {
  return planLength;
}

export function planWord(index: i32): u32 {
  return index < planLength ? hal.config(planTable + index) : 0;
}

export function planVersion(): i32 {
  return 1;
}

export function requestBeacons(slot: u32): void {
  if (slot > lastBeaconSlot) firstBeaconSlot = slot + 1;
  lastBeaconSlot = slot + period;
}

export function findBeacon(from: u32, beacon: Beacon): void {
  const table = i32(hal.config(Setting.NeighbourSlotTable));
  for (let index = i32(hal.config(Setting.NeighbourSlotCount)) - 1; index >= 0 && from <= lastBeaconSlot; index--) {
    const entry = hal.config(table + index);
    const slot = listeningSlotFrom(max(from, firstBeaconSlot), entry >> 16, period);
    const listener = entry & 0xffff;
    if (slot <= lastBeaconSlot)
      beacon.offer(slot, listener, listener === Listeners.Downstream ? Urgency.Downstream : Urgency.Routine);
  }
}

export function writeHeader(_header: usize, _isBroadcast: bool): void {}
export function hearHeader(_header: usize, _from: u32, _wakeSlot: u32, _isBroadcast: bool): void {}

export function takeBeacon(): u32 {
  return NOBODY;
}

export function takeMessage(_body: usize): i32 {
  return 0;
}

export function messageDestination(): u32 {
  return NOBODY;
}

export function hearMessage(_body: usize, _length: i32, _from: u32): void {}
export function onChecked(_address: u32, _failedTries: u32, _wasAcked: bool): void {}
export function noteExchange(_address: u32, _wakeSlot: u32, _worked: bool): void {}

// No synchronisation: motes are handed the time as they boot, and trust their crystals from then on.

import { BootTime } from "../abi/settings";
import { NO_SLOT } from "../schedule/slots";
import * as networkClock from "./network-clock";

export const STAMP_BYTES: i32 = 0;
export const IS_MUTUAL: bool = false;

export function start(_onBeaconDue: () => void): void {
  if (networkClock.bootTime === BootTime.Unknown) return;
  networkClock.setEstimate(0, networkClock.timeAtBoot(), 0);
  networkClock.markSynchronised();
}

export function write(_message: usize, _room: i32, _slot: u32): i32 {
  return 0;
}

export function receive(_message: usize, _length: i32, _from: u32, _wakeSlot: u32): bool {
  return false;
}

export function owedSlot(_from: u32): u32 {
  return NO_SLOT;
}

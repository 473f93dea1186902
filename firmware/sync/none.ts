// No synchronisation: motes that boot in step trust their crystals from then on.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import * as networkClock from "./network-clock";

export const STAMP_BYTES: i32 = 0;

export function start(_onBeaconDue: () => void): void {
  if (hal.config(Setting.BootedInStep) !== 0) networkClock.markSynchronised();
}

export function writeStamp(_stamp: usize): bool {
  return false;
}

export function receiveStamp(_stamp: usize): bool {
  return false;
}

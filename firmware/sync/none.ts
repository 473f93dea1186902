// No synchronisation: motes are handed the time as they boot, and trust their crystals from then on.

import * as networkClock from "./network-clock";

export const STAMP_BYTES: i32 = 0;

export function start(_onBeaconDue: () => void): void {
  if (networkClock.timeAtBoot() < 0) return;
  networkClock.setEstimate(0, networkClock.timeAtBoot(), 0);
  networkClock.markSynchronised();
}

export function writeStamp(_stamp: usize): bool {
  return false;
}

export function receiveStamp(_stamp: usize): bool {
  return false;
}

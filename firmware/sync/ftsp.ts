// The Flooding Time Synchronization Protocol (Maróti, Kusy, Simon and Lédeczi, SenSys 2004). Each mote passes
// on its own estimate at its own beat, so every hop feeds its errors into the next one's line.

import { doNothing } from "../os/callback";
import { now } from "../os/clock";
import * as election from "./election";
import { STAMP_BYTES, startFlood, takePulse } from "./flood";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import * as regression from "./regression";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./flood";

const ENTRIES_TO_SYNCHRONISE: i32 = 4;
let onBeaconDue: () => void = doNothing;

export function start(beaconHandler: () => void): void {
  onBeaconDue = beaconHandler;
  startFlood();
  interval.start(onBeat, false);
}

function onBeat(): void {
  election.beat(regression.entryCount() > 0);
  if (networkClock.isSynchronised()) onBeaconDue();
}

export function write(stamp: usize, _room: i32, _slot: u32): i32 {
  if (!networkClock.isSynchronised()) return 0;
  const local = now();
  election.writeStamp(stamp, local, networkClock.estimateAt(local));
  return STAMP_BYTES;
}

export function receive(stamp: usize, length: i32, _from: u32, _wakeSlot: u32): bool {
  return takePulse(stamp, length, ENTRIES_TO_SYNCHRONISE);
}

// After PulseSync (Lenzen, Sommer and Wattenhofer, SenSys 2009). A mote relays each pulse as soon as it can, and
// passes on the time that it heard plus the wait, not its own estimate. So errors only add up along the way.

import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { fromCounter, LocalTicks, now } from "../os/clock";
import * as election from "./election";
import { STAMP_BYTES, startFlood, takePulse } from "./flood";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import * as regression from "./regression";
import { timeOf } from "./stamp";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./flood";

// Two give the rate, without which the wait cannot be added.
const ENTRIES_TO_SYNCHRONISE: i32 = 2;

let onBeaconDue: () => void = doNothing;
let heardAt: LocalTicks = 0;
let heardTime: networkClock.NetworkTicks = networkClock.timeAtBoot();

export function start(beaconHandler: () => void): void {
  onBeaconDue = beaconHandler;
  startFlood();
  interval.start(onBeat, true);
}

function onBeat(): void {
  election.beat(regression.entryCount() > 0);
  if (election.keepsOwnTime()) onBeaconDue();
}

export function write(stamp: usize, _room: i32, _slot: u32): i32 {
  if (!networkClock.isSynchronised()) return 0;
  const local = now();
  const relayed = heardTime + networkClock.stretched(local - heardAt, regression.skewQ32);
  election.writeStamp(stamp, local, election.isRoot() ? networkClock.estimateAt(local) : relayed);
  return STAMP_BYTES;
}

export function receive(stamp: usize, length: i32, _from: u32, _wakeSlot: u32): bool {
  if (!takePulse(stamp, length, ENTRIES_TO_SYNCHRONISE)) return false;
  heardAt = fromCounter(hal.radioReceivedTick());
  heardTime = timeOf(stamp);
  if (networkClock.isSynchronised()) onBeaconDue();
  return true;
}

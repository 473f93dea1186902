// After PulseSync (Lenzen, Sommer and Wattenhofer, SenSys 2009). A mote relays each pulse as soon as it can, and
// passes on the time that it heard plus the wait, not an average. So errors only add up along the way.

import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { fromCounter, now } from "../os/clock";
import * as election from "./election";
import { isNewPulse, STAMP_BYTES } from "./flood";
import * as interval from "./interval";
import { timeOf } from "./stamp";
import * as timeline from "./timeline";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./flood";

let onBeaconDue: () => void = doNothing;
let hasRelayed: bool = false;

export function start(beaconHandler: () => void): void {
  onBeaconDue = beaconHandler;
  timeline.start();
  interval.start(onBeat, true);
}

function onBeat(): void {
  election.beat(timeline.isKnown());
  // Without repeats, hardly a pulse would survive the losses of a hundred hops.
  if (timeline.isSettled() && !hasRelayed) onBeaconDue();
  hasRelayed = false;
}

export function write(stamp: usize, _room: i32, _slot: u32): i32 {
  if (!timeline.isSettled()) return 0;
  const local = now();
  election.writeStamp(stamp, local, timeline.timeAt(local));
  return STAMP_BYTES;
}

export function receive(stamp: usize, length: i32, _from: u32, _wakeSlot: u32): bool {
  if (!isNewPulse(stamp, length, timeline.wantsRepeat())) return false;
  timeline.addSample(fromCounter(hal.radioReceivedTick()), timeOf(stamp));
  timeline.setClock();
  hasRelayed = timeline.isSettled();
  if (hasRelayed) onBeaconDue();
  return true;
}

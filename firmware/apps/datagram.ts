// A mote that is the network card of a host: it sends the host's datagrams, and relays those of others.
// The host hands one over as a frame from the mote's own address. The serial line carries those that end here, and
// a single byte whenever the mote can take the next.

import { bodyOf, isDataFrame, sourceOf } from "../frame/data-frame";
import * as hal from "../hal";
import { incoming, ownAddress } from "../mac/csma";
import { enqueue, onReceive as onFrame, packetBytes, start } from "../mac/selected";
import { Outcome } from "../mac/types";
import { destinationOf } from "../routing/anywhere";

export { onSendDone } from "../mac/selected";
export { onAlarm } from "../os/timer";

export function onBoot(): void {
  start(askForNext, onPacket, onOutcome);
}

export function onReceive(length: i32): void {
  if (isDataFrame(incoming, length) && sourceOf(incoming) === ownAddress) enqueue(bodyOf(incoming), true);
  else onFrame(length);
}

function askForNext(): void {
  hal.serialWrite(incoming, 1);
}

function onPacket(packet: usize): void {
  if (destinationOf(packet) === ownAddress) hal.serialWrite(packet, packetBytes);
  else enqueue(packet, false);
}

function onOutcome(_packet: usize, own: bool, _outcome: Outcome): void {
  if (own) askForNext();
}

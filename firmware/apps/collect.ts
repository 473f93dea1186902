// A mote sends the packets of its log as its list says, and relays those of others.

import { TraceEvent } from "../abi/interface";
import { Setting } from "../abi/settings";
import { createPacket, originOf, tracePacket } from "../frame/packet";
import * as hal from "../hal";
import * as mac from "../mac/selected";
import { enqueue, packetBytes } from "../mac/selected";
import { Outcome, packetEventOf } from "../mac/types";
import { isSink, ownAddress } from "../routing/rounds";
import * as routing from "../routing/selected";
import * as traffic from "../traffic/selected";

export { onReceive, onSendDone } from "../mac/selected";
export { onAlarm } from "../os/timer";
export { networkTicks } from "../sync/network-clock";

const ownPacket: usize = memory.data(128, 4);

export function onBoot(): void {
  mac.start(onJoined, onPacket, onOutcome);
}

function onJoined(): void {
  if (isSink || hal.config(Setting.HasTask) === 0) return;
  traffic.start(sendOwnPacket);
  sendOwnPacket();
}

function sendOwnPacket(): void {
  const packetNumber = traffic.take(mac.SKIPS_OLD_ROUNDS);
  if (packetNumber < 0) return;
  createPacket(ownPacket, packetBytes, ownAddress, packetNumber);
  enqueue(ownPacket, true);
}

function onPacket(packet: usize): void {
  if (routing.endsHere(originOf(packet))) {
    tracePacket(TraceEvent.PacketDelivered, packet);
    hal.serialWrite(packet, packetBytes);
  } else if (!routing.carries(originOf(packet))) {
    tracePacket(TraceEvent.PacketUnroutable, packet);
  } else {
    tracePacket(enqueue(packet, false) ? TraceEvent.PacketQueued : TraceEvent.PacketOverflow, packet);
  }
}

function onOutcome(packet: usize, own: bool, outcome: Outcome): void {
  if (outcome === Outcome.NoRoute) {
    tracePacket(TraceEvent.PacketUnroutable, packet);
    tracePacket(TraceEvent.PacketPassedOn, packet);
  } else if (outcome !== Outcome.Deferred) {
    tracePacket(packetEventOf(outcome), packet);
  }
  if (own) sendOwnPacket();
}

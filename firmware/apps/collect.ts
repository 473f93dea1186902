// The paper's tasks: each round, a mote sends its packets along a planned path, and relays those of others.

import { TraceEvent } from "../abi/interface";
import { Setting } from "../abi/settings";
import { createPacket, numberOf, originOf, tracePacket } from "../frame/packet";
import * as hal from "../hal";
import * as mac from "../mac/selected";
import { Hop, Outcome, packetEventOf } from "../mac/types";
import { findHop } from "../routing/preloaded";
import * as networkClock from "../sync/network-clock";

export { onReceive, onSendDone } from "../mac/selected";
export { onAlarm } from "../os/timer";
export { networkTicks } from "../sync/network-clock";

const ownAddress: u32 = hal.config(Setting.Address);
const packetsPerTask: u32 = hal.config(Setting.PacketsPerTask);
const rounds: u32 = hal.config(Setting.Rounds);
const ownPacket: usize = memory.data(128, 4);
const hop = changetype<Hop>(memory.data(offsetof<Hop>(), 4));

let nextNumber: u32 = 0;

export function onBoot(): void {
  mac.start(onJoined, onPacket, onOutcome);
}

function onJoined(): void {
  const roundTicks = i64(hal.config(Setting.DeadlineSlots)) * i64(hal.config(Setting.SlotTicks));
  // A rebooted mote cannot know what it has sent, so it sits out the round that is under way.
  const firstRound = u32(networkClock.now() / roundTicks) + hal.config(Setting.HasRebooted);
  nextNumber = min(firstRound, rounds) * packetsPerTask;
  sendOwnPacket();
}

function sendOwnPacket(): void {
  const round = nextNumber / packetsPerTask;
  if (round >= rounds || !findHop(ownAddress, round, hop)) return;
  createPacket(ownPacket, mac.packetBytes, ownAddress, nextNumber++);
  mac.enqueue(ownPacket, hop, true);
}

function onPacket(packet: usize): void {
  if (!findHop(originOf(packet), numberOf(packet) / packetsPerTask, hop)) {
    tracePacket(TraceEvent.PacketUnroutable, packet);
  } else if (hop.address === ownAddress) {
    tracePacket(TraceEvent.PacketDelivered, packet);
    hal.serialWrite(packet, mac.packetBytes);
  } else {
    tracePacket(mac.enqueue(packet, hop, false) ? TraceEvent.PacketQueued : TraceEvent.PacketOverflow, packet);
  }
}

function onOutcome(packet: usize, own: bool, outcome: Outcome): void {
  tracePacket(packetEventOf(outcome), packet);
  if (own) sendOwnPacket();
}

// The paper's tasks: each round, a mote sends its packets as its list says, and relays those of others.

import { TraceEvent } from "../abi/interface";
import { Setting } from "../abi/settings";
import { createPacket, originOf, tracePacket } from "../frame/packet";
import * as hal from "../hal";
import * as mac from "../mac/selected";
import { packetBytes } from "../mac/selected";
import * as grid from "../mac/slot-grid";
import { Outcome, packetEventOf } from "../mac/types";
import { deadlineSlots, isSink, ownAddress } from "../routing/rounds";
import * as routing from "../routing/selected";

export { onReceive, onSendDone } from "../mac/selected";
export { onAlarm } from "../os/timer";
export { networkTicks } from "../sync/network-clock";

const packetsPerTask: u32 = hal.config(Setting.PacketsPerTask);
const rounds: u32 = hal.config(Setting.Rounds);
const ownPacket: usize = memory.data(128, 4);

let nextNumber: u32 = 0;

export function onBoot(): void {
  mac.start(onJoined, onPacket, onOutcome);
}

function skipToRound(roundsAhead: u32): void {
  const round = (grid.slotAt(grid.now()) - 1) / deadlineSlots + roundsAhead;
  nextNumber = max(nextNumber, min(round, rounds) * packetsPerTask);
}

function onJoined(): void {
  // A rebooted mote cannot know what it has sent, so it sits out the round that is under way.
  skipToRound(grid.now() > 0 ? hal.config(Setting.HasRebooted) : 0);
  if (!isSink && hal.config(Setting.HasTask) !== 0) sendOwnPacket();
}

function sendOwnPacket(): void {
  if (mac.SKIPS_OLD_ROUNDS) skipToRound(0);
  if (nextNumber / packetsPerTask >= rounds) return;
  createPacket(ownPacket, packetBytes, ownAddress, nextNumber++);
  mac.enqueue(ownPacket, true);
}

function onPacket(packet: usize): void {
  if (routing.endsHere(originOf(packet))) {
    tracePacket(TraceEvent.PacketDelivered, packet);
    hal.serialWrite(packet, packetBytes);
  } else if (!routing.carries(originOf(packet))) {
    tracePacket(TraceEvent.PacketUnroutable, packet);
  } else {
    tracePacket(mac.enqueue(packet, false) ? TraceEvent.PacketQueued : TraceEvent.PacketOverflow, packet);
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

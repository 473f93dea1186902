// Collection above any MAC: the three handlers that `mac.start` takes. They keep the ledger told.

import { TraceEvent } from "../abi/interface";
import { Setting } from "../abi/settings";
import { createPacket, originOf, tracePacket } from "../frame/packet";
import * as hal from "../hal";
import { enqueue, packetBytes, SKIPS_OLD_ROUNDS } from "../mac/selected";
import * as grid from "../mac/slot-grid";
import { Outcome, packetEventOf } from "../mac/types";
import { copyBytes, writeU32 } from "../os/bytes";
import { isSink, ownAddress } from "../routing/rounds";
import * as routing from "../routing/selected";
import * as traffic from "./selected";

const scratch: usize = memory.data(128, 4);

export function onJoined(): void {
  if (isSink || hal.config(Setting.HasTask) === 0) return;
  traffic.start(sendOwnPacket);
  sendOwnPacket();
}

function sendOwnPacket(): void {
  const packetNumber = traffic.take(SKIPS_OLD_ROUNDS);
  if (packetNumber < 0) return;
  createPacket(scratch, packetBytes, ownAddress, packetNumber);
  enqueue(scratch, true);
}

/** To the serial line: the packet, then the ticks since the first round began (8). */
function report(packet: usize): void {
  const time = grid.now();
  copyBytes(scratch, packet, packetBytes);
  writeU32(scratch + usize(packetBytes), u32(time));
  writeU32(scratch + usize(packetBytes) + 4, u32(time >> 32));
  hal.serialWrite(scratch, packetBytes + 8);
}

export function onPacket(packet: usize): void {
  if (routing.endsHere(originOf(packet))) {
    tracePacket(TraceEvent.PacketDelivered, packet);
    report(packet);
  } else if (!routing.carries(originOf(packet))) {
    tracePacket(TraceEvent.PacketUnroutable, packet);
  } else {
    tracePacket(enqueue(packet, false) ? TraceEvent.PacketQueued : TraceEvent.PacketOverflow, packet);
  }
}

export function onOutcome(packet: usize, own: bool, outcome: Outcome): void {
  if (outcome === Outcome.NoRoute) {
    tracePacket(TraceEvent.PacketUnroutable, packet);
    tracePacket(TraceEvent.PacketPassedOn, packet);
  } else if (outcome !== Outcome.Deferred) {
    tracePacket(packetEventOf(outcome), packet);
  }
  if (own) sendOwnPacket();
}

// A network packet, as a view on bytes:  origin (2) | number at the origin (4) | reading

import { TraceEvent } from "../abi/interface";
import { CollectBytes } from "../abi/settings";
import * as hal from "../hal";
import { readU16, readU32, writeU16, writeU32 } from "../os/bytes";

/** Fills in a new packet from the sample log, and reports it. */
export function createPacket(packet: usize, length: i32, origin: u32, packetNumber: u32): void {
  writeU16(packet, origin);
  writeU32(packet + 2, packetNumber);
  if (length >= CollectBytes.PacketHeader + 4) {
    writeU32(packet + usize(CollectBytes.PacketHeader), hal.sensorRead(packetNumber));
  }
  tracePacket(TraceEvent.PacketCreated, packet);
}

export function originOf(packet: usize): u32 {
  return readU16(packet);
}

export function numberOf(packet: usize): u32 {
  return readU32(packet + 2);
}

export function tracePacket(event: TraceEvent, packet: usize): void {
  hal.trace(event, originOf(packet), numberOf(packet));
}

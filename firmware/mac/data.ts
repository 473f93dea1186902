// Packets on their way between the buffer, the air and the app. Time stamps ride along where they fit.

import { Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import { Dispatch } from "../frame/dispatch";
import * as hal from "../hal";
import { copyBytes } from "../os/bytes";
import { ANY_SLOT } from "../schedule/slots";
import * as sync from "../sync/selected";
import { STAMP_BYTES } from "../sync/selected";
import * as buffer from "./buffer";
import * as csma from "./csma";
import { isDuplicate } from "./duplicates";
import { Outcome } from "./types";

export const frameBytes: i32 = frame.HEADER_BYTES + i32(hal.config(Setting.PayloadBytes));

let onPacket: (packet: usize) => void = (): void => {};
let onOutcome: (packet: usize, own: bool, outcome: Outcome) => void = (): void => {};

export function start(
  packetHandler: (packet: usize) => void,
  outcomeHandler: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  onPacket = packetHandler;
  onOutcome = outcomeHandler;
  buffer.start();
}

/** Into `csma.outgoing`. Every try of one record has one sequence number. */
export function writeFrame(record: buffer.Record, to: u32): void {
  if ((record.marks & buffer.Mark.Numbered) === 0) {
    record.marks |= u8(buffer.Mark.Numbered);
    record.sequenceNumber = u8(csma.nextSequenceNumber());
  }
  frame.writeHeader(csma.outgoing, record.sequenceNumber, csma.ownAddress, to);
  copyBytes(frame.bodyOf(csma.outgoing), record.packet, buffer.packetBytes);
}

/** Just before each try. Returns the `stampOffset` for `radioSend`. */
export function stampFrame(): i32 {
  const offset = frame.BODY_OFFSET + buffer.packetBytes;
  const hasStamp = buffer.stampsRideOnData && sync.write(csma.outgoing + usize(offset), STAMP_BYTES, ANY_SLOT) > 0;
  // What an earlier frame left there must not go out again.
  for (let at = offset; !hasStamp && at < frameBytes; at++) store<u8>(csma.outgoing + usize(at), 0);
  frame.setDispatch(csma.outgoing, hasStamp ? Dispatch.StampedPacket : Dispatch.Packet);
  return hasStamp ? offset : 0;
}

export function isPacketFrame(length: i32): bool {
  const dispatch = frame.dispatchOf(csma.incoming);
  return length === frameBytes && (dispatch === Dispatch.Packet || dispatch === Dispatch.StampedPacket);
}

/** Of a packet frame. True if the clock may have changed. */
export function receiveStamp(): bool {
  if (!buffer.stampsRideOnData || frame.dispatchOf(csma.incoming) !== Dispatch.StampedPacket) return false;
  return sync.receive(csma.incoming + usize(frameBytes - STAMP_BYTES), STAMP_BYTES, frame.sourceOf(csma.incoming), 0);
}

export function receivePacket(): void {
  const packet = frame.bodyOf(csma.incoming);
  if (!isDuplicate(csma.incoming, packet, buffer.packetBytes)) onPacket(packet);
}

/** For a record that is in no list any more. */
export function finish(address: usize, outcome: Outcome): void {
  buffer.release(address);
  onOutcome(buffer.recordAt(address).packet, address === buffer.ownRecord, outcome);
}

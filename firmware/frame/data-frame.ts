// An IEEE 802.15.4 data frame with short addresses and one PAN, as a view on bytes:
//   control (2) | sequence (1) | PAN (2) | destination (2) | source (2) | payload
// The radio appends and strips the checksum.

import { Interface } from "../abi/interface";
import { readU16, writeU16 } from "../os/bytes";

export const HEADER_BYTES: i32 = 9;
export const BROADCAST: u32 = Interface.BroadcastAddress;

/** Where a payload goes on after its first byte, a `Dispatch`. */
export const BODY_OFFSET: i32 = HEADER_BYTES + 1;

// Data, PAN id compression, 16-bit destination and source.
const DATA_CONTROL: u32 = 0x8841;
const ACK_REQUEST: u32 = 0x0020;

/** Unicasts ask for an ack. */
export function writeHeader(frame: usize, sequenceNumber: u32, from: u32, to: u32): void {
  writeU16(frame, to === BROADCAST ? DATA_CONTROL : DATA_CONTROL | ACK_REQUEST);
  store<u8>(frame, sequenceNumber, 2);
  writeU16(frame + 3, Interface.PanId);
  writeU16(frame + 5, to);
  writeU16(frame + 7, from);
}

/** Check this once; the readers below rely on it. */
export function isDataFrame(frame: usize, length: i32): bool {
  return length > HEADER_BYTES && (readU16(frame) & ~ACK_REQUEST) === DATA_CONTROL;
}

export function sequenceOf(frame: usize): u32 {
  return load<u8>(frame, 2);
}

export function destinationOf(frame: usize): u32 {
  return readU16(frame + 5);
}

export function sourceOf(frame: usize): u32 {
  return readU16(frame + 7);
}

export function payloadOf(frame: usize): usize {
  return frame + usize(HEADER_BYTES);
}

export function bodyOf(frame: usize): usize {
  return frame + usize(BODY_OFFSET);
}

export function dispatchOf(frame: usize): u32 {
  return load<u8>(frame, HEADER_BYTES);
}

export function setDispatch(frame: usize, dispatch: u32): void {
  store<u8>(frame, dispatch, HEADER_BYTES);
}

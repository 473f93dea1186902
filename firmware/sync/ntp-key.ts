// NTP's authentication. The radio completes the stamp after the tag is made, so the tag covers the time of
// writing, and the stamp must follow that closely. A keyed message ends in:
//
//   the stamp's first field at the time of writing (4) | sender (2) | tag (8)

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { readU16, readU32, writeU16, writeU32 } from "../os/bytes";
import { sipHash } from "./siphash";

const keyTable: i32 = REPEATS_BROADCASTS > 0 ? 0 : hal.config(Setting.NtpKeyTable);
export const trailerBytes: i32 = keyTable === 0 ? 0 : 14;
// Several times any radio's turnaround.
const longestLagTicks: u32 = hal.config(Setting.TickHz) / 1000;

function keyHalf(index: i32): u64 {
  return (u64(hal.config(keyTable + index + 1)) << 32) | u64(hal.config(keyTable + index));
}

function tagOf(message: usize, trailer: usize): u64 {
  return sipHash(keyHalf(0), keyHalf(2), message + 4, i32(trailer - message) + 2);
}

export function sign(message: usize, length: i32): void {
  if (keyTable === 0) return;
  const trailer = message + usize(length);
  writeU32(trailer, readU32(message) + hal.clockTicks());
  writeU16(trailer + 4, hal.config(Setting.Address));
  const tag = tagOf(message, trailer);
  writeU32(trailer + 6, u32(tag));
  writeU32(trailer + 10, u32(tag >> 32));
}

/** `length` takes in the trailer. */
export function isGenuine(message: usize, length: i32, from: u32): bool {
  if (keyTable === 0) return true;
  const trailer = message + usize(length - trailerBytes);
  const tag = (u64(readU32(trailer + 10)) << 32) | u64(readU32(trailer + 6));
  return (
    tag === tagOf(message, trailer) &&
    readU16(trailer + 4) === from &&
    readU32(message) - readU32(trailer) <= longestLagTicks
  );
}

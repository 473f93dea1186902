// A time, as the radio completes it on the way to the air:  low 32 bits (4) | time >> 31 (2)

import { readU16, readU32, writeU16, writeU32 } from "../os/bytes";
import { LocalTicks, toCounter } from "../os/clock";
import { NetworkTicks } from "./network-clock";

export const TIME_BYTES: i32 = 6;

/** Returns what the first field holds beyond the counter, which the radio adds at the frame's start. */
export function writeTime(stamp: usize, local: LocalTicks, time: NetworkTicks): u32 {
  const lead = u32(time) - toCounter(local);
  writeU32(stamp, lead);
  writeU16(stamp + 4, u32(time >> 31));
  return lead;
}

export function timeOf(stamp: usize): NetworkTicks {
  // The fields overlap by a bit, so a carry out of the low one on the way to the air is not lost.
  const coarse = i64(readU16(stamp + 4)) << 31;
  return coarse + i64(readU32(stamp) - u32(coarse));
}

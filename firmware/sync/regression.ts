// A least-squares line through the last 8 (local, network) pairs, in integers.

import { LocalTicks } from "../os/clock";
import { clamp, MAX_SKEW_Q32, NetworkTicks } from "./network-clock";

const CAPACITY: i32 = 8;
// Distances from the mean are scaled below this, so that their sums of products fit 64 bits.
const MAX_SCALED_DISTANCE: i64 = 1 << 20;
const MAX_OFFSET_DISTANCE: i64 = 1 << 36;

const locals: usize = memory.data(CAPACITY * 8, 8);
const offsets: usize = memory.data(CAPACITY * 8, 8);
let count: i32 = 0;
let oldest: i32 = 0;

/** The line: a point on it, and how much faster than the crystal it runs. */
export let meanLocal: LocalTicks = 0;
export let meanNetwork: NetworkTicks = 0;
export let skewQ32: i64 = 0;

export function entryCount(): i32 {
  return count;
}

export function clear(): void {
  count = 0;
  oldest = 0;
}

/** Adds a pair, dropping the oldest of a full table, and fits the line again. One pair leaves its slope as it was. */
export function add(local: LocalTicks, network: NetworkTicks): void {
  store<i64>(locals + (oldest << 3), local);
  store<i64>(offsets + (oldest << 3), network - local);
  oldest = (oldest + 1) % CAPACITY;
  count = min(count + 1, CAPACITY);

  meanLocal = meanOf(locals);
  const meanOffset = meanOf(offsets);
  meanNetwork = meanLocal + meanOffset;
  if (count > 1) skewQ32 = slopeQ32(meanOffset);
}

function entry(column: usize, index: i32): i64 {
  return load<i64>(column + (index << 3));
}

function meanOf(column: usize): i64 {
  let sum: i64 = 0;
  for (let index = 0; index < count; index++) sum += entry(column, index);
  // Halves go away from zero, so that offsets of either sign add no bias to a network.
  const half = i64(count >> 1);
  return (sum < 0 ? sum - half : sum + half) / i64(count);
}

function slopeQ32(meanOffset: i64): i64 {
  let shift: i64 = 0;
  for (let index = 0; index < count; index++) {
    while (abs(entry(locals, index) - meanLocal) >> shift >= MAX_SCALED_DISTANCE) shift++;
  }
  let squares: i64 = 0;
  let products: i64 = 0;
  for (let index = 0; index < count; index++) {
    const distance = (entry(locals, index) - meanLocal) >> shift;
    squares += distance * distance;
    products += distance * clamp(entry(offsets, index) - meanOffset, MAX_OFFSET_DISTANCE);
  }
  if (squares === 0) return 0;

  // Long division, 16 bits at a time.
  let quotient = clamp(products / squares, 1 << 30);
  let remainder = products % squares;
  for (let digit = 0; digit < 2; digit++) {
    remainder <<= 16;
    quotient = (quotient << 16) + remainder / squares;
    remainder %= squares;
  }
  return clamp(quotient >> shift, MAX_SKEW_Q32);
}

import * as hal from "../hal";

let counter: u32 = hal.entropy();
// A step of its own keeps two motes from ever walking the same sequence.
const step: u32 = hal.entropy() | 1;

/** Uniform in 0 to `bound` - 1: a counter through an integer hash, scaled without a division. */
export function randomBelow(bound: u32): u32 {
  counter += step;
  let bits = counter;
  bits = (bits ^ (bits >> 16)) * 0x7feb352d;
  bits = (bits ^ (bits >> 15)) * 0x846ca68b;
  return u32((u64(bits ^ (bits >> 16)) * u64(bound)) >> 32);
}

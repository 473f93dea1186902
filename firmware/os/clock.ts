// Local time: ticks since boot, extended to 64 bits. The timers look at it often enough to see every wrap.

import * as hal from "../hal";

export type LocalTicks = i64;

export const NEVER: i64 = i64.MAX_VALUE;

const counterAtBoot: u32 = hal.clockTicks();
let latest: LocalTicks = 0;

export function toCounter(time: LocalTicks): u32 {
  return counterAtBoot + u32(time);
}

export function now(): LocalTicks {
  latest += i64(hal.clockTicks() - toCounter(latest));
  return latest;
}

/** For a counter value within 2^31 ticks of the present. */
export function fromCounter(counter: u32): LocalTicks {
  const present = now();
  return present + i64(i32(counter - toCounter(present)));
}

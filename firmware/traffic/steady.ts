// Readings at a steady rate. Each lies in the log from its time until the MAC has room for it.

import { gapBefore } from "../abi/readings";
import { Setting } from "../abi/settings";
import * as hal from "../hal";
import * as grid from "../mac/slot-grid";
import { doNothing } from "../os/callback";
import { now } from "../os/clock";
import { createTimer, startTimer } from "../os/timer";

// A mote that boots late has many readings to count past, and must not hold up its radio meanwhile.
const SKIPS_AT_A_TIME: i32 = 256;

const timer = createTimer();
let onDue: () => void = doNothing;
let nextNumber: i32 = 0;
let gapsBefore: i64 = 0;
let logBeginsAt: grid.GridTicks = 0;

export function start(dueHandler: () => void): void {
  onDue = dueHandler;
  // The second after a reboot is left out too, or a small error in the time could repeat a reading.
  logBeginsAt = grid.now() - now() + i64(hal.config(Setting.HasRebooted) * hal.config(Setting.TickHz));
}

export function take(_skipsOldRounds: bool): i32 {
  const intervalTicks = (i64(hal.config(Setting.IntervalTicksHigh)) << 32) | i64(hal.config(Setting.IntervalTicksLow));
  for (let skips = 0; nextNumber < i32(hal.config(Setting.ReadingCount)); skips++) {
    const gaps = gapsBefore + gapBefore(hal.config(Setting.ReadingSeed), nextNumber, hal.config(Setting.IsPoisson) > 0);
    const dueAt = (gaps * intervalTicks) >> 16;
    if (dueAt > grid.now() || skips === SKIPS_AT_A_TIME) {
      startTimer(timer, grid.toLocal(dueAt), onDue);
      break;
    }
    gapsBefore = gaps;
    nextNumber++;
    if (dueAt >= logBeginsAt) return nextNumber - 1;
  }
  return -1;
}

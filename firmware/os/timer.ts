// One-shot timers that share the platform's one alarm.

import { Table, TraceEvent } from "../abi/interface";
import * as hal from "../hal";
import { LocalTicks, NEVER, now, toCounter } from "./clock";

export type Timer = usize;

const MAX_TIMERS: i32 = 9;
const TIMER_BYTES: usize = 16;
const HANDLER_OFFSET: usize = 8;
// Even an idle mote wakes this often, or it would miss a wrap of the counter.
const LONGEST_SLEEP_TICKS: i64 = 1 << 30;
const DISPATCHING: i64 = -1;

const firstTimer: usize = memory.data(MAX_TIMERS * i32(TIMER_BYTES), 8);
let timersEnd: usize = firstTimer;
let alarmAt: LocalTicks = NEVER;

export function createTimer(): Timer {
  const timer = timersEnd;
  if (timer === firstTimer + usize(MAX_TIMERS) * TIMER_BYTES) {
    hal.trace(TraceEvent.TableFull, Table.Timers, MAX_TIMERS + 1);
    unreachable();
  }
  timersEnd += TIMER_BYTES;
  stopTimer(timer);
  if (alarmAt === NEVER) setAlarm(now() + LONGEST_SLEEP_TICKS);
  return timer;
}

/** Replaces the timer's earlier time, if it had one. */
export function startTimer(timer: Timer, at: LocalTicks, handler: () => void): void {
  store<i64>(timer, at);
  store<u32>(timer, handler.index, HANDLER_OFFSET);
  if (at < alarmAt) setAlarm(max(at, now()));
}

export function stopTimer(timer: Timer): void {
  store<i64>(timer, NEVER);
}

export function onAlarm(): void {
  const present = now();
  alarmAt = DISPATCHING;
  for (let timer = firstTimer; timer < timersEnd; timer += TIMER_BYTES) {
    if (load<i64>(timer) > present) continue;
    stopTimer(timer);
    call_indirect<void>(load<u32>(timer, HANDLER_OFFSET));
  }
  let earliest = present + LONGEST_SLEEP_TICKS;
  for (let timer = firstTimer; timer < timersEnd; timer += TIMER_BYTES) earliest = min(earliest, load<i64>(timer));
  setAlarm(max(earliest, present));
}

function setAlarm(at: LocalTicks): void {
  alarmAt = at;
  hal.alarmSet(toCounter(at));
}

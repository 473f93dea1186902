// The state that the gateway floods to every mote. A session is a time in which all are awake: they report, the
// gateway plans, and they fetch their lists. The first begins at boot; a later one is called ahead of time.
//
//   number << 2 | stage (2) | when the stage's wait ends, in network seconds (4) | the first round's start (4) |
//   the time over which motes spread their requests, in quarter seconds (2)

import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { readU16, readU32, writeU16, writeU32 } from "../../os/bytes";
import { randomBelow } from "../../os/random";
import * as networkClock from "../../sync/network-clock";

export const STATE_BYTES: i32 = 12;
/** A mote waits up to so many spreads between two requests. */
export const MOST_SPREADS: i32 = 8;

export enum Stage {
  /** From `edgeS` on, motes report. */
  Called,
  /** They fetch their lists. */
  Planned,
  /** They go back to the duty cycle at `edgeS`. */
  Closing,
}

export const tickHz: i64 = hal.config(Setting.TickHz);
/** 0 until the mote has heard of any. */
let order: u32 = 0;
export let edgeS: u32 = 0;
/** 0 until it is announced. */
export let startS: u32 = hal.config(Setting.StartS);
let spreadQuarters: u32 = 0;

export function isKnown(): bool {
  return order !== 0;
}

export function number(): u32 {
  return order >> 2;
}

export function stage(): Stage {
  return order & 3;
}

export function spreadTicks(): i64 {
  return (i64(spreadQuarters) * tickHz) >> 2;
}

export function isPastEdge(): bool {
  return edgeS === 0 || (networkClock.isSynchronised() && networkClock.now() >= i64(edgeS) * tickHz);
}

/** A mote without the time takes a session that is closing for closed: it may have been so for hours. */
export function isOpen(): bool {
  if (stage() === Stage.Closing) return networkClock.isSynchronised() && !isPastEdge();
  return isKnown() && (stage() === Stage.Planned || isPastEdge());
}

/** For the gateway. Numbers wrap, and skip 0. */
export function announce(newStage: Stage, newEdgeS: u32, newSpreadQuarters: u32): void {
  const newNumber = newStage === Stage.Called ? max<u32>((number() + 1) & 0x3fff, 1) : number();
  order = (newNumber << 2) | newStage;
  edgeS = newEdgeS;
  spreadQuarters = newSpreadQuarters;
  if (newStage === Stage.Closing && startS === 0) startS = newEdgeS;
}

/** For a gateway that has rebooted and heard nobody. The motes must not take its session for one that they have had. */
export function skipNumbers(): void {
  order = (1024 + randomBelow(4096)) << 2;
}

export function write(state: usize): void {
  writeU16(state, order);
  writeU32(state + 2, edgeS);
  writeU32(state + 6, startS);
  writeU16(state + 10, spreadQuarters);
}

/** True if it was news. */
export function hear(state: usize): bool {
  const theirs = readU16(state);
  if (theirs === 0 || (isKnown() && i16(theirs - order) <= 0)) return false;
  order = theirs;
  edgeS = readU32(state + 2);
  if (startS === 0) startS = readU32(state + 6);
  spreadQuarters = readU16(state + 10);
  return true;
}

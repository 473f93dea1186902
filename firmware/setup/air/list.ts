// The mote's list, in whatever memory the buffer has left. Of a longer one it keeps the start.

import { Table, TraceEvent } from "../../abi/interface";
import * as hal from "../../hal";
import { reserve } from "../../os/arena";

let words: usize = 0;
let capacity: i32 = 0;
/** Of a list that is whole; 0 otherwise. */
export let length: i32 = 0;
/** The session that it is from, or 0. */
export let version: i32 = 0;
export let received: i32 = 0;
export let changes: u32 = 0;

export function start(capacityWords: i32): void {
  capacity = capacityWords;
  words = reserve(u64(capacity) << 2);
}

export function word(index: i32): u32 {
  return index < length ? load<u32>(words + (usize(index) << 2)) : 0;
}

export function clear(): void {
  length = 0;
  version = 0;
  received = 0;
  changes++;
}

export function append(value: u32): void {
  if (received < capacity) store<u32>(words + (usize(received++) << 2), value);
}

/** Takes the list into use if it has all of it that fits. */
export function complete(totalWords: i32, session: i32): bool {
  if (received < min(totalWords, capacity)) return false;
  if (totalWords > capacity) hal.trace(TraceEvent.TableCrowded, Table.Plan, capacity);
  length = received;
  version = session;
  changes++;
  return true;
}

// Messages between a mote and the gateway during a session. They go up by the parents, and the answer retraces
// the way, which each relay remembers for its latest senders. A full queue drops; the mote then asks again.
//
//   kind (1) | the mote's address (2) | the session's number, low byte (1) | content

import { Interface } from "../../abi/interface";
import { BODY_OFFSET } from "../../frame/data-frame";
import { copyBytes, readU16, writeU16 } from "../../os/bytes";
import { NOBODY } from "../types";
import * as session from "./session";

export enum Kind {
  /** Up:  wake slot (2) | parent (2) | the link's chance (1) | is crowded (1) | neighbours: address (2), chance in (1) */
  Report,
  /** Up:  the path, from its source (2 each) */
  Walk,
  /** Up:  the first word wanted (2) */
  Fetch,
  /** Down:  whether the gateway has all that it needs (1) */
  Receipt,
  /** Down:  the first word's index (2) | the list's length (2) | is a member (2) | words */
  Chunk,
  /** To a neighbour at random:  may end early (2) | the path so far */
  Probe,
}

export const CONTENT: i32 = 4;
export const MAX_MESSAGE_BYTES: i32 = Interface.MaxFrameBytes - BODY_OFFSET;
const QUEUED: i32 = 4;
const ENTRY_BYTES: i32 = 120;
const WAYS_BACK: i32 = 32;

/** Each entry is:  destination (2) | length (2) | message */
const queue: usize = memory.data(QUEUED * ENTRY_BYTES, 4);
let first: i32 = 0;
let queued: i32 = 0;
/** Each is:  the neighbour that it came from << 16 | the mote's address + 1 */
const waysBack: usize = memory.data(WAYS_BACK * 4, 4);
let oldestWay: i32 = 0;

/** Where a message is put together. */
export const draft: usize = memory.data(ENTRY_BYTES, 4);
export let destination: u32 = NOBODY;

export function kindOf(message: usize): Kind {
  return load<u8>(message);
}

export function moteOf(message: usize): u32 {
  return readU16(message + 1);
}

export function contentOf(message: usize): usize {
  return message + usize(CONTENT);
}

export function isCurrent(message: usize, length: i32): bool {
  return length >= CONTENT && load<u8>(message, 3) === (session.number() & 0xff);
}

/** Returns where the content goes. */
export function beginDraft(kind: Kind, mote: u32): usize {
  store<u8>(draft, kind);
  writeU16(draft + 1, mote);
  store<u8>(draft, session.number(), 3);
  return contentOf(draft);
}

export function send(message: usize, length: i32, to: u32): void {
  if (queued === QUEUED || to === NOBODY) return;
  const entry = queue + usize(((first + queued++) % QUEUED) * ENTRY_BYTES);
  store<u16>(entry, to);
  store<u16>(entry, length, 2);
  copyBytes(entry + 4, message, length);
}

/** Copies out the next message, sets `destination`, and returns its length; 0 if there is none. */
export function take(message: usize): i32 {
  if (queued === 0) return 0;
  const entry = queue + usize(first * ENTRY_BYTES);
  first = (first + 1) % QUEUED;
  queued--;
  destination = load<u16>(entry);
  copyBytes(message, entry + 4, load<u16>(entry, 2));
  return load<u16>(entry, 2);
}

function wayOf(mote: u32): usize {
  for (let way = waysBack; way < waysBack + usize(WAYS_BACK * 4); way += 4) if (load<u16>(way) === mote + 1) return way;
  return 0;
}

export function rememberWay(mote: u32, from: u32): void {
  let way = wayOf(mote);
  if (way === 0) {
    way = waysBack + usize(oldestWay << 2);
    oldestWay = (oldestWay + 1) % WAYS_BACK;
  }
  store<u32>(way, (from << 16) | (mote + 1));
}

export function wayBackTo(mote: u32): u32 {
  const way = wayOf(mote);
  return way === 0 ? NOBODY : load<u16>(way, 2);
}

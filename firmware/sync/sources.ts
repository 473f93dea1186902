// The neighbours that a mote asks for the time. Its stratum is one more than that of the best that answers.

export const MAX_SOURCES: i32 = 3;
export const NO_STRATUM: u32 = 255;
const POLLS_TO_GIVE_UP: u32 = 4;

@unmanaged
export class Source {
  address: u16 = 0;
  wakeSlot: u16 = 0;
  stratum: u8 = 0;
  /** A bit for each of the last 8 beats, the latest lowest: whether it answered. */
  reach: u8 = 0;
  /** Beats since it was taken on or last answered. */
  silence: u8 = 0;
  isDue: bool = false;
  /** Samples that it has given, for a protocol that keeps them. */
  sampleCount: u32 = 0;
}

const table: usize = memory.data(MAX_SOURCES * offsetof<Source>(), 4);
export let count: i32 = 0;
/** Stays as it was while no source answers, so that a mote does not turn to its own clients. */
export let stratum: u32 = NO_STRATUM;
// One that does not answer may be unable to hear this mote, so the others get a chance first.
let shunned: u32 = u32.MAX_VALUE;

export function at(index: i32): Source {
  return changetype<Source>(table + usize(index) * offsetof<Source>());
}

export function indexOf(address: u32): i32 {
  for (let index = 0; index < count; index++) if (at(index).address === address) return index;
  return -1;
}

export function isLive(source: Source): bool {
  return source.silence <= POLLS_TO_GIVE_UP;
}

export function forgetAll(newStratum: u32): void {
  count = 0;
  shunned = u32.MAX_VALUE;
  stratum = newStratum;
}

export function follow(source: Source): void {
  stratum = min<u32>(source.stratum + 1, NO_STRATUM);
}

export function beat(): void {
  shunned = u32.MAX_VALUE;
  for (let index = 0; index < count; index++) {
    const source = at(index);
    source.reach <<= 1;
    source.silence = u8(min<u32>(source.silence + 1, 255));
    source.isDue = isLive(source);
    if (source.silence === POLLS_TO_GIVE_UP + 1) shunned = source.address;
  }
}

/**
 * Notes a neighbour that has the time, and takes it on if there is a place. `hasNews` proves that it has a way to
 * the root other than through this mote. Returns its index, or -1.
 */
export function consider(
  address: u32,
  wakeSlot: u32,
  theirs: u32,
  hasNews: bool,
  capacity: i32,
  takesPeers: bool,
): i32 {
  let index = indexOf(address);
  if (index < 0 || !isLive(at(index))) {
    let hasLive: bool = false;
    let worst = 0;
    for (let other = 0; other < count; other++) {
      hasLive = hasLive || isLive(at(other));
      if (badnessOf(other) > badnessOf(worst)) worst = other;
    }
    if (address === shunned || !(theirs < stratum + u32(takesPeers) || (hasNews && !hasLive))) return -1;
    if (index < 0) {
      if (count === capacity && badnessOf(worst) <= theirs) return -1;
      index = count < capacity ? count++ : worst;
    }
    const source = at(index);
    source.address = u16(address);
    source.wakeSlot = u16(wakeSlot);
    source.reach = 0;
    source.silence = 0;
    source.isDue = true;
    source.sampleCount = 0;
  }
  at(index).stratum = u8(theirs);
  return index;
}

function badnessOf(index: i32): u32 {
  return isLive(at(index)) ? at(index).stratum : NO_STRATUM + 1;
}

// DSF's choice: which of some neighbours, taken in the order in which they wake, a packet should try.
//
// Putting a neighbour in front of a sequence gives   delivery' = p × its delivery + (1 - p) × delivery,
// and the same for the delay weighted by delivery. So of two sequences, one that delivers no less with no more
// weighted delay stays at least as good, and only the others are kept.

import { reserve } from "../os/arena";
import { Words } from "./words";

export const MAX_CANDIDATES: i32 = 12;
/** Chances are in 2^-20, and delays in 16ths of a slot. */
export const SURE: i64 = 1 << 20;

@unmanaged
class Option {
  delivery: i64 = 0;
  weightedDelay: i64 = 0;
  /** A bit for each candidate in it. */
  members: i64 = 0;
}

function optionAt(front: usize, index: i32): Option {
  return changetype<Option>(front + usize(index) * offsetof<Option>());
}

@unmanaged
export class Sequence {
  count: i32 = 0;
  /** By candidate: the chance that it takes the packet, that the packet then arrives, and when. */
  takes!: Words;
  delivers!: Words;
  delay!: Words;
  /** The answer of `choose`. */
  members: i32 = 0;
  delivery: i32 = 0;
  meanDelay: i32 = 0;
  private front: usize = 0;
  private nextFront: usize = 0;

  static create(): Sequence {
    const sequence = changetype<Sequence>(reserve(offsetof<Sequence>()));
    sequence.takes = Words.zeroed(MAX_CANDIDATES);
    sequence.delivers = Words.zeroed(MAX_CANDIDATES);
    sequence.delay = Words.zeroed(MAX_CANDIDATES);
    sequence.front = reserve(offsetof<Option>() << MAX_CANDIDATES);
    sequence.nextFront = reserve(offsetof<Option>() << MAX_CANDIDATES);
    return sequence;
  }

  add(takes: i32, delivers: i32, delay: i32): void {
    this.takes[this.count] = takes;
    this.delivers[this.count] = delivers;
    this.delay[this.count++] = delay;
  }

  /** The least mean delay among those that deliver `floor`; if none does, the best delivery. */
  choose(floor: i64): void {
    const empty = optionAt(this.front, 0);
    empty.delivery = 0;
    empty.weightedDelay = 0;
    empty.members = 0;
    let size = 1;
    for (let candidate = this.count - 1; candidate >= 0; candidate--) size = this.extend(size, candidate);
    let best = optionAt(this.front, 0);
    for (let index = 1; index < size && optionAt(this.front, index).delivery >= max<i64>(floor, 1); index++) {
      const option = optionAt(this.front, index);
      if ((option.weightedDelay << 8) / option.delivery < (best.weightedDelay << 8) / best.delivery) best = option;
    }
    this.members = i32(best.members);
    this.delivery = i32(best.delivery);
    this.meanDelay = i32(best.weightedDelay / max<i64>(best.delivery, 1));
  }

  /** Merges the front, by falling delivery, with itself behind the candidate. Returns the new size. */
  private extend(size: i32, candidate: i32): i32 {
    const misses = SURE - i64(this.takes[candidate]);
    const delivered = (i64(this.takes[candidate]) * i64(this.delivers[candidate])) >> 20;
    let kept = 0;
    for (let without = 0, behind = 0; without < size || behind < size; ) {
      const extended = optionAt(this.front, min(behind, size - 1));
      let delivery = delivered + ((misses * extended.delivery) >> 20);
      let weightedDelay = delivered * i64(this.delay[candidate]) + ((misses * extended.weightedDelay) >> 20);
      let members = extended.members | (i64(1) << candidate);
      if (behind < size && (without === size || delivery > optionAt(this.front, without).delivery)) {
        behind++;
      } else {
        const plain = optionAt(this.front, without++);
        delivery = plain.delivery;
        weightedDelay = plain.weightedDelay;
        members = plain.members;
      }
      if (kept > 0 && weightedDelay >= optionAt(this.nextFront, kept - 1).weightedDelay) continue;
      if (kept > 0 && delivery === optionAt(this.nextFront, kept - 1).delivery) kept--;
      const option = optionAt(this.nextFront, kept++);
      option.delivery = delivery;
      option.weightedDelay = weightedDelay;
      option.members = members;
    }
    const front = this.front;
    this.front = this.nextFront;
    this.nextFront = front;
    return kept;
  }
}

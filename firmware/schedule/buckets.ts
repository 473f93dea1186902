import { reserve } from "../os/arena";
import { Words } from "./words";

export const NO_ITEM: i32 = -1;

/** Sorts items into buckets, each in at most one, with constant-time moves. Links are stored plus one. */
@unmanaged
export class Buckets {
  private firsts!: Words;
  private nexts!: Words;
  private previouses!: Words;

  static empty(bucketCount: i64, itemCount: i64): Buckets {
    const buckets = changetype<Buckets>(reserve(offsetof<Buckets>()));
    buckets.firsts = Words.zeroed(bucketCount);
    buckets.nexts = Words.zeroed(itemCount);
    buckets.previouses = Words.zeroed(itemCount);
    return buckets;
  }

  first(bucket: i32): i32 {
    return this.firsts[bucket] - 1;
  }

  after(item: i32): i32 {
    return this.nexts[item] - 1;
  }

  /** At the front. */
  add(bucket: i32, item: i32): void {
    const next = this.firsts[bucket];
    this.nexts[item] = next;
    this.previouses[item] = 0;
    if (next !== 0) this.previouses[next - 1] = item + 1;
    this.firsts[bucket] = item + 1;
  }

  remove(bucket: i32, item: i32): void {
    const next = this.nexts[item];
    const previous = this.previouses[item];
    if (previous !== 0) this.nexts[previous - 1] = next;
    else this.firsts[bucket] = next;
    if (next !== 0) this.previouses[next - 1] = previous;
  }
}

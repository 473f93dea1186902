import { reserve } from "../os/arena";

/** A binary min-heap of (key, item) pairs, both non-negative. Equal keys leave in the order of their items. */
@unmanaged
export class Heap {
  size: i32 = 0;
  private pairs: usize = 0;

  static withCapacity(capacity: i32): Heap {
    const heap = changetype<Heap>(reserve(offsetof<Heap>()));
    heap.pairs = reserve(u64(capacity) << 3);
    return heap;
  }

  push(key: i32, item: i32): void {
    const pair = (i64(key) << 32) | i64(item);
    let hole = this.size++;
    for (; hole > 0 && this.pairAt((hole - 1) >> 1) > pair; hole = (hole - 1) >> 1) {
      this.put(hole, this.pairAt((hole - 1) >> 1));
    }
    this.put(hole, pair);
  }

  /** Removes the least pair and returns its item. */
  pop(): i32 {
    const item = i32(this.pairAt(0));
    const size = --this.size;
    const pair = this.pairAt(size);
    let hole = 0;
    for (let child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && this.pairAt(child + 1) < this.pairAt(child)) child++;
      if (pair <= this.pairAt(child)) break;
      this.put(hole, this.pairAt(child));
      hole = child;
    }
    this.put(hole, pair);
    return item;
  }

  private pairAt(index: i32): i64 {
    return load<i64>(this.pairs + (usize(index) << 3));
  }

  private put(index: i32, pair: i64): void {
    store<i64>(this.pairs + (usize(index) << 3), pair);
  }
}

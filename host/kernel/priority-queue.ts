const ABSENT = -1;

/**
 * A binary min-heap of small integer items, each present at most once and movable in place.
 * Equal keys leave in the order in which they were set.
 */
export class PriorityQueue {
  private keys: Float64Array = new Float64Array(0);
  private items: Int32Array = new Int32Array(0);
  private positionOf: Int32Array = new Int32Array(0);
  private arrivalOf: Float64Array = new Float64Array(0);
  private size = 0;
  private arrivals = 0;
  // `pop` leaves the root empty: what is set next is usually due soon, and belongs near the top.
  private rootIsEmpty = false;

  constructor(itemCount: number) {
    this.reserve(itemCount);
  }

  /** Makes room for items below `itemCount`. */
  reserve(itemCount: number): void {
    if (itemCount <= this.keys.length) return;
    const capacity = Math.max(itemCount, 2 * this.keys.length);
    this.keys = filledFrom(this.keys, new Float64Array(capacity));
    this.items = filledFrom(this.items, new Int32Array(capacity));
    this.positionOf = filledFrom(this.positionOf, new Int32Array(capacity).fill(ABSENT));
    this.arrivalOf = filledFrom(this.arrivalOf, new Float64Array(capacity));
  }

  set(item: number, key: number): void {
    if (this.positionOf[item] !== ABSENT) this.remove(item);
    this.arrivalOf[item] = this.arrivals++;
    const hole = this.rootIsEmpty ? 0 : this.size++;
    this.keys[hole] = key;
    this.items[hole] = item;
    if (this.rootIsEmpty) this.siftDown(0, 0);
    else this.siftUp(hole);
    this.rootIsEmpty = false;
  }

  remove(item: number): void {
    if (this.positionOf[item] === ABSENT) return;
    this.fillRoot();
    const hole = this.positionOf[item];
    this.positionOf[item] = ABSENT;
    if (hole !== --this.size) this.siftUp(this.siftDown(hole, this.size));
  }

  /** Infinity when the queue is empty. */
  leastKey(): number {
    this.fillRoot();
    return this.size === 0 ? Number.POSITIVE_INFINITY : this.keys[0];
  }

  /** Only after `leastKey` gave a finite key. */
  pop(): number {
    const item = this.items[0];
    this.positionOf[item] = ABSENT;
    this.rootIsEmpty = true;
    return item;
  }

  private fillRoot(): void {
    if (!this.rootIsEmpty) return;
    this.rootIsEmpty = false;
    if (--this.size > 0) this.siftDown(0, this.size);
  }

  private siftUp(from: number): void {
    const { keys, items, positionOf, arrivalOf } = this;
    const key = keys[from];
    const item = items[from];
    let hole = from;
    while (hole > 0) {
      const parent = (hole - 1) >> 1;
      if (keys[parent] < key || (keys[parent] === key && arrivalOf[items[parent]] < arrivalOf[item])) break;
      keys[hole] = keys[parent];
      items[hole] = items[parent];
      positionOf[items[hole]] = hole;
      hole = parent;
    }
    keys[hole] = key;
    items[hole] = item;
    positionOf[item] = hole;
  }

  /** Sinks the entry at `source` from position `top`, and returns where it came to rest. */
  private siftDown(top: number, source: number): number {
    const { keys, items, positionOf, arrivalOf, size } = this;
    const key = keys[source];
    const item = items[source];
    let hole = top;
    for (let child = 2 * hole + 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size) {
        const left = keys[child];
        const right = keys[child + 1];
        if (right < left || (right === left && arrivalOf[items[child + 1]] < arrivalOf[items[child]])) child++;
      }
      if (key < keys[child] || (key === keys[child] && arrivalOf[item] < arrivalOf[items[child]])) break;
      keys[hole] = keys[child];
      items[hole] = items[child];
      positionOf[items[hole]] = hole;
      hole = child;
    }
    keys[hole] = key;
    items[hole] = item;
    positionOf[item] = hole;
    return hole;
  }
}

/** Copies `old` to the start of `larger`, and returns that. */
export function filledFrom<T extends { set(values: ArrayLike<number>): void }>(old: ArrayLike<number>, larger: T): T {
  larger.set(old);
  return larger;
}

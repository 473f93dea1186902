import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { filledFrom } from "../kernel/priority-queue.js";

export const NO_LINK = -1;

export function dbToRatio(db: number): number {
  return Math.exp(db * (Math.LN10 / 10));
}

export function ratioToDb(ratio: number): number {
  return 10 * Math.log10(ratio);
}

/** Directed links, sparse. Node n's are at `start[n]` up to `end[n]`, by rising target. */
export class LinkTable {
  readonly end: Int32Array;
  /** Where each node's room to grow ends. */
  private readonly roomEnd: Int32Array;
  private usedLength: number;

  constructor(
    readonly nodeCount: number,
    readonly start: Int32Array,
    public target: Uint16Array,
    /** Received over sent power, as a ratio. */
    public gain: Float64Array,
    /** The share of frames that the link lets through on top of what the radio model decides. */
    public delivery: Float32Array,
  ) {
    this.end = start.slice(1);
    this.roomEnd = start.slice(1);
    this.usedLength = target.length;
  }

  find(from: number, to: number): number {
    const link = this.lowerBound(from, to);
    return link < this.end[from] && this.target[link] === to ? link : NO_LINK;
  }

  get linkCount(): number {
    return this.end.reduce((count, end, node) => count + end - this.start[node], 0);
  }

  /** Adds or changes a link; a gain of 0 removes it. */
  set(from: number, to: number, gain: number, delivery: number): void {
    let link = this.find(from, to);
    if (gain === 0) {
      if (link !== NO_LINK) this.copyLinks(link, link + 1, this.end[from]--);
      return;
    }
    if (link === NO_LINK) {
      if (this.end[from] === this.roomEnd[from]) this.moveToLargerRoom(from);
      link = this.lowerBound(from, to);
      this.copyLinks(link + 1, link, this.end[from]++);
    }
    this.target[link] = to;
    this.gain[link] = gain;
    this.delivery[link] = delivery;
  }

  private copyLinks(to: number, from: number, end: number): void {
    for (const column of [this.target, this.gain, this.delivery]) column.copyWithin(to, from, end);
  }

  private moveToLargerRoom(node: number): void {
    const count = this.end[node] - this.start[node];
    const newStart = this.usedLength;
    this.usedLength += 2 * count + 4;
    if (this.usedLength > 4 * LIMITS.links) throw tooManyLinks();
    if (this.usedLength > this.target.length) {
      const capacity = Math.ceil(1.5 * this.usedLength);
      this.target = filledFrom(this.target, new Uint16Array(capacity));
      this.gain = filledFrom(this.gain, new Float64Array(capacity));
      this.delivery = filledFrom(this.delivery, new Float32Array(capacity));
    }
    this.copyLinks(newStart, this.start[node], this.end[node]);
    this.start[node] = newStart;
    this.end[node] = newStart + count;
    this.roomEnd[node] = this.usedLength;
  }

  private lowerBound(from: number, to: number): number {
    let low = this.start[from];
    let high = this.end[from];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.target[middle] < to) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

export function tooManyLinks(): InputError {
  return new InputError(
    `the network has more than ${withCommas(LIMITS.links)} links, the limit: spread the nodes out, or lower links.cutoff_db`,
  );
}

/** Links in any order, as files and models give them. */
export class LinkList {
  count = 0;
  from: Uint16Array = new Uint16Array(64);
  to: Uint16Array = new Uint16Array(64);
  gainDb: Float64Array = new Float64Array(64);
  delivery: Float32Array = new Float32Array(64);

  add(from: number, to: number, gainDb: number, delivery = 1): void {
    if (this.count === this.from.length) this.grow();
    this.from[this.count] = from;
    this.to[this.count] = to;
    this.gainDb[this.count] = gainDb;
    this.delivery[this.count++] = delivery;
  }

  renumber(addressOf: ArrayLike<number>): void {
    for (let index = 0; index < this.count; index++) {
      this.from[index] = addressOf[this.from[index]];
      this.to[index] = addressOf[this.to[index]];
    }
  }

  copy(): LinkList {
    const { count, from, to, gainDb, delivery } = this;
    const columns = { from: from.slice(), to: to.slice(), gainDb: gainDb.slice(), delivery: delivery.slice() };
    return Object.assign(new LinkList(), { count, ...columns });
  }

  /** The links' indexes, by sender, then by receiver, then as they were added. */
  orderByEnds(nodeCount: number): Int32Array {
    return this.sortBy(this.from, this.sortBy(this.to, undefined, nodeCount), nodeCount);
  }

  /** A repeated link overrides the earlier ones. Links weaker than their receiver's `minGainDb` are left out. */
  toTable(minGainDb: Float64Array): LinkTable {
    const nodeCount = minGainDb.length;
    const order = this.orderByEnds(nodeCount);
    const start = new Int32Array(nodeCount + 1);
    let kept = 0;
    for (let rank = 0; rank < this.count; rank++) {
      const link = order[rank];
      const next = rank + 1 < this.count ? order[rank + 1] : link;
      const isOverridden = next !== link && this.from[next] === this.from[link] && this.to[next] === this.to[link];
      if (isOverridden || this.gainDb[link] < minGainDb[this.to[link]]) continue;
      order[kept++] = link;
      start[this.from[link] + 1]++;
    }
    for (let node = 0; node < nodeCount; node++) start[node + 1] += start[node];

    const table = new LinkTable(
      nodeCount,
      start,
      new Uint16Array(kept),
      new Float64Array(kept),
      new Float32Array(kept),
    );
    for (let rank = 0; rank < kept; rank++) {
      table.target[rank] = this.to[order[rank]];
      table.gain[rank] = dbToRatio(this.gainDb[order[rank]]);
      table.delivery[rank] = this.delivery[order[rank]];
    }
    return table;
  }

  /** A stable counting sort of link indexes. */
  private sortBy(nodeOf: Uint16Array, order: Int32Array | undefined, nodeCount: number): Int32Array {
    const place = new Int32Array(nodeCount + 1);
    for (let link = 0; link < this.count; link++) place[nodeOf[link] + 1]++;
    for (let node = 0; node < nodeCount; node++) place[node + 1] += place[node];
    const sorted = new Int32Array(this.count);
    for (let rank = 0; rank < this.count; rank++) {
      const link = order === undefined ? rank : order[rank];
      sorted[place[nodeOf[link]]++] = link;
    }
    return sorted;
  }

  private grow(): void {
    if (this.count === LIMITS.links) throw tooManyLinks();
    const capacity = Math.min(2 * this.count, LIMITS.links);
    this.from = filledFrom(this.from, new Uint16Array(capacity));
    this.to = filledFrom(this.to, new Uint16Array(capacity));
    this.gainDb = filledFrom(this.gainDb, new Float64Array(capacity));
    this.delivery = filledFrom(this.delivery, new Float32Array(capacity));
  }
}

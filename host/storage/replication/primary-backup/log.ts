import type { Disk } from "../../../cluster/port.js";
import type { Append, Request } from "./protocol.js";

/** One replica's copy of a shard. */
export class ShardLog {
  readonly entries: Request[];
  committed: number;
  private applied = 0;
  private readonly values = new Map<string, string>();
  private readonly lastNumbers = new Map<number, number>();

  constructor(
    private readonly disk: Disk,
    private readonly shard: number,
  ) {
    this.entries = Array.from({ length: this.load("length") }, (_, index) => disk.read(`${shard}/${index}`) as Request);
    this.committed = this.load("committed");
  }

  /** What a read would have to replay first. */
  get unapplied(): number {
    return this.entries.length - this.applied;
  }

  read(key: string): string {
    for (; this.applied < this.committed; this.applied++) {
      const { client, number, key: written, value = "" } = this.entries[this.applied];
      // A call that was repeated may be in the log twice.
      if (number <= (this.lastNumbers.get(client) ?? 0)) continue;
      this.lastNumbers.set(client, number);
      this.values.set(written, value);
    }
    return this.values.get(key) ?? "";
  }

  /** From now on it is this epoch's log, and earlier primaries are refused. */
  lead(epoch: number): void {
    this.save("promised", epoch);
    this.save("epoch", epoch);
  }

  isAfter(epoch: number): boolean {
    return this.load("promised") > epoch;
  }

  put(first: number, entries: readonly Request[]): void {
    for (const [offset, entry] of entries.entries()) {
      this.entries[first + offset] = entry;
      this.disk.write(`${this.shard}/${first + offset}`, entry);
    }
    this.entries.length = first + entries.length;
    this.save("length", this.entries.length);
  }

  commit(length: number): void {
    if (length > this.committed) this.save("committed", length);
    this.committed = Math.max(this.committed, length);
  }

  /** Of another epoch's log, only what is committed is sure to be the primary's too. */
  accept({ epoch, first, entries, committed }: Append): { length: number; fits: boolean } {
    const isSameLog = this.load("epoch") === epoch;
    const length = isSameLog ? this.entries.length : this.committed;
    this.save("promised", epoch);
    if (first > length) return { length, fits: false };
    if (!isSameLog || first + entries.length > length) this.put(length, entries.slice(length - first));
    this.save("epoch", epoch);
    this.commit(Math.min(committed, this.entries.length));
    return { length: this.entries.length, fits: true };
  }

  private load(name: string): number {
    return this.disk.read<number>(`${this.shard}/${name}`) ?? 0;
  }

  private save(name: string, value: number): void {
    if (this.load(name) !== value) this.disk.write(`${this.shard}/${name}`, value);
  }
}

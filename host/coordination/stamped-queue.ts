import { compareStamps, type Stamp } from "./clocks.js";

/** Entries in total order. Over ordered channels, the first is settled once every peer has said something later. */
export class StampedQueue<Entry extends Stamp> {
  private entries: Entry[] = [];
  private readonly latestFrom: Map<number, number>;

  constructor(peers: readonly number[]) {
    this.latestFrom = new Map(peers.map((peer) => [peer, 0]));
  }

  add(entry: Entry): void {
    this.entries.splice(this.entries.findLastIndex((other) => compareStamps(other, entry) < 0) + 1, 0, entry);
  }

  /** The earliest entry of that process. */
  remove(id: number): void {
    this.entries.splice(
      this.entries.findIndex((entry) => entry.id === id),
      1,
    );
  }

  heard({ id, time }: Stamp): void {
    this.latestFrom.set(id, time);
  }

  settledFirst(): Entry | undefined {
    const [first] = this.entries;
    if (first === undefined) return undefined;
    for (const [id, time] of this.latestFrom) if (compareStamps({ id, time }, first) < 0) return undefined;
    return first;
  }
}

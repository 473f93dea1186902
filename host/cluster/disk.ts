import type { Disk } from "./port.js";

export class SimulatedDisk implements Disk {
  /** Hears of each write, so that a crash can be aimed at it. */
  onWrite?: () => void;
  private readonly values = new Map<string, unknown>();
  /** What each write that is not yet safe replaced. */
  private undo: [key: string, before: unknown][] = [];
  private safeCount = 0;

  /** `afterSync` must call its actions in order, and none from before a crash. */
  constructor(private readonly afterSync: (action: () => void) => void) {}

  read<Value>(key: string): Value | undefined {
    return this.values.get(key) as Value | undefined;
  }

  write(key: string, value: unknown): void {
    this.undo.push([key, this.values.get(key)]);
    this.put(key, value);
    this.onWrite?.();
  }

  keys(prefix: string): string[] {
    return [...this.values.keys()].filter((key) => key.startsWith(prefix));
  }

  sync(done: () => void): void {
    const covered = this.safeCount + this.undo.length;
    if (this.undo.length === 0) {
      done();
      return;
    }
    this.afterSync(() => {
      this.undo.splice(0, covered - this.safeCount);
      this.safeCount = covered;
      done();
    });
  }

  /** Keeps that share of the unsafe writes, from the first. Returns how many it lost. */
  crash(keptShare: number): number {
    const lost = this.undo.slice(Math.floor(keptShare * this.undo.length));
    for (const [key, before] of lost.toReversed()) this.put(key, before);
    this.undo = [];
    return lost.length;
  }

  private put(key: string, value: unknown): void {
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, value);
  }
}

import { TracePoint } from "../kernel/trace.js";
import { Fifo } from "./fifo.js";
import type { Disk } from "./port.js";

export class SimulatedDisk implements Disk {
  /** Key, value, and what it replaces. */
  readonly written = new TracePoint<string, unknown, unknown>();
  private readonly values = new Map<string, unknown>();
  /** What no crash can take. */
  private readonly safeValues = new Map<string, unknown>();
  private readonly unsafeWrites = new Fifo<readonly [key: string, value: unknown]>();
  private writeCount = 0;

  /** `afterSync` must call its actions in order, and none from before a crash. */
  constructor(private readonly afterSync: (action: () => void) => void) {}

  read<Value>(key: string): Value | undefined {
    return this.values.get(key) as Value | undefined;
  }

  /** For a checker: what the worst crash would leave. */
  readSafe<Value>(key: string): Value | undefined {
    return this.safeValues.get(key) as Value | undefined;
  }

  write(key: string, value: unknown): void {
    const before = this.values.get(key);
    this.unsafeWrites.push([key, value]);
    this.writeCount++;
    put(this.values, key, value);
    this.written.emit(key, value, before);
  }

  keys(prefix: string): string[] {
    return [...this.values.keys()].filter((key) => key.startsWith(prefix));
  }

  sync(done: () => void): void {
    const covered = this.writeCount;
    if (this.unsafeWrites.size === 0) {
      done();
      return;
    }
    this.afterSync(() => {
      this.makeSafe(this.unsafeWrites.size - (this.writeCount - covered));
      done();
    });
  }

  /** Keeps that share of the unsafe writes, from the first. Returns how many it lost. */
  crash(keptShare: number): number {
    this.makeSafe(Math.floor(Math.min(1, keptShare) * this.unsafeWrites.size));
    const lost = this.unsafeWrites.takeAll();
    for (const [key] of lost) put(this.values, key, this.safeValues.get(key));
    return lost.length;
  }

  private makeSafe(count: number): void {
    for (let left = count; left > 0; left--) put(this.safeValues, ...this.unsafeWrites.shift());
  }
}

function put(values: Map<string, unknown>, key: string, value: unknown): void {
  if (value === undefined) values.delete(key);
  else values.set(key, value);
}

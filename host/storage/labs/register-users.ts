// Clients that read and write registers, under the history checker.

import type { Cluster } from "../../cluster/cluster.js";
import { type Consistency, History } from "../../cluster/history.js";
import { type Metrics, meanOf } from "../../cluster/lab.js";
import { type Port, randomWaitS } from "../../cluster/port.js";
import { sleep, startTask, type Task } from "../../cluster/task.js";
import type { Registers } from "../replication/registers.js";

export interface Habits {
  readonly thinkS: number;
  readonly untilS: number;
  readonly writeShare: number;
  keyOf(port: Port): string;
}

export class RegisterUsers {
  /** Hears of each write that ends. */
  onWritten?: (key: string) => void;
  private readonly history = new History();
  private readonly working = new Set<number>();
  private readonly latenciesS = { read: [] as number[], write: [] as number[] };
  /** By value, when its write ended. */
  private readonly writtenAtS = new Map<string, number>([["", -1]]);
  /** By key: a value written before then has surely been replaced. */
  private readonly replacedAtS = new Map<string, number>();
  private staleReads = 0;
  private writeCount = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly habits: Habits,
  ) {}

  get isDone(): boolean {
    return this.working.size === 0;
  }

  get readCount(): number {
    return this.latenciesS.read.length;
  }

  get endedCount(): number {
    return this.latenciesS.read.length + this.latenciesS.write.length;
  }

  start(port: Port, registers: Registers): void {
    this.working.add(port.id);
    startTask(this.use(port, registers));
  }

  finish(promise: Consistency | undefined): Metrics {
    const { cluster, latenciesS } = this;
    const violation =
      promise === undefined || cluster.violation !== undefined ? undefined : this.history.violationOf(promise);
    cluster.check(violation === undefined, violation ?? "");
    return {
      read_latency_s: meanOf(latenciesS.read),
      write_latency_s: meanOf(latenciesS.write),
      stale_reads: this.staleReads,
      reads: latenciesS.read.length,
      writes: latenciesS.write.length,
    };
  }

  private *use(port: Port, registers: Registers): Task {
    const { cluster, habits } = this;
    // The last call begins after the end, and so shows that the store has recovered.
    for (let isLast = false; !isLast; ) {
      yield* sleep(port, randomWaitS(port, habits.thinkS));
      isLast = cluster.nowS >= habits.untilS;
      const key = habits.keyOf(port);
      yield* port.random() < habits.writeShare
        ? this.write(port.id, registers, key)
        : this.read(port.id, registers, key);
    }
    this.working.delete(port.id);
  }

  private *read(client: number, registers: Registers, key: string): Task {
    const [end, beganS, replacedAtS] = [this.history.begin(client, key), this.cluster.nowS, this.replacedAtS.get(key)];
    const value = yield* registers.read(key);
    end({ reads: value });
    this.latenciesS.read.push(this.cluster.nowS - beganS);
    this.staleReads += Number((this.writtenAtS.get(value) ?? Number.POSITIVE_INFINITY) < (replacedAtS ?? -1));
  }

  private *write(client: number, registers: Registers, key: string): Task {
    const writes = `${client}.${++this.writeCount}`;
    const [end, beganS] = [this.history.begin(client, key, { writes }), this.cluster.nowS];
    yield* registers.write(key, writes);
    end({ writes });
    this.latenciesS.write.push(this.cluster.nowS - beganS);
    this.writtenAtS.set(writes, this.cluster.nowS);
    this.replacedAtS.set(key, Math.max(beganS, this.replacedAtS.get(key) ?? 0));
    this.onWritten?.(key);
  }
}

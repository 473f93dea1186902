// What a mutex must have heard before it lets its process in, judged from its messages.

import type { Cluster } from "../../cluster/cluster.js";
import { compareStamps, type Stamp } from "../clocks.js";
import type { MutexMessage } from "../mutex.js";

/** Whom a process asks for the section. */
export type Asked = "all" | "server" | "nobody";

interface Waiter {
  /** Nobody can be passed for certain before its request has arrived, so the count starts there. */
  unaware: number;
  passes: number;
  stamp?: Stamp;
}

export class MutexWatch {
  mostPasses = 0;
  /** Messages that are sent and not yet handled. */
  underWay = 0;
  private readonly waiters = new Map<number, Waiter>();
  /** By process, the latest Lamport time that it has heard. */
  private readonly heardTimes = new Map<number, number>();
  private inside = 0;
  private tokens = 0;
  private lastStamp: Stamp = { time: 0, id: 0 };
  private readonly reach;

  constructor(
    private readonly cluster: Cluster,
    private readonly nodes: number,
    private readonly asked: Asked,
  ) {
    this.reach = cluster.rareStatesNamed("everybody_waits");
  }

  onAsking(id: number): void {
    const { nodes, asked, waiters } = this;
    waiters.set(id, { unaware: { all: nodes - 1, server: 1, nobody: 0 }[asked], passes: 0 });
    this.reach.everybody_waits(waiters.size === nodes - Number(asked === "server"));
  }

  onSent(from: number, { type, time }: MutexMessage): void {
    const { cluster } = this;
    const waiter = this.waiters.get(from);
    this.underWay++;
    if (type === "token")
      cluster.check(
        ++this.tokens === 1 && this.inside !== from,
        `P${from} passes on a token while another is under way or it is inside`,
      );
    if (time === undefined) return;
    cluster.check(
      time > (this.heardTimes.get(from) ?? 0),
      () => `P${from} stamps a ${type} with ${time}, although it has heard a later time`,
    );
    if (type === "request" && waiter !== undefined) waiter.stamp = { time, id: from };
  }

  onReceived(from: number, to: number, { type, time = 0 }: MutexMessage): void {
    const waiter = this.waiters.get(from);
    if (type === "request" && waiter !== undefined) waiter.unaware--;
    if (type === "token") this.tokens--;
    this.underWay--;
    this.heardTimes.set(to, Math.max(time, this.heardTimes.get(to) ?? 0));
  }

  onEntered(id: number): void {
    const { cluster, waiters } = this;
    const { stamp } = waiters.get(id) as Waiter;
    cluster.check(this.inside === 0, `P${id} enters while P${this.inside} is inside`);
    this.inside = id;
    waiters.delete(id);
    if (stamp !== undefined) {
      cluster.check(
        compareStamps(this.lastStamp, stamp) < 0,
        `P${id} enters after P${this.lastStamp.id}, whose request is later`,
      );
      this.lastStamp = stamp;
    }
    for (const waiter of waiters.values())
      if (waiter.unaware === 0) this.mostPasses = Math.max(this.mostPasses, ++waiter.passes);
    cluster.check(this.mostPasses < this.nodes, `a waiter has been passed ${this.mostPasses} times`);
  }

  onLeft(): void {
    this.inside = 0;
  }
}

import type { Cluster } from "../../../cluster/cluster.js";
import type { Task } from "../../../cluster/task.js";
import type { Handle } from "../../lock/handle.js";
import type { Sequencer } from "../../lock/protocol.js";

interface Hold {
  readonly client: number;
  readonly handle: Handle;
  readonly sequencer: Sequencer;
  readonly lockDelayS: number;
}

/** Sees every client's locks, and checks that no two believe in ones that conflict. */
export class LockWatch {
  acquiredCount = 0;
  /** Held when their session expired. */
  lostCount = 0;
  private readonly holdsByPath = new Map<string, Set<Hold>>();
  /** By path: when a failed holder's lock-delay ends, at the earliest. */
  private readonly barred = new Map<string, { untilS: number; generation: number }>();

  constructor(private readonly cluster: Cluster) {
    cluster.switched.subscribe((id, isUp) => {
      for (const hold of isUp ? [] : this.takeFrom(id)) {
        if (hold.handle.holdsLock)
          this.barred.set(hold.handle.path, {
            untilS: cluster.nowS + hold.lockDelayS,
            generation: hold.sequencer.generation,
          });
      }
    });
  }

  onAcquired(client: number, handle: Handle, lockDelayS: number): void {
    const { cluster } = this;
    const sequencer = handle.getSequencer();
    const { untilS = 0, generation = 0 } = this.barred.get(handle.path) ?? {};
    cluster.check(
      !cluster.hasTrueClocks || sequencer.generation <= generation || cluster.nowS >= untilS,
      `P${client} gets ${handle.path} within a failed holder's lock-delay`,
    );
    this.holdsByPath.set(
      handle.path,
      (this.holdsByPath.get(handle.path) ?? new Set<Hold>()).add({ client, handle, sequencer, lockDelayS }),
    );
    this.acquiredCount++;
    this.checkAt(handle.path);
  }

  release(handle: Handle): Task {
    const holds = this.holdsByPath.get(handle.path) ?? new Set();
    for (const hold of holds) if (hold.handle === handle) holds.delete(hold);
    return handle.release();
  }

  /** A client that comes out of jeopardy believes in its locks again. */
  onSession(client: number, event: string): void {
    if (event === "expired") this.lostCount += this.takeFrom(client).length;
    if (event === "safe") for (const path of this.holdsByPath.keys()) this.checkAt(path);
  }

  private takeFrom(client: number): Hold[] {
    return [...this.holdsByPath.values()].flatMap((holds) =>
      [...holds].filter((hold) => hold.client === client && holds.delete(hold)),
    );
  }

  private checkAt(path: string): void {
    const holders = [...(this.holdsByPath.get(path) ?? [])].filter(({ handle }) => handle.holdsLock);
    const conflicts = holders.length > 1 && holders.some(({ sequencer }) => sequencer.mode === "exclusive");
    this.cluster.check(
      !conflicts || !this.cluster.hasTrueClocks,
      () => `${holders.map(({ client }) => `P${client}`).join(" and ")} both hold ${path}`,
    );
  }
}

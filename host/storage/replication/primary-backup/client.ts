import { type Port, type Process, withBackoff } from "../../../cluster/port.js";
import { type Task, waitFor } from "../../../cluster/task.js";
import type { Registers } from "../registers.js";
import { type Group, type ReplicationMessage, shardOf } from "./protocol.js";

type Done = ReplicationMessage & { type: "done" };

/** Asks its home replica, and the others in turn while there is no answer. It must not outlive a crash. */
export class BackupClient implements Process<ReplicationMessage>, Registers {
  private readonly seen: number[];
  private number = 0;
  private onDone?: (done: Done) => void;

  /** `home` is a place among the replicas. */
  constructor(
    private readonly port: Port<ReplicationMessage>,
    private readonly group: Group,
    private readonly home: number,
  ) {
    this.seen = Array(group.shards).fill(0);
  }

  receive(_from: number, message: ReplicationMessage): void {
    if (message.type === "done" && message.number === this.number) this.onDone?.(message);
  }

  read(key: string): Task<string> {
    return this.call("read", key);
  }

  *write(key: string, value: string): Task {
    yield* this.call("write", key, value);
  }

  private *call(type: "read" | "write", key: string, value?: string): Task<string> {
    const { port, group, seen } = this;
    const shard = shardOf(key, group);
    const request = { type, client: port.id, number: ++this.number, key, value, seen: seen[shard] };
    const timer = withBackoff(
      port,
      20 * (port.delayS + port.syncS),
      Math.max(group.secondS / 2, 20 * (port.delayS + port.syncS)),
      (earlier) => port.send(group.replicas[(this.home + earlier) % group.replicas.length], request),
    );
    const done = yield* waitFor<Done>((resume) => {
      this.onDone = resume;
    });
    timer.cancel();
    seen[shard] = Math.max(seen[shard], done.seen);
    return done.value;
  }
}

import type { Port, Process } from "../../../cluster/port.js";
import { all, Bell, sleep, type Task } from "../../../cluster/task.js";
import type { Cell, LockClient } from "../../../coordination/lock/client.js";
import type { Handle } from "../../../coordination/lock/handle.js";
import type { ClientMessage } from "../../../coordination/lock/protocol.js";
import { openMaking, Sessioned } from "../../../coordination/lock/uses.js";
import { ShardLog } from "./log.js";
import { Primary } from "./primary.js";
import {
  type Append,
  type Group,
  inSyncOf,
  lockPathOf,
  type ReplicationMessage,
  type Request,
  shardOf,
} from "./protocol.js";

export type ReplicaMessage = ReplicationMessage | ClientMessage;

// In a LAN's seconds.
const [HEAD_START, PRIMARY_SILENCE] = [3, 2];

class Shard {
  readonly log: ShardLog;
  primary?: Primary;
  takeoverCount = 0;
  private lastPrimary = { id: 0, heardAt: Number.NEGATIVE_INFINITY };
  /** By client, its call that waits for this replica to become primary. */
  private readonly queued = new Map<number, Request>();
  private readonly needed = new Bell();

  constructor(
    private readonly port: Port<ReplicationMessage>,
    private readonly group: Group,
    private readonly index: number,
  ) {
    this.log = new ShardLog(port.disk, index);
  }

  onRequest(request: Request): void {
    const { port, group, log, lastPrimary } = this;
    const { type, client, number, key, seen } = request;
    const knowsPrimary = port.now() - lastPrimary.heardAt < PRIMARY_SILENCE * group.secondS;
    if (type === "read" && group.reads === "local" && group.cold === undefined && log.committed >= seen)
      port.send(client, { type: "done", number, value: log.read(key), seen: log.committed });
    else if (this.primary !== undefined) this.primary.serve(request);
    else if (knowsPrimary && !request.isForwarded && (type === "read" || group.writes === "remote"))
      port.send(lastPrimary.id, { ...request, isForwarded: true });
    else if (group.writes === "local" && !request.isForwarded) {
      this.queued.set(client, request);
      this.needed.ring();
    }
  }

  onAppend(from: number, append: Append): void {
    const { port, log } = this;
    if (log.isAfter(append.epoch)) return;
    this.lastPrimary = { id: from, heardAt: port.now() };
    const outcome = log.accept(append);
    port.disk.sync(() => port.send(from, { type: "appended", shard: this.index, epoch: append.epoch, ...outcome }));
  }

  /** For one session. */
  *stand(client: LockClient): Task {
    const { port, group, index } = this;
    let isWanted = false;
    const onEvent = (): void => {
      isWanted = true;
      this.primary?.bell.ring();
    };
    const lock = yield* openMaking(client, lockPathOf(client.cell.name, index), {
      events: group.writes === "local" ? ["conflicting-request"] : [],
      onEvent,
    });
    // The shards begin with different primaries.
    if (group.writes === "remote" && group.replicas[index % group.replicas.length] !== port.id)
      yield* sleep(port, HEAD_START * group.secondS);
    for (;;) {
      while (group.writes === "local" && this.queued.size === 0) yield* this.needed.wait();
      isWanted = false;
      lock.setSequencer(yield* lock.acquire());
      const inSync = inSyncOf((yield* lock.getContentsAndStat()).contents, group);
      if (inSync.includes(port.id)) yield* this.lead(client, lock, inSync, () => isWanted);
      yield* lock.release();
      lock.setSequencer(undefined);
      if (!inSync.includes(port.id)) yield* sleep(port, group.secondS);
    }
  }

  private *lead(client: LockClient, lock: Handle, inSync: readonly number[], isWanted: () => boolean): Task {
    const { port, group, log } = this;
    if (group.cold !== undefined) yield* sleep(port, group.cold.bootS + log.unapplied / group.cold.replayPerS);
    if (client.hasExpired || log.isAfter(lock.getSequencer().generation)) return;
    const primary = new Primary(port, group, this.index, log, lock, inSync);
    this.primary = primary;
    this.takeoverCount++;
    port.note("primary");
    for (const request of this.queued.values()) primary.serve(request);
    this.queued.clear();
    try {
      yield* primary.lead(() => client.hasExpired || log.isAfter(primary.epoch) || (isWanted() && primary.isIdle));
    } finally {
      if (this.primary === primary) this.primary = undefined;
    }
  }
}

export class BackupReplica implements Process<ReplicaMessage> {
  readonly shards: readonly Shard[];
  private readonly session: Sessioned;

  constructor(
    port: Port<ReplicaMessage>,
    private readonly group: Group,
    cell: Cell,
  ) {
    this.shards = Array.from({ length: group.shards }, (_, index) => new Shard(port, group, index));
    this.session = new Sessioned(port, cell, (client) => all(this.shards.map((shard) => shard.stand(client))));
  }

  receive(from: number, message: ReplicaMessage): void {
    if (message.type === "read" || message.type === "write")
      this.shards[shardOf(message.key, this.group)].onRequest(message);
    else if (message.type === "append") this.shards[message.shard].onAppend(from, message);
    else if (message.type !== "appended") this.session.receive(from, message as ClientMessage);
    else if (this.shards[message.shard].primary?.epoch === message.epoch)
      this.shards[message.shard].primary?.onAppended(from, message);
  }
}

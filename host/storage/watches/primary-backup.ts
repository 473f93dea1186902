// The invariants of primary-backup replication, judged from its messages, its disks and the lock service's log.

import type { Cluster } from "../../cluster/cluster.js";
import type { CellRig } from "../../coordination/labs/lock/rig.js";
import {
  type Group,
  inSyncOf,
  lockPathOf,
  type ReplicationMessage,
  type Request,
  shardOf,
} from "../replication/primary-backup/protocol.js";

const nameOf = (entry: Request | undefined): string => `${entry?.client}/${entry?.number}`;

class ShardWatch {
  /** The entries that some replica has taken for committed. */
  private readonly committed: string[] = [];
  private readonly primaryByEpoch = new Map<number, number>();
  /** By replica, the latest epoch that it has acknowledged. */
  private readonly vows = new Map<number, number>();
  private readonly path: string;
  private readonly reach;

  constructor(
    private readonly cluster: Cluster,
    private readonly group: Group,
    private readonly cell: CellRig,
    private readonly shard: number,
  ) {
    this.path = lockPathOf(cell.name, shard);
    this.reach = cluster.rareStatesNamed("append_of_a_deposed_primary", "backup_out_of_sync", "entry_replaced");
    cell.onChanged((path) => {
      if (path !== this.path) return;
      this.reach.backup_out_of_sync(this.inSync.length < group.replicas.length);
      this.demandKept(0);
    });
    for (const id of group.replicas)
      cluster.diskOf(id).written.subscribe((key, value, before) => {
        if (key.startsWith(`${shard}/`)) this.onWritten(id, key.slice(`${shard}/`.length), value, before);
      });
  }

  onPosted(from: number, message: ReplicationMessage): void {
    const { cluster, primaryByEpoch, vows } = this;
    if (message.type === "append") {
      if (!primaryByEpoch.has(message.epoch)) this.onElected(from, message.epoch);
      cluster.check(
        message.epoch >= this.safe(from, "promised"),
        () => `P${from} acts as primary of an epoch that it knows is over`,
      );
      cluster.check(primaryByEpoch.get(message.epoch) === from, () => `epoch ${message.epoch} has two primaries`);
    } else if (message.type === "appended") {
      const { epoch, length, fits } = message;
      const vowed = vows.get(from) ?? 0;
      cluster.check(epoch >= vowed, () => `P${from} acknowledges epoch ${epoch} after epoch ${vowed}`);
      vows.set(from, epoch);
      const isKept =
        this.safe(from, "epoch") > epoch || (this.safe(from, "epoch") === epoch && this.safe(from, "length") >= length);
      cluster.check(
        this.safe(from, "promised") >= epoch && (!fits || isKept),
        () => `P${from} acknowledges ${length} entries of epoch ${epoch} before they are safely on disk`,
      );
    }
  }

  onDelivered(to: number, epoch: number): void {
    this.reach.append_of_a_deposed_primary(epoch < (this.vows.get(to) ?? 0));
  }

  onAnswered(by: number, request: Request, seen: number): void {
    const { cluster, committed, group } = this;
    if (request.type === "write")
      cluster.check(committed.lastIndexOf(nameOf(request)) >= 0, () => `P${by} answers a write that is not committed`);
    else {
      const mayLag = group.reads === "local" && group.cold === undefined;
      cluster.check(seen >= request.seen, () => `P${by} answers a read from a shorter log than its client has seen`);
      cluster.check(mayLag || seen >= committed.length, () => `P${by} answers a read without all that is committed`);
      cluster.check(mayLag || this.holder === by, () => `P${by} answers a read without the shard's lock`);
    }
  }

  private get holder(): number | undefined {
    return this.cell.holdersAt(this.path)[0];
  }

  private get inSync(): readonly number[] {
    return inSyncOf(this.cell.nodeAt(this.path)?.contents ?? "", this.group);
  }

  private safe(id: number, name: string): number {
    return this.cluster.diskOf(id).readSafe<number>(`${this.shard}/${name}`) ?? 0;
  }

  private onElected(id: number, epoch: number): void {
    this.primaryByEpoch.set(epoch, id);
    this.cluster.elected.emit(id);
  }

  private onWritten(id: number, name: string, value: unknown, before: unknown): void {
    const { cluster, committed } = this;
    const [disk, was] = [cluster.diskOf(id), Number(before ?? 0)];
    if (name === "promised" || name === "epoch")
      cluster.check(Number(value) >= was, () => `P${id} goes back from epoch ${was} to ${value}`);
    else if (name === "committed") {
      const known = committed.length;
      for (let index = was; index < Number(value); index++) {
        const entry = nameOf(disk.read(`${this.shard}/${index}`));
        committed[index] ??= entry;
        cluster.check(
          committed[index] === entry,
          () => `P${id} commits another write than its peers at entry ${index}`,
        );
      }
      this.demandKept(known);
    } else if (name !== "length")
      this.reach.entry_replaced(before !== undefined && nameOf(before as Request) !== nameOf(value as Request));
  }

  /** Any replica that the lock's file lists may take over, so it must have all that is committed. */
  private demandKept(first: number): void {
    const { cluster, committed } = this;
    for (const id of this.inSync)
      for (let index = first; index < committed.length; index++)
        cluster.check(
          index < this.safe(id, "length") &&
            nameOf(cluster.diskOf(id).readSafe(`${this.shard}/${index}`)) === committed[index],
          () => `P${id} counts as in sync, and does not have the committed entry ${index} safely on disk`,
        );
  }
}

export function watchPrimaryBackup(cluster: Cluster, group: Group, cell: CellRig): void {
  const shards = Array.from({ length: group.shards }, (_, shard) => new ShardWatch(cluster, group, cell, shard));
  const latestByClient = new Map<number, Request>();
  cluster.posted.subscribe(({ from, to, message: posted }) => {
    const message = posted as ReplicationMessage;
    if (message.type === "append" || message.type === "appended") shards[message.shard].onPosted(from, message);
    else if (message.type === "done") {
      const request = latestByClient.get(to);
      if (request?.number === message.number)
        shards[shardOf(request.key, group)].onAnswered(from, request, message.seen);
    } else if ((message.type === "read" || message.type === "write") && from === message.client)
      latestByClient.set(from, message);
  });
  cluster.delivered.subscribe(({ to, message }) => {
    const append = message as ReplicationMessage;
    if (append.type === "append") shards[append.shard].onDelivered(to, append.epoch);
  });
}

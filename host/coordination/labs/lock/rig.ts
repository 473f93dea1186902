// A cell on a cluster, and the watch that is kept on it whatever its clients do.

import type { Cluster } from "../../../cluster/cluster.js";
import { type Metrics, sumOf } from "../../../cluster/lab.js";
import type { Message, Port } from "../../../cluster/port.js";
import { type Cell, partitionOf } from "../../lock/client.js";
import type { Node } from "../../lock/namespace.js";
import { type ClientMessage, directoryOf, type Timing, timingOf } from "../../lock/protocol.js";
import { LockProxy } from "../../lock/proxy.js";
import { type LockMessage, LockServer, type LockServerOptions } from "../../lock/server.js";
import { CellWatch } from "../../watches/cell.js";

export interface CellShape {
  /** Replicas of each partition. */
  readonly nodes: number;
  readonly shards: number;
  /** For each partition. */
  readonly proxies: number;
}

/** What shares a replica's port, to keep its backups. */
export interface Companion extends Pick<LockServerOptions, "backup"> {
  /** False for a message that is the replica's. */
  takes(from: number, message: Message): boolean;
}

// Often enough that a short run catches up from snapshots.
const SNAPSHOT_EVERY = 40;

export function processesOf({ nodes, shards, proxies }: CellShape): number {
  return shards * (nodes + proxies);
}

export class CellRig {
  readonly timing: Timing;
  /** What a second on a LAN comes to on this network. */
  readonly secondS: number;
  /** The longest that a client may rightly wait: for a lease, a grace period and a lock-delay. */
  readonly longestWaitS: number;
  /** By partition. */
  readonly replicas: number[][];
  readonly proxies: number[][];
  private readonly servers = new Map<number, LockServer>();
  /** By partition. */
  private readonly watches: CellWatch[] = [];
  private replicaRecoveries = 0;
  private earlierSnapshots = 0;

  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
    { nodes, shards, proxies }: CellShape,
    {
      companionOf,
      ...options
    }: Pick<LockServerOptions, "backup" | "restore" | "sessionLeaseS"> & { companionOf?(port: Port): Companion } = {},
  ) {
    this.timing = timingOf(cluster);
    this.secondS = this.timing.secondS;
    this.longestWaitS = this.timing.longestLeaseS + this.timing.graceS + this.timing.longestLockDelayS;
    this.replicas = Array.from({ length: shards }, () =>
      cluster.take(nodes, name === "local" ? "replica" : `${name} replica`),
    );
    this.proxies = this.replicas.map(() => cluster.take(proxies, "proxy"));
    for (const [partition, replicas] of this.replicas.entries()) {
      const paxos = { replicas, leaseS: this.timing.masterLeaseS, snapshotEvery: SNAPSHOT_EVERY };
      const watch = new CellWatch(cluster, paxos, (id) => this.isServing(id));
      this.watches.push(watch);
      for (const id of replicas) {
        cluster.start<LockMessage>(id, (port) => {
          this.replicaRecoveries += Number(this.servers.has(id));
          this.earlierSnapshots += this.servers.get(id)?.replica.log.installedSnapshots ?? 0;
          const companion = companionOf?.(port);
          const server = new LockServer(port, {
            backup: companion?.backup,
            ...options,
            cell: name,
            replicas,
            snapshotEvery: SNAPSHOT_EVERY,
            onApplied: (applied, index) => watch.onApplied(id, index, applied),
          });
          this.servers.set(id, server);
          return { receive: (from, message) => companion?.takes(from, message) || server.receive(from, message) };
        });
      }
      for (const id of this.proxies[partition])
        cluster.start<ClientMessage>(id, (port) => new LockProxy(port, replicas));
    }
  }

  /** As that client sees it: through its proxies, if there are any. */
  cellFor(client: number): Cell {
    return {
      name: this.name,
      partitions: this.proxies.map((own, partition) =>
        own.length === 0 ? this.replicas[partition] : [own[client % own.length]],
      ),
    };
  }

  masterOf(partition = 0): number | undefined {
    return this.replicas[partition].find((id) => this.isServing(id));
  }

  /** As the log has made it, whatever any client or replica believes. */
  nodeAt(path: string): Node | undefined {
    return this.watchOf(path).nodes.get(path);
  }

  /** The processes whose sessions hold that lock in the log. */
  holdersAt(path: string): number[] {
    return this.watchOf(path).holdersAt(path);
  }

  /** `listener` hears each path as the log changes it. */
  onChanged(listener: (path: string) => void): void {
    for (const { changed } of this.watches) changed.subscribe(listener);
  }

  metrics(): Metrics {
    return {
      fail_overs: sumOf(this.watches.map(({ epochCount }) => Math.max(0, epochCount - 1))),
      replica_recoveries: this.replicaRecoveries,
      snapshots_installed: [...this.servers.values()].reduce(
        (count, { replica }) => count + replica.log.installedSnapshots,
        this.earlierSnapshots,
      ),
      log_entries: sumOf(this.watches.map(({ entryCount }) => entryCount)),
    };
  }

  private isServing(id: number): boolean {
    return this.cluster.isUp(id) && (this.servers.get(id)?.isServing ?? false);
  }

  private watchOf(path: string): CellWatch {
    return this.watches[partitionOf(directoryOf(path), this.watches.length)];
  }
}

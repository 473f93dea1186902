// A cell on a cluster, and the watch that is kept on it whatever its clients do.

import type { Cluster } from "../../../cluster/cluster.js";
import type { Metrics } from "../../../cluster/lab.js";
import type { Message, Port } from "../../../cluster/port.js";
import type { Cell } from "../../lock/client.js";
import type { ClientMessage, Timing } from "../../lock/protocol.js";
import { timingOf } from "../../lock/protocol.js";
import { LockProxy } from "../../lock/proxy.js";
import { type LockMessage, LockServer, type LockServerOptions } from "../../lock/server.js";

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
  /** By partition. */
  readonly replicas: number[][];
  private readonly proxies: number[][];
  private readonly servers = new Map<number, LockServer>();
  private readonly epochs = new Set<string>();
  private replicaRecoveries = 0;
  private earlierSnapshots = 0;
  private entryCount = 0;

  constructor(
    private readonly cluster: Cluster,
    readonly name: string,
    { nodes, shards, proxies }: CellShape,
    {
      companionOf,
      ...options
    }: Pick<LockServerOptions, "backup" | "restore"> & { companionOf?(port: Port): Companion } = {},
  ) {
    this.timing = timingOf(cluster);
    this.secondS = this.timing.secondS;
    this.replicas = Array.from({ length: shards }, () =>
      cluster.take(nodes, name === "local" ? "replica" : `${name} replica`),
    );
    this.proxies = this.replicas.map(() => cluster.take(proxies, "proxy"));
    for (const [partition, replicas] of this.replicas.entries()) {
      const chosen: string[] = [];
      for (const id of replicas) {
        const onApplied: LockServerOptions["onApplied"] = ({ epoch, ticket, kind }, index) => {
          const command = `${epoch}/${ticket}`;
          if (chosen[index] === undefined) this.entryCount++;
          chosen[index] ??= command;
          cluster.check(
            chosen[index] === command,
            () => `P${id} applies another command than its peers at entry ${index}`,
          );
          if (kind === "epoch") this.epochs.add(`${partition}/${epoch}`);
        };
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
            onApplied,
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
    return this.replicas[partition].find((id) => this.cluster.isUp(id) && this.servers.get(id)?.isServing);
  }

  metrics(): Metrics {
    return {
      fail_overs: Math.max(0, this.epochs.size - this.replicas.length),
      replica_recoveries: this.replicaRecoveries,
      snapshots_installed: [...this.servers.values()].reduce(
        (count, { replica }) => count + replica.log.installedSnapshots,
        this.earlierSnapshots,
      ),
      log_entries: this.entryCount,
    };
  }
}

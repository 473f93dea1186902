import { FAULT_KINDS, injectNow } from "../../cluster/faults.js";
import { defineLab, setting, sumOf } from "../../cluster/lab.js";
import { type Port, pick } from "../../cluster/port.js";
import { CellRig } from "../../coordination/labs/lock/rig.js";
import { InputError } from "../../kernel/errors.js";
import { BackupClient } from "../replication/primary-backup/client.js";
import { type Group, type ReplicationMessage, shardOf } from "../replication/primary-backup/protocol.js";
import { BackupReplica, type ReplicaMessage } from "../replication/primary-backup/replica.js";
import { watchPrimaryBackup } from "../watches/primary-backup.js";
import { RegisterUsers } from "./register-users.js";

const CELL = { nodes: 3, shards: 1, proxies: 0 };
const KEYS_PER_SHARD = 3;

export const primaryBackup = defineLab({
  name: "primary-backup",
  summary: "A primary for each shard, with backups that stand by",
  nodes: setting.whole(3, 2, 20, "Replicas"),
  settings: {
    mode: setting.choice(
      ["remote-write", "local-write"],
      "Writes go to the primary, or the primary moves to the writer's replica",
    ),
    shards: setting.whole(1, 1, 20, "Shards, each with a primary"),
    standby: setting.choice(
      ["hot", "cold"],
      "A hot backup serves reads and takes over at once. A cold one only keeps the log",
    ),
    read_from: setting.choice(
      ["safe", "local", "primary"],
      "Safe is the client's own replica with one shard, and the primary with several",
    ),
    clients: setting.whole(3, 1, 20, "Clients, spread over the replicas"),
    duration: setting.seconds(120, 1, 10_000, "Seconds of work. On a slow network all times stretch with the leases"),
    think: setting.seconds(1, 0.001, 1000, "Mean seconds between a client's calls"),
    write_share: setting.real(0.4, 0, 1, "The share of calls that write"),
    affinity: setting.real(0.8, 0, 1, "The share of a client's calls that go to a shard of its own"),
    outage: setting.seconds(
      60,
      0,
      10_000,
      "Seconds for which the first shard's primary is down, from a third of the way; 0 for no crash",
    ),
    boot_s: setting.seconds(10, 0, 1000, "A cold standby's start"),
    replay_per_s: setting.real(100, 0.01, 1e9, "Entries of the log that it replays each second"),
  },
  tolerates: FAULT_KINDS,
  totals: ["reads", "writes", "stale_reads", "takeovers"],
  processes({ nodes, clients, mode, standby }) {
    if (mode === "local-write" && standby === "cold")
      throw new InputError("under local-write any replica may have to lead at once: use standby hot");
    return nodes + clients + CELL.nodes;
  },
  start(cluster, values) {
    const { shards, read_from: readFrom } = values;
    const [replicas, clients] = [cluster.take(values.nodes, "store"), cluster.take(values.clients, "client")];
    const cell = new CellRig(cluster, "local", CELL);
    const { secondS } = cell;
    const group: Group = {
      replicas,
      shards,
      secondS,
      writes: values.mode === "local-write" ? "local" : "remote",
      reads: readFrom === "safe" ? (shards === 1 ? "local" : "primary") : readFrom,
      cold:
        values.standby === "cold"
          ? { bootS: values.boot_s * secondS, replayPerS: values.replay_per_s / secondS }
          : undefined,
    };
    watchPrimaryBackup(cluster, group, cell);
    const keysOf = Array.from({ length: shards }, (): string[] => []);
    for (let key = 0; keysOf.some(({ length }) => length < KEYS_PER_SHARD); key++) {
      const own = keysOf[shardOf(`key ${key}`, group)];
      if (own.length < KEYS_PER_SHARD) own.push(`key ${key}`);
    }
    const busyS = values.duration * secondS;
    const keyOf = (port: Port): string =>
      pick(port, port.random() < values.affinity ? keysOf[clients.indexOf(port.id) % shards] : pick(port, keysOf));
    const users = new RegisterUsers(cluster, {
      thinkS: values.think * secondS,
      untilS: busyS,
      writeShare: values.write_share,
      keyOf,
    });

    const lives: BackupReplica[] = [];
    const current = new Map<number, BackupReplica>();
    for (const id of replicas) {
      cluster.start<ReplicaMessage>(id, (port) => {
        const replica = new BackupReplica(port, group, cell.cellFor(id));
        lives.push(replica);
        current.set(id, replica);
        return replica;
      });
    }
    // The first election is no part of the latencies.
    cluster.after((group.cold?.bootS ?? 0) + 2 * secondS, () => {
      for (const [place, id] of clients.entries()) {
        cluster.start<ReplicationMessage>(id, (port) => {
          const client = new BackupClient(port, group, place);
          users.start(port, client);
          return client;
        });
      }
    });

    const leader = (): number | undefined =>
      replicas.find((id) => cluster.isUp(id) && current.get(id)?.shards[0].primary !== undefined);
    let outageS: number | null = null;
    if (values.outage > 0) {
      cluster.after(busyS / 3 + cluster.random() * cell.timing.leaseS, () => {
        const [node, crashedAtS] = [leader(), cluster.nowS];
        if (node === undefined) return;
        injectNow(cluster, { type: "crash", node, duration: values.outage * secondS });
        users.onWritten = (key): void => {
          if (keysOf[0].includes(key) && cluster.nowS > crashedAtS + cluster.delayS)
            outageS ??= cluster.nowS - crashedAtS;
        };
      });
    }
    return {
      busyS,
      leader,
      crashable: cluster.ids.filter((id) => !clients.includes(id)),
      isDone: () => cluster.nowS >= busyS && cluster.isUp(clients[0]) && users.isDone,
      progress: () => users.endedCount,
      longestWaitS:
        cell.longestWaitS +
        (group.cold === undefined
          ? 0
          : group.cold.bootS + (clients.length * busyS) / (values.think * secondS) / group.cold.replayPerS),
      finish: () => ({
        outage_s: outageS,
        ...users.finish(group.reads === "primary" || group.cold !== undefined ? "linearizable" : "sequential"),
        takeovers: sumOf(lives.flatMap((replica) => replica.shards.map(({ takeoverCount }) => takeoverCount))),
      }),
    };
  },
});

// Many clients that mostly read. It measures what reaches the busiest master.

import { mostOf } from "../../../cluster/lab.js";
import { pick, randomWaitS } from "../../../cluster/port.js";
import { all, sleep, type Task } from "../../../cluster/task.js";
import type { LockClient } from "../../lock/client.js";
import type { ClientMessage } from "../../lock/protocol.js";
import { openMaking, Sessioned } from "../../lock/uses.js";
import type { LockCase } from "./case.js";

const [FILES_PER_CLIENT, CLIENTS_PER_FILE, WRITE_SHARE] = [8, 10, 0.001];
// In a LAN's seconds: the files are made, the clients come and fill their caches, and then the load is measured.
const [CLIENTS_COME_AT, MEASURE_FROM] = [10, 40];
const KINDS = ["keep_alives", "reads", "writes"] as const;

function kindOf(message: ClientMessage): (typeof KINDS)[number] | undefined {
  if (message.type === "call") return message.call.call === "set-contents" ? "writes" : "reads";
  return message.type === "keep-alive" ? "keep_alives" : undefined;
}

export const scale: LockCase = {
  extraProcesses: () => 1,
  start(cluster, rig, { clients, duration, think }) {
    const { secondS } = rig;
    const paths = Array.from(
      { length: Math.max(2 * FILES_PER_CLIENT, Math.ceil(clients / CLIENTS_PER_FILE)) },
      (_, file) => `/ls/local/${file}/file`,
    );
    const [fromS, untilS] = [MEASURE_FROM * secondS, (MEASURE_FROM + duration) * secondS];
    const isMeasured = (): boolean => cluster.nowS >= fromS && cluster.nowS < untilS;
    const partitionOf = new Map(rig.replicas.flatMap((replicas, partition) => replicas.map((id) => [id, partition])));
    const loads = Object.fromEntries(KINDS.map((kind) => [kind, rig.replicas.map(() => 0)]));
    cluster.received.subscribe(({ to, message }) => {
      const [partition, kind] = [partitionOf.get(to), kindOf(message as ClientMessage)];
      if (partition !== undefined && kind !== undefined && isMeasured()) loads[kind][partition]++;
    });

    const [founder] = cluster.take(1, "founder");
    cluster.start<ClientMessage>(founder, (port) => {
      function* found(client: LockClient): Task {
        yield* all(paths.map((path) => openMaking(client, path)));
      }
      return new Sessioned(port, rig.cellFor(founder), found);
    });
    const working = new Set(cluster.take(clients, "client"));
    let operations = 0;
    for (const id of working) {
      cluster.start<ClientMessage>(id, (port) => {
        function* work(client: LockClient): Task {
          yield* sleep(port, (CLIENTS_COME_AT + (port.random() * (MEASURE_FROM - CLIENTS_COME_AT)) / 2) * secondS);
          const files = yield* all(
            Array.from({ length: FILES_PER_CLIENT }, () => openMaking(client, pick(port, paths))),
          );
          yield* all(files.map((file) => file.getStat()));
          const thinkS = (): number => randomWaitS(port, think * secondS);
          for (let waitS = thinkS(); cluster.nowS + waitS < untilS; waitS = thinkS()) {
            yield* sleep(port, waitS);
            operations += Number(isMeasured());
            yield* port.random() < WRITE_SHARE
              ? pick(port, files).setContents(String(id))
              : pick(port, files).getStat();
          }
          working.delete(id);
        }
        return new Sessioned(port, rig.cellFor(id), work);
      });
    }
    const perS = (count: number): number => count / (untilS - fromS);
    return {
      busyS: untilS,
      isDone: () => working.size === 0 && cluster.nowS >= untilS,
      finish: () => ({
        ...Object.fromEntries(KINDS.map((kind) => [`master_${kind}_per_s`, perS(mostOf(loads[kind]))])),
        operations_per_s: perS(operations),
      }),
    };
  },
};

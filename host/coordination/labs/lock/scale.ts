// Many clients that mostly read. It measures what reaches the busiest master, and how that one bears it.

import { meanOf, mostOf, quantileOf } from "../../../cluster/lab.js";
import { pick, randomWaitS } from "../../../cluster/port.js";
import { all, sleep, type Task } from "../../../cluster/task.js";
import type { LockClient } from "../../lock/client.js";
import type { ClientMessage } from "../../lock/protocol.js";
import { openMaking, Sessioned } from "../../lock/uses.js";
import { arrivalsOf } from "./arrivals.js";
import type { LockCase } from "./case.js";

const [FILES_PER_CLIENT, CLIENTS_PER_FILE, WRITE_SHARE] = [8, 10, 0.001];
// A session, and to open and read each file.
const MESSAGES_TO_ARRIVE = 4 + 2 * FILES_PER_CLIENT;
const TRIPS_TO_MAKE_A_FILE = 8;
// A server that is busier than this has no time to work its queue off.
const OVERLOADED_USE = 0.95;
const KINDS = ["keep_alives", "reads", "writes"] as const;

function kindOf(message: ClientMessage): (typeof KINDS)[number] | undefined {
  if (message.type === "call") return message.call.call === "set-contents" ? "writes" : "reads";
  return message.type === "keep-alive" ? "keep_alives" : undefined;
}

export const scale: LockCase = {
  extraProcesses: () => 1,
  isTimed: true,
  start(cluster, rig, { clients, duration, think }) {
    const { secondS } = rig;
    const paths = Array.from(
      { length: Math.max(2 * FILES_PER_CLIENT, Math.ceil(clients / CLIENTS_PER_FILE)) },
      (_, file) => `/ls/local/${file}/file`,
    );
    const foundingS = paths.length * TRIPS_TO_MAKE_A_FILE * (2 * cluster.delayS + cluster.syncS);
    const arrivals = arrivalsOf(cluster, rig, clients, MESSAGES_TO_ARRIVE, foundingS);
    const spanS = duration * secondS;
    let fromS = arrivals.endS + rig.timing.leaseS;
    const isMeasured = (): boolean => cluster.nowS >= fromS && cluster.nowS < fromS + spanS;
    const partitionOf = new Map(rig.replicas.flatMap((replicas, partition) => replicas.map((id) => [id, partition])));
    const loads = Object.fromEntries(KINDS.map((kind) => [kind, rig.replicas.map(() => 0)]));
    const servers = [...rig.replicas, ...rig.proxies].flat();
    const served = new Map(servers.map((id) => [id, 0]));
    cluster.received.subscribe(({ to, message }) => {
      const [partition, kind] = [partitionOf.get(to), kindOf(message as ClientMessage)];
      if (!served.has(to) || !isMeasured()) return;
      served.set(to, (served.get(to) as number) + 1);
      if (partition !== undefined && kind !== undefined) loads[kind][partition]++;
    });

    const [founder] = cluster.take(1, "founder");
    cluster.start<ClientMessage>(founder, (port) => {
      function* found(client: LockClient): Task {
        for (const path of paths) yield* openMaking(client, path);
      }
      return new Sessioned(port, rig.cellFor(founder), found);
    });
    const working = new Set(cluster.take(clients, "client"));
    const callsS: number[] = [];
    const counts = { jeopardies: 0, sessions_expired: 0 };
    let operations = 0;
    for (const id of working) {
      arrivals.start(id, (port) => {
        function* work(client: LockClient): Task {
          const files = yield* all(
            Array.from({ length: FILES_PER_CLIENT }, () => openMaking(client, pick(port, paths))),
          );
          yield* all(files.map((file) => file.getStat()));
          const thinkS = (): number => randomWaitS(port, think * secondS);
          for (let waitS = thinkS(); cluster.nowS + waitS < fromS + spanS; waitS = thinkS()) {
            yield* sleep(port, waitS);
            const beganS = cluster.nowS;
            yield* port.random() < WRITE_SHARE
              ? pick(port, files).setContents(String(id))
              : pick(port, files).getStat();
            operations += Number(isMeasured());
            if (isMeasured() && cluster.nowS > beganS) callsS.push(cluster.nowS - beganS);
          }
          working.delete(id);
        }
        return new Sessioned(port, rig.cellFor(id), work, (event) => {
          counts.jeopardies += Number(event === "jeopardy");
          counts.sessions_expired += Number(event === "expired");
        });
      });
    }
    const perS = (count: number): number => count / spanS;
    const useOf = (ids: readonly number[]): number =>
      perS(mostOf(ids.map((id) => served.get(id) as number))) * cluster.serviceS;
    // A queue that overflows while clients still come has shown the limit, and the measurement begins at once.
    let clientsAtOverflow: number | null = null;
    const look = (): void => {
      if (cluster.nowS >= fromS) return;
      if (servers.some((id) => cluster.machineOf(id).inbox.droppedCount > 0))
        [fromS, clientsAtOverflow] = [cluster.nowS, [...working].filter((id) => cluster.isUp(id)).length];
      cluster.after(secondS, look);
    };
    look();
    // An overloaded cell may never finish its clients' calls. That is this case's result, and no violation.
    const isOverloaded = (): boolean => clientsAtOverflow !== null || useOf(servers) > OVERLOADED_USE;
    return {
      busyS: fromS + spanS,
      isDone: () => cluster.nowS >= fromS + spanS && (working.size === 0 || isOverloaded()),
      progress: () => clients - working.size,
      finish: () => ({
        ...Object.fromEntries(KINDS.map((kind) => [`master_${kind}_per_s`, perS(mostOf(loads[kind]))])),
        operations_per_s: perS(operations),
        master_use: useOf(rig.replicas.flat()),
        overloaded: Number(isOverloaded()),
        clients_at_overflow: clientsAtOverflow,
        call_mean_s: meanOf(callsS),
        call_p99_s: quantileOf(callsS, 0.99),
        ...counts,
      }),
    };
  },
};

// A file of the global cell, whose replicas lie on different continents, mirrored to the local one, where every client
// watches it.

import { meanOf, mostOf, sumOf } from "../../../cluster/lab.js";
import type { Port } from "../../../cluster/port.js";
import { Bell, sleep, type Task } from "../../../cluster/task.js";
import type { LockClient } from "../../lock/client.js";
import { unless } from "../../lock/handle.js";
import { Mirror } from "../../lock/mirror.js";
import type { ClientMessage } from "../../lock/protocol.js";
import { openMaking, Sessioned } from "../../lock/uses.js";
import { arrivalsOf } from "./arrivals.js";
import type { LockCase } from "./case.js";
import { CellRig, processesOf } from "./rig.js";

// In a LAN's seconds.
const WRITE_EVERY = 20;
const MESSAGES_TO_ARRIVE = 6;

// The mirror comes to this name before it comes to the file that the clients watch.
const PASSING = "brief";

/** Under faults the mirror must also follow a name that goes at once, and one that changes its kind. */
function* churn(port: Port, client: LockClient, isDirectory: boolean): Task {
  const path = `/ls/global/master/${PASSING}`;
  const brief = yield* openMaking(client, `${path}-file`, { create: { isEphemeral: true } });
  yield* sleep(port, port.random() * 4 * port.delayS);
  yield* brief.close();
  const old = yield* unless(["not-found"], client.open(path));
  if (old !== undefined) yield* old.delete();
  yield* client.open(path, { create: { isDirectory } });
}

export const mirror: LockCase = {
  extraProcesses: ({ nodes }) => nodes + 2,
  isTimed: true,
  // The global replicas and the writer come straight after the local cell, and each has a site of its own.
  wires: (values) => [
    {
      between: Array.from({ length: values.nodes + 1 }, (_, place) => processesOf(values) + 1 + place),
      delay_s: values.wan_delay_s,
      bandwidth_mbps: values.wan_mbps,
    },
  ],
  start(cluster, local, { nodes, clients, duration }) {
    const { secondS } = local;
    const arrivals = arrivalsOf(cluster, local, clients, MESSAGES_TO_ARRIVE);
    const global = new CellRig(cluster, "global", { nodes, shards: 1, proxies: 0 });
    const [[writer], [copier]] = [cluster.take(1, "writer"), cluster.take(1, "mirror")];
    const lastVersion = Math.ceil(duration / WRITE_EVERY);
    /** By version: when its write began, and how many clients have seen it or a later one. */
    const versions = Array.from({ length: lastVersion + 1 }, () => ({ writtenAtS: Number.NaN, seenBy: 0 }));
    const lagsS: number[] = [];

    cluster.start<ClientMessage>(writer, (port) => {
      function* write(client: LockClient): Task {
        const file = yield* openMaking(client, "/ls/global/master/config", { create: { contents: "0" } });
        for (let version = Number((yield* file.getContentsAndStat()).contents) + 1; version <= lastVersion; version++) {
          yield* sleep(port, arrivals.endS + version * WRITE_EVERY * secondS - cluster.nowS);
          versions[version].writtenAtS = cluster.nowS;
          yield* file.setContents(String(version));
          if (cluster.calmFromS > 0) yield* churn(port, client, version % 2 === 0);
        }
      }
      return new Sessioned(port, global.cellFor(writer), write);
    });
    cluster.start<ClientMessage>(
      copier,
      (port) =>
        new Mirror(
          port,
          { cell: global.cellFor(copier), path: "/ls/global/master" },
          { cell: local.cellFor(copier), path: "/ls/local/mirror" },
        ),
    );

    for (const id of cluster.take(clients, "client")) {
      let seen = 0;
      arrivals.start(id, (port) => {
        const changed = new Bell();
        function* watch(client: LockClient): Task {
          const open = (): ReturnType<LockClient["open"]> =>
            client.open("/ls/local/mirror/config", {
              rights: ["read"],
              events: ["contents-changed"],
              onEvent: changed.ring,
            });
          let file = yield* unless(["not-found"], open());
          for (; file === undefined; file = yield* unless(["not-found"], open())) yield* sleep(port, secondS);
          for (;;) {
            const version = Number((yield* file.getContentsAndStat()).contents);
            while (seen < version)
              if (++versions[++seen].seenBy === clients) lagsS.push(cluster.nowS - versions[seen].writtenAtS);
            yield* changed.wait();
          }
        }
        return new Sessioned(port, local.cellFor(id), watch, changed.ring);
      });
    }
    // Partitions may keep a directory that the source has deleted.
    const isAlike = (): boolean =>
      local.replicas.length > 1 ||
      local.nodeAt(`/ls/local/mirror/${PASSING}`)?.stat.isDirectory ===
        global.nodeAt(`/ls/global/master/${PASSING}`)?.stat.isDirectory;
    return {
      busyS: arrivals.endS + lastVersion * WRITE_EVERY * secondS,
      isDone: () => lagsS.length === lastVersion && isAlike(),
      progress: () => sumOf(versions.map(({ seenBy }) => seenBy)),
      finish: () => ({ mirror_lag_mean_s: meanOf(lagsS), mirror_lag_max_s: mostOf(lagsS), updates: lagsS.length }),
    };
  },
};

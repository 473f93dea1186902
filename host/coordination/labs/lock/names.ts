// Servers elect a primary, which registers its name. Clients with no library ask for it in the manner of DNS.

import { injectNow } from "../../../cluster/faults.js";
import { every } from "../../../cluster/port.js";
import type { Task } from "../../../cluster/task.js";
import type { LockClient } from "../../lock/client.js";
import { unless } from "../../lock/handle.js";
import type { ClientMessage } from "../../lock/protocol.js";
import { becomePrimary, NameFront, type NameMessage, registerName, Sessioned } from "../../lock/uses.js";
import type { LockCase } from "./case.js";
import { LockWatch } from "./lock-watch.js";

const CANDIDATES = 3;

export const names: LockCase = {
  extraProcesses: () => CANDIDATES + 1,
  start(cluster, rig, { clients, duration, think, outage }) {
    const { secondS } = rig;
    const locks = new LockWatch(cluster);
    const [front] = cluster.take(1, "name front");
    const [ttlS, endS] = [think * secondS, duration * secondS];
    let [primary, queries, crashedAtS, switchS] = [0, 0, Number.NaN, null as number | null];
    const informed = new Set<number>();

    cluster.start<ClientMessage | NameMessage>(front, (port) => new NameFront(port, rig.cellFor(front), ttlS));
    for (const id of cluster.take(CANDIDATES, "server")) {
      function* stand(client: LockClient): Task {
        const won = yield* unless(["stale-sequencer"], becomePrimary(client, "/ls/local/service/primary", `P${id}`));
        if (won === undefined) return;
        locks.onAcquired(id, won.handle, 0);
        primary = id;
        informed.clear();
        yield* registerName(client, "service", `P${id}`);
      }
      cluster.start<ClientMessage>(
        id,
        (port) => new Sessioned(port, rig.cellFor(id), stand, (event) => locks.onSession(id, event)),
      );
    }
    cluster.after(endS / 2, () => {
      if (primary === 0) return;
      injectNow(cluster, { type: "crash", node: primary, duration: outage * secondS });
      [primary, crashedAtS] = [0, cluster.nowS];
      informed.clear();
    });

    for (const id of cluster.take(clients, "client")) {
      cluster.start<NameMessage>(id, (port) => {
        port.after(port.random() * ttlS, () =>
          every(port, ttlS, () => port.send(front, { type: "query", id: ++queries, name: "Service" })),
        );
        return {
          receive(_from, message): void {
            if (message.type === "answer" && message.address === `P${primary}`) informed.add(id);
            if (informed.size === clients && crashedAtS >= 0) switchS ??= cluster.nowS - crashedAtS;
          },
        };
      });
    }
    let masterCalls = 0;
    cluster.sent.subscribe(({ from, message }) => {
      masterCalls += Number(from === front && message.type === "call");
    });
    return {
      busyS: endS,
      isDone: () => cluster.nowS >= endS && informed.size === clients,
      progress: () => informed.size,
      finish: () => ({ name_switch_s: switchS, queries, front_calls: masterCalls, primaries: locks.acquiredCount }),
    };
  },
};

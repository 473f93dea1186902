// Each client holds a lock while the master dies. Afterwards one holder is cut off, and its sequencer goes stale.

import { injectNow } from "../../../cluster/faults.js";
import { sleep, type Task } from "../../../cluster/task.js";
import type { LockClient } from "../../lock/client.js";
import { unless } from "../../lock/handle.js";
import type { ClientMessage, Sequencer } from "../../lock/protocol.js";
import { openMaking, Sessioned } from "../../lock/uses.js";
import type { LockCase } from "./case.js";
import { LockWatch } from "./lock-watch.js";

// In a LAN's seconds.
const [CRASH_AT, LOOK_EVERY] = [20, 0.05];

export const failover: LockCase = {
  extraProcesses: () => 1,
  start(cluster, rig, { clients, outage, down }) {
    const { secondS, timing } = rig;
    const locks = new LockWatch(cluster);
    const holders = cluster.take(clients, "holder");
    const [rival] = cluster.take(1, "rival");
    const pathOf = (id: number): string => `/ls/local/locks/${id}`;
    const crashAtS = CRASH_AT * secondS + cluster.random() * timing.leaseS;
    const settledAtS = crashAtS + outage * secondS + timing.graceS + timing.leaseS;
    const sequencers = new Map<number, Sequencer>();
    const counts = { locks_lost: 0, jeopardies: 0, masterless_s: 0, stale_sequencers_refused: 0 };
    let isDone = false;

    for (const id of holders) {
      cluster.start<ClientMessage>(id, (port) => {
        function* hold(client: LockClient): Task {
          if (sequencers.has(id)) return;
          const handle = yield* openMaking(client, pathOf(id));
          sequencers.set(id, yield* handle.acquire());
          locks.onAcquired(id, handle, 0);
        }
        return new Sessioned(port, rig.cellFor(id), hold, (event) => {
          locks.onSession(id, event);
          counts.jeopardies += Number(event === "jeopardy" && cluster.nowS < settledAtS);
        });
      });
    }
    cluster.after(crashAtS, () => {
      const [replicas] = rig.replicas;
      const master = rig.masterOf() ?? replicas[0];
      injectNow(cluster, {
        type: "crash",
        node: [master, ...replicas.filter((id) => id !== master)].slice(0, down),
        duration: outage * secondS,
      });
      const look = (): void => {
        counts.masterless_s = cluster.nowS - crashAtS;
        if (rig.masterOf() === undefined) cluster.after(LOOK_EVERY * secondS, look);
      };
      look();
    });

    cluster.start<ClientMessage>(rival, (port) => {
      function* takeOver(client: LockClient): Task {
        yield* sleep(port, settledAtS - cluster.nowS);
        counts.locks_lost = 0;
        for (const sequencer of sequencers.values())
          counts.locks_lost += Number(!(yield* client.checkSequencer(sequencer)));
        const isCalm = cluster.calmFromS === 0 && cluster.network.disturbedCount === 0;
        // A client needs a few tries to find the new master.
        const isShort = counts.masterless_s < timing.graceS - rig.replicas[0].length * timing.longestRetryS;
        cluster.check(
          !isCalm || !isShort || counts.locks_lost === 0,
          `${counts.locks_lost} locks are lost in an outage shorter than the grace period`,
        );

        const [loser] = holders;
        injectNow(cluster, { type: "partition", node: loser, duration: timing.longestLeaseS + timing.graceS });
        const handle = yield* openMaking(client, pathOf(loser));
        yield* handle.acquire();
        locks.onAcquired(rival, handle, 0);
        const stale = sequencers.get(loser);
        if (stale !== undefined) {
          handle.setSequencer(stale);
          const isRefused =
            !(yield* client.checkSequencer(stale)) &&
            (yield* unless(["stale-sequencer"], handle.setContents("late"))) === undefined;
          cluster.check(isRefused || !cluster.hasTrueClocks, "a stale sequencer passes");
          counts.stale_sequencers_refused = 1;
        }
        isDone = true;
      }
      return new Sessioned(port, rig.cellFor(rival), takeOver);
    });
    return {
      busyS: settledAtS,
      isDone: () => isDone,
      progress: () => locks.acquiredCount,
      finish: () => ({ ...counts, locks_acquired: locks.acquiredCount }),
    };
  },
};

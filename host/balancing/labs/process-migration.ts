import { CHANNEL_FAULTS, defineLab, meanOf, setting, spreadOf, sumOf } from "../../cluster/lab.js";
import { overReliableChannels } from "../../cluster/reliable.js";
import { conditionOf, hasRoom, type Load, type MigrationMessage, Migrator } from "../migration.js";

// In message delays.
const [SLICE, CHANGE_EVERY] = [100, 400];

export const processMigration = defineLab({
  name: "process-migration",
  summary: "Overloaded nodes move processes away, with no centre",
  nodes: setting.whole(50, 2, 300, "Nodes"),
  settings: {
    policy: setting.choice(["lbaps", "none"], "The balancer"),
    changes: setting.whole(10, 1, 1000, "Random changes of every node's load"),
    failures: setting.whole(5, 1, 1000, "L: offers in a row that a sender has declined before it gives up"),
  },
  tolerates: CHANNEL_FAULTS,
  totals: ["migrations"],
  burst: ({ nodes }) => nodes * nodes,
  start(cluster, { policy, changes, failures }) {
    const { ids, delayS } = cluster;
    const between = (low: number, high: number): number => low + Math.floor(cluster.random() * (high - low + 1));
    const loads: Load[] = ids.map(() => ({ running: between(5, 15), queued: between(20, 40) }));
    const limits: Load[] = ids.map(() => ({ running: between(10, 20), queued: between(40, 50) }));
    const totals = (): number[] => loads.map(({ running, queued }) => running + queued);
    const overloadedShare = (): number =>
      loads.filter((load, place) => !hasRoom(conditionOf(load, limits[place]))).length / ids.length;
    const migrators: Migrator[] = [];
    for (const id of policy === "lbaps" ? ids : []) {
      const peers = ids.filter((peer) => peer !== id);
      cluster.start(
        id,
        overReliableChannels<MigrationMessage>(
          (port) =>
            migrators[
              migrators.push(new Migrator(port, peers, loads[id - 1], limits[id - 1], SLICE * delayS, failures)) - 1
            ],
        ),
      );
    }

    const shares: number[] = [];
    let [due, isDone] = [sumOf(totals()), false];
    const change = (): void => {
      for (const load of loads) {
        for (const [part, reach] of [
          ["running", 2],
          ["queued", 10],
        ] as const) {
          const step = Math.max(-load[part], between(-reach, reach));
          load[part] += step;
          due += step;
        }
      }
      for (const migrator of migrators) migrator.onLoadChanged();
      cluster.after(CHANGE_EVERY * delayS, measure);
    };
    const measure = (): void => {
      if (migrators.some(({ isBalancing }) => isBalancing)) {
        cluster.after(SLICE * delayS, measure);
        return;
      }
      cluster.check(
        sumOf(totals()) === due,
        () => `the nodes have ${sumOf(totals())} processes, and should have ${due}`,
      );
      isDone = shares.push(overloadedShare()) === changes;
      if (!isDone) change();
    };
    change();
    return {
      busyS: changes * CHANGE_EVERY * delayS,
      isDone: () => isDone,
      progress: () => shares.length,
      finish: () => ({
        overloaded_share: overloadedShare(),
        overloaded_share_mean: meanOf(shares),
        load_spread: spreadOf(totals()),
        migrations: sumOf(migrators.map(({ movedCount }) => movedCount)),
      }),
    };
  },
});

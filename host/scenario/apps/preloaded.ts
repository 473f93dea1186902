// The tables that `setup: preloaded` writes into each mote's configuration. Layouts: firmware/abi/settings.ts.

import { Listeners } from "../../../firmware/abi/settings.js";
import { NO_NODE, type RouteForest } from "../../planning/routes.js";
import type { PlannedTasks } from "./tasks.js";

// A task that no schedule can serve goes as early as it can.
const BEST_EFFORT_SLOT = 1;

export function routeTables({ wakeSlots, paths, plans }: PlannedTasks): number[][] {
  const tables = wakeSlots.map((): number[] => []);
  for (const [task, path] of paths.entries()) {
    for (const [hop, node] of path.entries()) {
      const next = path[Math.min(hop + 1, path.length - 1)];
      tables[node].push(path[0], (wakeSlots[next] << 16) | next);
      for (const schedule of plans) tables[node].push(schedule[task]?.[hop] ?? BEST_EFFORT_SLOT);
    }
  }
  return tables;
}

/** A mote beacons to those next to it on a path or in the tree that spreads from the sync root. */
export function neighbourSlotTables({ wakeSlots, paths }: PlannedTasks, syncTrees: RouteForest): number[][] {
  const listenerBySlot = wakeSlots.map(() => new Map<number, number>());
  const addListener = (node: number, listener: number): void => {
    const known = listenerBySlot[node].get(wakeSlots[listener]) ?? listener;
    listenerBySlot[node].set(wakeSlots[listener], known === listener ? listener : Listeners.Several);
  };
  const join = (a: number, b: number): void => {
    addListener(a, b);
    addListener(b, a);
  };
  for (const [node, parent] of syncTrees.parent.entries()) if (parent !== NO_NODE) join(node, parent);
  for (const path of paths) for (let hop = 1; hop < path.length; hop++) join(path[hop - 1], path[hop]);
  for (const [node, parent] of syncTrees.parent.entries())
    if (parent !== NO_NODE) listenerBySlot[parent].set(wakeSlots[node], Listeners.Downstream);
  return listenerBySlot.map((listeners) => [...listeners].map(([slot, listener]) => (slot << 16) | listener));
}

// `setup: preloaded`: the host runs the planner module, and writes each mote's tables into its configuration.

import { BootTime, Listeners, Setting } from "../../../firmware/abi/settings.js";
import { planLists } from "../../planning/lists.js";
import { solve } from "../../planning/optimal.js";
import { schedulesTasks } from "../../planning/planner.js";
import type { Schedule } from "../../planning/problem.js";
import { NO_NODE, type RouteForest } from "../../planning/routes.js";
import type { Scenario } from "../scenario.js";
import { isSteady } from "../traits.js";
import type { PlanFacts } from "./app.js";
import type { Collection, Setup } from "./collect.js";
import { AgreedTime, CrystalTime } from "./network-time.js";
import { averagesClocks, followsUtc, SyncSetup, timekeepersBootTime } from "./sync-setup.js";
import { activeSlotsOf, pathsOf, planCountOf } from "./tasks.js";

type Paths = readonly (readonly number[])[];

// A task that no schedule can serve goes as early as it can.
const BEST_EFFORT_SLOT = 1;

/** The trees of several sinks share no node, so each is a problem of its own. */
function problemsOf({ traffic }: Scenario, paths: Paths): number[][] {
  const tasksByTree = new Map<number, number[]>();
  for (const [task, path] of paths.entries()) {
    const tree = traffic === "walk" ? NO_NODE : path[path.length - 1];
    if (!tasksByTree.has(tree)) tasksByTree.set(tree, []);
    tasksByTree.get(tree)?.push(task);
  }
  return [...tasksByTree.values()];
}

async function planTasks(
  { scenario, common: { wakeSlots } }: Collection,
  paths: Paths,
  planner: WebAssembly.Module,
): Promise<{ lists: number[][]; plan: PlanFacts }> {
  const { period, deadline, hop_limit: hopLimit, scheduler } = scenario;
  const plan = { peakLoad: 0, unschedulable: 0, isProved: scheduler === "optimal" ? true : undefined };
  const schedules: Schedule[] = [];
  for (let round = 0; round < planCountOf(scenario); round++) {
    const activeSlot = activeSlotsOf(scenario, wakeSlots, round);
    const schedule: Schedule = paths.map(() => null);
    for (const tasks of problemsOf(scenario, paths)) {
      const problem = { period, hopLimit, activeSlot, tasks: tasks.map((task) => ({ path: paths[task], deadline })) };
      const solution = await solve(planner, problem, scheduler, scenario.solver_limit_s);
      for (const [index, task] of tasks.entries()) schedule[task] = solution.schedule[index];
      plan.peakLoad = Math.max(plan.peakLoad, solution.peakLoad);
      plan.isProved &&= solution.proved;
    }
    plan.unschedulable = Math.max(plan.unschedulable, schedule.filter((slots) => slots === null).length);
    schedules.push(schedule);
  }
  const lists = wakeSlots.map((): number[] => []);
  for (const [task, path] of paths.entries()) {
    for (const [hop, node] of path.entries()) {
      const next = path[Math.min(hop + 1, path.length - 1)];
      lists[node].push(path[0], (wakeSlots[next] << 16) | next);
      for (const schedule of schedules) lists[node].push(schedule[task]?.[hop] ?? BEST_EFFORT_SLOT);
    }
  }
  return { lists, plan };
}

/** A mote beacons to those next to it on a path or in the tree that spreads from the sync root. */
function neighbourSlotTables(wakeSlots: readonly number[], paths: Paths, syncTrees: RouteForest): number[][] {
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

export async function preloaded(collection: Collection, planner: WebAssembly.Module): Promise<Setup> {
  const { scenario, network, motes, common, span, allTicks } = collection;
  const { wakeSlots, timing } = common;
  const allPaths = pathsOf(scenario, network);
  const paths = allPaths.filter((path) => path.length > 1);
  const survey = common.survey(scenario.traffic === "walk" ? paths : []);
  const { lists, plan } = schedulesTasks(scenario.scheduler)
    ? await planTasks(collection, paths, planner)
    : {
        lists: planLists(planner, common.sinkSettings(), scenario.scheduler, survey),
        plan: { peakLoad: null, unschedulable: 0 },
      };

  const sync = new SyncSetup(scenario, network, timing);
  const { root } = sync.trees;
  // Without slots, one broadcast reaches every neighbour.
  const syncParents = new Set(sync.trees.parent);
  const neighbourSlots =
    scenario.mac === "slot"
      ? neighbourSlotTables(wakeSlots, paths, sync.trees)
      : wakeSlots.map((slot, node) => [
          (slot << 16) | (syncParents.has(node) ? Listeners.Downstream : Listeners.Several),
        ]);
  const isAgreed = averagesClocks(scenario) || followsUtc(scenario);
  const timekeeperOf = (node: number): number => (scenario.sync === "none" ? node : root[node]);
  const time = isAgreed ? new AgreedTime(motes, root, scenario.clock.tick_hz) : new CrystalTime(motes, timekeeperOf);
  const lastToFinish = paths.map((path) => (isSteady(scenario) ? path[0] : path[path.length - 1]));
  time.await(allTicks, [...network.sinks, ...lastToFinish], (timeNs) => {
    span.endNs = timeNs;
  });
  const hasTask = new Set(paths.map(([source]) => source));

  return {
    sourcesWithTask: [...hasTask],
    cutOffSources: allPaths.filter((path) => path.length === 1).map(([source]) => source),
    plan,
    island: root,
    routes: scenario.traffic === "walk" ? undefined : network.routes,
    ticksSinceStart: (node) => time.ticksAt(node),
    configure(address, config, hasRebooted) {
      // A first boot is preloaded with the time. After that, only a timekeeper's real-time clock still has it.
      // Berkeley's round trips are about the master's crystal, which the network's time has left by a late boot.
      const isHandedTime = !hasRebooted && (scenario.sync !== "berkeley" || motes.world.kernel.nowNs === 0);
      const otherwise = timekeeperOf(address) === address ? timekeepersBootTime(scenario) : BootTime.Unknown;
      sync.configure(address, config, isHandedTime ? BootTime.Exact : otherwise, time.ticksAt(address));
      config.set(Setting.HasTask, Number(hasTask.has(address)));
      config.addTable(Setting.NeighbourSlotTable, neighbourSlots[address]);
      config.set(Setting.NeighbourSlotCount, neighbourSlots[address].length);
      config.addTable(Setting.PlanTable, lists[address]);
      config.set(Setting.PlanWords, lists[address].length);
    },
  };
}

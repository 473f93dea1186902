import { Random } from "../../kernel/random.js";
import { plan, type Scheduler } from "../../planning/planner.js";
import { checkStopCount, type Problem, peakLoadOf, type Schedule } from "../../planning/problem.js";
import { randomWalk } from "../../planning/walks.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";

export interface PlannedTasks {
  /** By node. */
  readonly wakeSlots: readonly number[];
  /** Of the sources that have one, by rising source. */
  readonly paths: readonly (readonly number[])[];
  readonly sourcesWithoutPath: readonly number[];
  /** Round r follows plan r mod their number. */
  readonly plans: readonly Schedule[];
  readonly peakLoad: number;
  /** In the plan that has the most. */
  readonly unschedulable: number;
}

function pathsOf(scenario: Scenario, network: Network, sources: readonly number[], planCount: number): number[][] {
  if (scenario.traffic === "tree") {
    const { routes } = network;
    checkStopCount(planCount * sources.reduce((stops, source) => stops + routes.hops[source] + 1, 0));
    return sources.map((source) => routes.pathFrom(source));
  }
  checkStopCount(planCount * sources.length * (scenario.walk_hops + 1));
  const random = new Random(scenario.seed, "walks");
  const nextHops = network.labels.map((_, node) => network.quality.usableNextHops(node));
  return sources.map((source) => randomWalk(source, scenario.walk_hops, (node) => nextHops[node], random));
}

/** Rounds start one deadline apart, and so on different parts of the period until the two line up again. */
function planCountOf({ rounds, deadline, period }: Scenario): number {
  let count = 1;
  while (count < rounds && (count * deadline) % period !== 0) count++;
  return count;
}

/** The trees of several sinks share no node, so each is a problem of its own. */
function planTreeByTree(planner: WebAssembly.Module, problem: Problem, scheduler: Scheduler): Schedule {
  const tasksBySink = new Map<number, number[]>();
  for (const [task, { path }] of problem.tasks.entries()) {
    const sink = path[path.length - 1];
    if (!tasksBySink.has(sink)) tasksBySink.set(sink, []);
    tasksBySink.get(sink)?.push(task);
  }
  const schedule: Schedule = problem.tasks.map(() => null);
  for (const tasks of tasksBySink.values()) {
    const own = plan(planner, { ...problem, tasks: tasks.map((task) => problem.tasks[task]) }, scheduler);
    for (const [index, task] of tasks.entries()) schedule[task] = own[index];
  }
  return schedule;
}

export function planTasks(scenario: Scenario, network: Network, planner: WebAssembly.Module): PlannedTasks {
  const { period, deadline } = scenario;
  const random = new Random(scenario.seed, "wake slots");
  const wakeSlots = network.labels.map(() => 1 + random.below(period));
  const planCount = planCountOf(scenario);
  const allPaths = pathsOf(scenario, network, network.sources, planCount);
  const paths = allPaths.filter((path) => path.length > 1);
  const tasks = paths.map((path) => ({ path, deadline }));

  let [peakLoad, unschedulable] = [0, 0];
  const plans = Array.from({ length: planCount }, (_, round) => {
    const slotsGone = (round * deadline) % period;
    const activeSlot = wakeSlots.map((slot) => ((slot - 1 - slotsGone + period) % period) + 1);
    const problem = { period, hopLimit: scenario.hop_limit, activeSlot, tasks };
    const schedule =
      scenario.traffic === "tree"
        ? planTreeByTree(planner, problem, scenario.scheduler)
        : plan(planner, problem, scenario.scheduler);
    peakLoad = Math.max(peakLoad, peakLoadOf(problem, schedule));
    unschedulable = Math.max(unschedulable, schedule.filter((slots) => slots === null).length);
    return schedule;
  });
  const sourcesWithoutPath = allPaths.filter((path) => path.length === 1).map(([source]) => source);
  return { wakeSlots, paths, sourcesWithoutPath, plans, peakLoad, unschedulable };
}

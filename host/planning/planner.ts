// Calls the firmware's planners: the host has no scheduling logic of its own.

import { Planner, PlanStatus } from "../../firmware/abi/planner.js";
import { InputError, RunError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { explainTrap } from "../mote/core.js";
import { PAGE_BYTES } from "../mote/shared-layout.js";
import { checkStopCount, type Problem, type Schedule } from "./problem.js";

/** `Planner.Own` under another name than `own` is the file of that name in firmware/schedule. */
export const PLANNERS = {
  bst: Planner.Bst,
  sat: Planner.Sat,
  sag: Planner.Sag,
  search: Planner.Search,
  // The solver starts from what the search finds.
  optimal: Planner.Search,
  dsf: Planner.Dsf,
  ddf: Planner.Ddf,
  tdma: Planner.Tdma,
  own: Planner.Own,
};
export type Scheduler = keyof typeof PLANNERS;
export const SCHEDULERS = Object.keys(PLANNERS) as [Scheduler, ...Scheduler[]];

/** The others are given links and not paths, so they cannot solve a bare problem. */
export function schedulesTasks(scheduler: Scheduler): boolean {
  return PLANNERS[scheduler] < Planner.Dsf;
}

/** What a module needs built in, to plan with that scheduler. */
export function plannerLayersOf(scheduler: Scheduler): Record<string, string> {
  return PLANNERS[scheduler] === Planner.Own && scheduler !== "own" ? { schedule: scheduler } : {};
}

interface PlannerExports {
  memory: WebAssembly.Memory;
  _start(): void;
  begin(period: number, hopLimit: number, nodeCount: number, taskCount: number, stopCount: number): void;
  activeSlots(): number;
  deadlines(): number;
  sourceStops(): number;
  stopNodes(): number;
  stopSlots(): number;
  plan(planner: Planner): number;
  beginSurvey(nodeCount: number, linkCount: number, walkStopCount: number): void;
  addNode(node: number, wakeSlot: number, isSink: number, isCrowded: number): void;
  addLink(from: number, to: number, chance: number, isToParent: number): void;
  addStop(source: number, node: number): void;
  planLists(planner: Planner): void;
  listOf(node: number): number;
  unplacedPackets(): number;
  unservedSources(): number;
}

/** `settings` are a mote's configuration, which the planners that are given links read. */
export function instantiate(module: WebAssembly.Module, settings: ArrayLike<number> = []): PlannerExports {
  // The only thing that the planner reports is that it needs more memory.
  const trace = (_event: number, _table: number, neededBytes: number): void => {
    const { byteLength } = planner.memory.buffer;
    planner.memory.grow(Math.ceil(Math.max((neededBytes >>> 0) - byteLength, byteLength / 8) / PAGE_BYTES));
  };
  const planner = new WebAssembly.Instance(module, { hal: { trace, config: (index: number) => settings[index] ?? 0 } })
    .exports as unknown as PlannerExports;
  planner._start();
  return planner;
}

function checkLoadTableSize({ tasks, period, activeSlot }: Problem, scheduler: Scheduler): void {
  const periods = Math.ceil(tasks.reduce((last, task) => Math.max(last, task.deadline), 1) / period);
  if (periods * activeSlot.length <= LIMITS.sagCells) return;
  throw new InputError(
    `${scheduler} keeps a load for each node in each period, and ${withCommas(activeSlot.length)} nodes by ${withCommas(periods)} periods pass its limit of ${withCommas(LIMITS.sagCells)}: shorten the deadline`,
  );
}

function planAsUser(planner: PlannerExports): number {
  try {
    return planner.plan(Planner.Own);
  } catch (error) {
    const reason = explainTrap(error);
    throw reason === undefined ? error : new RunError(`your planner ${reason}`);
  }
}

export function plan(module: WebAssembly.Module, problem: Problem, scheduler: Scheduler): Schedule {
  const { period, hopLimit = LIMITS.deadlineSlots, activeSlot, tasks } = problem;
  const stopCount = tasks.reduce((count, task) => count + task.path.length, 0);
  checkStopCount(stopCount);
  if (PLANNERS[scheduler] >= Planner.Sag) checkLoadTableSize(problem, scheduler);

  const planner = instantiate(module);
  const wordsAt = (address: number): Int32Array => new Int32Array(planner.memory.buffer, address);
  planner.begin(period, hopLimit, activeSlot.length, tasks.length, stopCount);
  wordsAt(planner.activeSlots()).set(activeSlot);
  wordsAt(planner.deadlines()).set(tasks.map((task) => task.deadline));
  const sourceStops = [0];
  const stopNodes = wordsAt(planner.stopNodes());
  for (const [index, { path }] of tasks.entries()) {
    stopNodes.set(path, sourceStops[index]);
    sourceStops.push(sourceStops[index] + path.length);
  }
  wordsAt(planner.sourceStops()).set(sourceStops);

  const status = PLANNERS[scheduler] === Planner.Own ? planAsUser(planner) : planner.plan(PLANNERS[scheduler]);
  if (status !== PlanStatus.Done) {
    throw new InputError(`sat needs paths that form a tree to one sink, and tasks[${status}] leaves it: use sag`);
  }
  const slots = wordsAt(planner.stopSlots());
  return tasks.map(({ path }, task) => {
    const firstHop = sourceStops[task] + 1;
    return slots[firstHop] === 0 ? null : path.slice(1).map((_, hop) => slots[firstHop + hop]);
  });
}

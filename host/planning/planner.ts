// Calls the firmware's planners: the host has no scheduling logic of its own.

import { Table, TraceEvent } from "../../firmware/abi/interface.js";
import { Planner, PlanStatus } from "../../firmware/abi/planner.js";
import { InputError, RunError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { explainTrap } from "../mote/core.js";
import { FUEL_EXPORT, PAGE_BYTES } from "../mote/shared-layout.js";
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
  /** Only a user's has it. */
  [FUEL_EXPORT]?: WebAssembly.Global;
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

/** A count and not a clock stops a user's planner, so that it fares the same on every machine. */
const TURNS_PER_SECOND = 50_000_000;
const ADDRESSABLE_BYTES = 2 ** 32 - PAGE_BYTES;

class OutOfMemory extends RunError {
  constructor(readonly maxBytes: number) {
    super(
      `planning needs more than ${withCommas(maxBytes / 2 ** 20)} MiB of memory: use a smaller network or deadline`,
    );
  }
}

function link(module: WebAssembly.Module, settings: ArrayLike<number>, maxBytes: number): PlannerExports {
  const trace = (event: number, table: number, signedBytes: number): void => {
    if (event !== TraceEvent.TableFull || table !== Table.Memory) return;
    const [{ byteLength }, neededBytes] = [planner.memory.buffer, signedBytes >>> 0];
    if (neededBytes > maxBytes) throw new OutOfMemory(maxBytes);
    const wantedBytes = Math.min(maxBytes, Math.max(neededBytes, byteLength * 1.125));
    planner.memory.grow(Math.ceil((wantedBytes - byteLength) / PAGE_BYTES));
  };
  const planner = new WebAssembly.Instance(module, { hal: { trace, config: (index: number) => settings[index] ?? 0 } })
    .exports as unknown as PlannerExports;
  return planner;
}

/** One of ours. `settings` are a mote's configuration, which the planners that are given links read. */
export function instantiate(module: WebAssembly.Module, settings: ArrayLike<number> = []): PlannerExports {
  const planner = link(module, settings, ADDRESSABLE_BYTES);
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

function planOn(planner: PlannerExports, problem: Problem, stopCount: number, scheduler: Scheduler): Schedule {
  const { period, hopLimit = LIMITS.deadlineSlots, activeSlot, tasks } = problem;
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

  const status = planner.plan(PLANNERS[scheduler]);
  if (status !== PlanStatus.Done) {
    throw new InputError(`sat needs paths that form a tree to one sink, and tasks[${status}] leaves it: use sag`);
  }
  const slots = wordsAt(planner.stopSlots());
  return tasks.map(({ path }, task) => {
    const firstHop = sourceStops[task] + 1;
    return slots[firstHop] === 0 ? null : path.slice(1).map((_, hop) => slots[firstHop + hop]);
  });
}

function explainOwnFault(error: unknown, fuel: WebAssembly.Global | undefined, turns: number): string | undefined {
  if (error instanceof OutOfMemory)
    return `asked for more than ${withCommas(error.maxBytes / 2 ** 20)} MiB of memory, which is the limit`;
  if (fuel !== undefined && fuel.value < 0n)
    return `kept running past ${withCommas(turns)} loop turns and calls: if it does end, raise solver_limit_s (--time-limit for schedule)`;
  // The host reads the answer through the problem's own pointers.
  return explainTrap(error) ?? (error instanceof RangeError ? "wrote over its problem" : undefined);
}

/** `timeLimitS` is for a user's planner. */
export function plan(module: WebAssembly.Module, problem: Problem, scheduler: Scheduler, timeLimitS: number): Schedule {
  const stopCount = problem.tasks.reduce((count, task) => count + task.path.length, 0);
  checkStopCount(stopCount);
  if (PLANNERS[scheduler] >= Planner.Sag) checkLoadTableSize(problem, scheduler);
  if (PLANNERS[scheduler] !== Planner.Own) return planOn(instantiate(module), problem, stopCount, scheduler);

  // As much as it could have on a gateway.
  const planner = link(module, [], LIMITS.gatewayMemoryBytes);
  const [fuel, turns] = [
    planner[FUEL_EXPORT],
    Math.min(Number.MAX_SAFE_INTEGER, Math.ceil(timeLimitS * TURNS_PER_SECOND)),
  ];
  if (fuel !== undefined) fuel.value = BigInt(turns);
  try {
    planner._start();
    return planOn(planner, problem, stopCount, scheduler);
  } catch (error) {
    const reason = explainOwnFault(error, fuel, turns);
    throw reason === undefined ? error : new RunError(`your planner ${reason}`);
  }
}

import { InputError, quote, RunError, suggest, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";

export interface Task {
  /** From the source on; no node twice. */
  readonly path: readonly number[];
  /** The last slot in which the final node may receive it. */
  readonly deadline: number;
}

export interface Problem {
  readonly period: number;
  /** The most slots between a node's receiving a task and the next one's. No limit if left out. */
  readonly hopLimit?: number;
  /** By node, 1 to `period`. */
  readonly activeSlot: readonly number[];
  readonly tasks: readonly Task[];
}

/** Per task, the slot in which each node after the source receives it, or null if no schedule can serve it. */
export type Schedule = (number[] | null)[];

/** The most tasks that one node receives in one slot. */
export function peakLoadOf(problem: Problem, schedule: Schedule): number {
  const loadBySlot = Array.from(problem.activeSlot, (): Map<number, number> | undefined => undefined);
  let peak = 0;
  for (const [task, slots] of schedule.entries()) {
    for (let hop = 0; slots !== null && hop < slots.length; hop++) {
      const node = problem.tasks[task].path[hop + 1];
      loadBySlot[node] ??= new Map();
      const load = (loadBySlot[node].get(slots[hop]) ?? 0) + 1;
      loadBySlot[node].set(slots[hop], load);
      peak = Math.max(peak, load);
    }
  }
  return peak;
}

export function checkStopCount(stopCount: number): void {
  if (stopCount <= LIMITS.pathStops) return;
  throw new InputError(
    `the tasks' paths have ${withCommas(stopCount)} stops in all; the limit is ${withCommas(LIMITS.pathStops)}`,
  );
}

function refuse(place: string, expected: string, value: unknown): never {
  const found =
    value === undefined ? "is missing" : typeof value === "object" && value !== null ? "is not" : `is ${quote(value)}`;
  throw new InputError(`${place} must be ${expected}, and ${found}`);
}

function wholeNumber(value: unknown, low: number, high: number, place: () => string): number {
  if (Number.isInteger(value) && (value as number) >= low && (value as number) <= high) return value as number;
  return refuse(place(), `a whole number from ${low} to ${withCommas(high)}`, value);
}

/** Keys may be spelt in any letter case, with or without `_` and `-`. */
function fieldsOf(value: unknown, known: readonly string[], place: string): unknown[] {
  if (typeof value !== "object" || value === null || Array.isArray(value))
    refuse(place, `an object with ${known.join(", ")}`, value);
  const fields: unknown[] = [];
  for (const [key, field] of Object.entries(value)) {
    const index = known.findIndex(
      (name) => name === key || name.toLowerCase() === key.toLowerCase().replace(/[-_ ]/g, ""),
    );
    if (index < 0) throw new InputError(`${place} has an unknown key ${quote(key)}: ${suggest(key, known)}`);
    if (index in fields) throw new InputError(`${place} gives ${known[index]} twice`);
    fields[index] = field;
  }
  return fields;
}

function listOf(value: unknown, minLength: number, place: string, expected: string): unknown[] {
  return Array.isArray(value) && value.length >= minLength ? value : refuse(place, expected, value);
}

/** Checked by hand rather than by schema: problems run to millions of numbers. */
export function checkProblem(input: unknown): Problem {
  const [periodField, hopLimit, activeSlots, taskList] = fieldsOf(
    input,
    ["period", "hopLimit", "activeSlot", "tasks"],
    "the problem",
  );
  const period = wholeNumber(periodField, 1, LIMITS.periodSlots, () => "period");
  const activeSlot = Array.from(
    listOf(activeSlots, 1, "activeSlot", "a list with a slot for each node"),
    (slot, node) => wholeNumber(slot, 1, period, () => `activeSlot[${node}]`),
  );
  const lastTaskAt = new Int32Array(activeSlot.length).fill(-1);
  const tasks = Array.from(listOf(taskList, 0, "tasks", "a list"), (task, index): Task => {
    const [nodes, deadline] = fieldsOf(task, ["path", "deadline"], `tasks[${index}]`);
    const path = Array.from(listOf(nodes, 2, `tasks[${index}].path`, "a list of at least 2 nodes"), (field, hop) => {
      const node = wholeNumber(field, 0, activeSlot.length - 1, () => `tasks[${index}].path[${hop}]`);
      if (lastTaskAt[node] === index)
        throw new InputError(`tasks[${index}].path visits node ${node} twice: cut the loop out`);
      lastTaskAt[node] = index;
      return node;
    });
    return { path, deadline: wholeNumber(deadline, 1, LIMITS.deadlineSlots, () => `tasks[${index}].deadline`) };
  });
  const hasLimit = hopLimit !== undefined && hopLimit !== null;
  return {
    period,
    activeSlot,
    tasks,
    hopLimit: hasLimit ? wholeNumber(hopLimit, 0, LIMITS.deadlineSlots, () => "hopLimit") : undefined,
  };
}

/** Refuses a user's schedule that no mote could follow, since its peak load would mean nothing. */
export function checkSchedule(
  { period, hopLimit = Number.POSITIVE_INFINITY, activeSlot, tasks }: Problem,
  schedule: Schedule,
): void {
  for (const [task, slots] of schedule.entries()) {
    for (const [hop, slot] of slots?.entries() ?? []) {
      const node = tasks[task].path[hop + 1];
      const previous = slots?.[hop - 1] ?? 1;
      const [, fault] =
        [
          [slot < previous, "before it has got so far"],
          [(slot - activeSlot[node]) % period !== 0, "in which that node sleeps"],
          [slot > tasks[task].deadline, "after its deadline"],
          [hop > 0 && slot - previous > hopLimit, "past the hop limit"],
        ].find(([isBroken]) => isBroken) ?? [];
      if (fault !== undefined)
        throw new RunError(`your planner sends task ${task} to node ${node} in slot ${slot}, ${fault}`);
    }
  }
}

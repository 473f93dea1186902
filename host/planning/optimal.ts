// The least peak load, as an integer program for HiGHS.

import { Planner } from "../../firmware/abi/planner.js";
import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { PLANNERS, plan, type Scheduler } from "./planner.js";
import { checkSchedule, type Problem, peakLoadOf, type Schedule } from "./problem.js";

export const DEFAULT_TIME_LIMIT_S = 60;

export interface Solution {
  /** W: the most tasks that one node receives in one slot. */
  readonly peakLoad: number;
  readonly schedule: Schedule;
  /** From `optimal` alone: false if the solver ran out of time before it could prove that none is better. */
  readonly proved?: boolean;
}

let solver: ReturnType<typeof loadSolver> | undefined;

async function loadSolver(): Promise<import("highs").Highs> {
  const { default: load } = await import("highs");
  return (load as unknown as () => Promise<import("highs").Highs>)();
}

/** By task and hop, the slots that it could have; `null` for a task that no schedule can serve. */
function windowsOf({ period, tasks }: Problem, earliest: Schedule): (number[][] | null)[] {
  let variables = 0;
  return earliest.map((slots, task) => {
    if (slots === null) return null;
    let latest = tasks[task].deadline;
    return slots
      .toReversed()
      .map((first) => {
        const count = Math.floor((latest - first) / period) + 1;
        latest = first + (count - 1) * period;
        variables += count;
        if (variables <= LIMITS.optimalVariables)
          return Array.from({ length: count }, (_, step) => first + step * period);
        throw new InputError(
          `optimal needs a variable for each slot that each hop could take, and its limit is ${withCommas(LIMITS.optimalVariables)}: use search`,
        );
      })
      .toReversed();
  });
}

const variableOf = (task: number, hop: number, slot: number): string => `by_${task}_${hop}_${slot}`;

/** In CPLEX's LP format. A variable says that a hop has happened by a slot, which keeps every row short. */
function programOf(
  { tasks, hopLimit = Number.POSITIVE_INFINITY }: Problem,
  windows: (number[][] | null)[],
  highestPeak: number,
): string {
  const rows: string[] = [];
  const variables: string[] = [];
  const termsByCell = new Map<string, string[]>();
  for (const [task, hops] of windows.entries()) {
    for (const [hop, slots] of hops?.entries() ?? []) {
      const lastBy = (other: number, slot: number): string | undefined => {
        const found = hops?.[other]?.findLast((one) => one <= slot);
        return found === undefined ? undefined : variableOf(task, other, found);
      };
      rows.push(`${variableOf(task, hop, slots[slots.length - 1])} = 1`);
      for (const [index, slot] of slots.entries()) {
        const name = variableOf(task, hop, slot);
        const earlier = index === 0 ? "" : ` - ${variableOf(task, hop, slots[index - 1])}`;
        variables.push(name);
        if (index > 0) rows.push(`${name}${earlier} >= 0`);
        if (hop > 0) rows.push(`${lastBy(hop - 1, slot)} - ${name} >= 0`);
        if (hop + 1 < (hops?.length ?? 0) && hopLimit < tasks[task].deadline)
          rows.push(`${lastBy(hop + 1, slot + hopLimit)} - ${name} >= 0`);
        const cell = `${tasks[task].path[hop + 1]} ${slot}`;
        if (!termsByCell.has(cell)) termsByCell.set(cell, []);
        termsByCell.get(cell)?.push(name + earlier);
      }
    }
  }
  for (const terms of termsByCell.values()) rows.push(`${terms.join(" + ")} - peak <= 0`);
  return [
    "Minimize",
    "peak",
    "Subject To",
    ...rows,
    "Bounds",
    `1 <= peak <= ${highestPeak}`,
    "General",
    "peak",
    "Binary",
    ...variables,
    "End",
  ].join("\n");
}

/** Asks the solver for a schedule with a lower peak than the one given. */
async function improve(problem: Problem, earliest: Schedule, known: Solution, timeLimitS: number): Promise<Solution> {
  if (known.peakLoad <= 1) return { ...known, proved: true };
  const windows = windowsOf(problem, earliest);
  solver ??= loadSolver();
  const answer = (await solver).solve(programOf(problem, windows, known.peakLoad - 1), {
    time_limit: timeLimitS,
    mip_rel_gap: 0,
  });
  if (answer.Status === "Infeasible") return { ...known, proved: true };
  const hasHappened = (name: string): boolean =>
    ((answer.Columns[name] as { Primal?: number } | undefined)?.Primal ?? 0) > 0.5;
  if (!Number.isFinite(answer.ObjectiveValue) || !hasHappened("peak")) return { ...known, proved: false };
  const schedule = windows.map(
    (hops, task) =>
      hops?.map((slots, hop) => slots.find((slot) => hasHappened(variableOf(task, hop, slot))) ?? 0) ?? null,
  );
  return { peakLoad: peakLoadOf(problem, schedule), schedule, proved: answer.Status === "Optimal" };
}

/** `startFrom` is for tests: with a poor start, the solver has to find the optimum and not only confirm it. */
export async function solve(
  planner: WebAssembly.Module,
  problem: Problem,
  scheduler: Scheduler,
  timeLimitS: number,
  startFrom: Scheduler = scheduler,
): Promise<Solution> {
  const schedule = plan(planner, problem, startFrom, timeLimitS);
  if (PLANNERS[scheduler] === Planner.Own) checkSchedule(problem, schedule);
  const known = { peakLoad: peakLoadOf(problem, schedule), schedule };
  return scheduler === "optimal"
    ? improve(problem, plan(planner, problem, "bst", timeLimitS), known, timeLimitS)
    : known;
}

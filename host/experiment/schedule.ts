import { plannerFromBytes, plannerModule } from "../flash/images.js";
import { InputError, quote, suggest } from "../kernel/errors.js";
import { DEFAULT_TIME_LIMIT_S, type Solution, solve } from "../planning/optimal.js";
import { plannerLayersOf, SCHEDULERS, type Scheduler, schedulesTasks } from "../planning/planner.js";
import { checkProblem, type Problem } from "../planning/problem.js";
import { readInput } from "./files.js";

export type { Solution };

export const TASK_SCHEDULERS: readonly Scheduler[] = SCHEDULERS.filter(schedulesTasks);

/** Solves a bare scheduling problem with the firmware's own planner. `timeLimitS` is for `optimal` and `own`, `planner` for `own`. */
export async function schedule(
  problem: Problem,
  scheduler: Scheduler = "sat",
  { timeLimitS = DEFAULT_TIME_LIMIT_S, planner }: { timeLimitS?: number; planner?: string } = {},
): Promise<Solution> {
  if (!SCHEDULERS.includes(scheduler)) {
    throw new InputError(`unknown scheduler ${quote(scheduler)}: ${suggest(String(scheduler), TASK_SCHEDULERS)}`);
  }
  if (!schedulesTasks(scheduler))
    throw new InputError(`${scheduler} needs a network's links, which a bare problem lacks: use it with run or sweep`);
  if (!(timeLimitS > 0)) throw new InputError("the time limit must be a number of seconds above 0");
  if ((scheduler === "own") !== (planner !== undefined))
    throw new InputError("scheduler own and a planner module go together: give both or neither");
  const module = await (planner === undefined
    ? plannerModule(plannerLayersOf(scheduler))
    : plannerFromBytes(await readInput(planner), planner));
  return solve(module, checkProblem(problem), scheduler, timeLimitS);
}

import { plannerModule } from "../flash/images.js";
import { InputError, quote, suggest } from "../kernel/errors.js";
import { plan, SCHEDULERS, type Scheduler } from "../planning/planner.js";
import { checkProblem, type Problem, peakLoadOf, type Schedule } from "../planning/problem.js";

export interface Solution {
  /** W: the most tasks that one node receives in one slot. */
  readonly peakLoad: number;
  readonly schedule: Schedule;
}

/** Solves a bare scheduling problem with the firmware's own planner. */
export async function schedule(problem: Problem, scheduler: Scheduler = "sat"): Promise<Solution> {
  if (!SCHEDULERS.includes(scheduler)) {
    throw new InputError(`unknown scheduler ${quote(scheduler)}: ${suggest(String(scheduler), SCHEDULERS)}`);
  }
  const checked = checkProblem(problem);
  const slots = plan(await plannerModule(), checked, scheduler);
  return { peakLoad: peakLoadOf(checked, slots), schedule: slots };
}

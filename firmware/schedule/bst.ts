import { Problem } from "./problem";
import { listeningSlotFrom } from "./slots";

/** Best effort: every hop as early as possible. A task that breaks a limit even so can have no schedule. */
export function planBst(problem: Problem): void {
  for (let task = 0; task < problem.taskCount; task++) {
    if (planEarliest(problem, task)) continue;
    for (let stop = problem.sourceStop[task]; stop <= problem.lastStop(task); stop++) problem.slot[stop] = 0;
  }
}

function planEarliest(problem: Problem, task: i32): bool {
  const firstHop = problem.sourceStop[task] + 1;
  let previous = 1;
  for (let stop = firstHop; stop <= problem.lastStop(task); stop++) {
    const slot = i32(listeningSlotFrom(previous, problem.activeSlot[problem.node[stop]], problem.period));
    // The source may hold its data for as long as it likes.
    if (slot > problem.deadline[task] || (stop > firstHop && slot - previous > problem.hopLimit)) return false;
    problem.slot[stop] = slot;
    previous = slot;
  }
  return true;
}

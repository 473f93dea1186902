// SAG, a heuristic for any paths: start from best effort, and keep postponing tasks out of the cells at
// the peak. No move makes a new peak cell, so it ends, and never above where it began.

import { planBst } from "./bst";
import { NO_ITEM } from "./buckets";
import { LoadTable } from "./load-table";
import { Problem } from "./problem";
import { Words } from "./words";

export function planSag(problem: Problem): void {
  planBst(problem);
  const loads = LoadTable.of(problem);
  const taskOfStop = problem.tasksByStop();
  // A move takes cells off the peak's list, so each pass works from a copy.
  const peakCells = Words.zeroed(problem.stopCount);
  for (let moved = true; moved && loads.peak() > 1; ) {
    moved = false;
    const peak = loads.peak();
    let cellCount = 0;
    for (let cell = loads.cellsByLoad.first(peak); cell !== NO_ITEM; cell = loads.cellsByLoad.after(cell)) {
      peakCells[cellCount++] = cell;
    }
    for (let index = 0; index < cellCount; index++) {
      let stop = loads.stopsByCell.first(peakCells[index]);
      if (stop === NO_ITEM || loads.loadAfterShift(stop, 0) < peak) continue;
      while (stop !== NO_ITEM && !postpone(problem, loads, taskOfStop[stop], stop, peak)) {
        stop = loads.stopsByCell.after(stop);
      }
      if (stop !== NO_ITEM) moved = true;
    }
  }
}

/** Makes the smallest shift of the task from `stop` onward that keeps its limits and stays under the peak. */
function postpone(problem: Problem, loads: LoadTable, task: i32, stop: i32, peak: i32): bool {
  const firstHop = problem.sourceStop[task] + 1;
  const lastStop = problem.lastStop(task);
  let slack = problem.deadline[task] - problem.slot[lastStop];
  if (stop > firstHop) slack = min(slack, problem.hopLimit - (problem.slot[stop] - problem.slot[stop - 1]));

  for (let periods = 1; periods <= slack / problem.period; periods++) {
    if (!shiftIfRoom(loads, stop, lastStop, periods, peak)) continue;
    shiftIfRoom(loads, firstHop, stop - 1, periods, peak);
    return true;
  }
  return false;
}

function shiftIfRoom(loads: LoadTable, fromStop: i32, toStop: i32, periods: i32, peak: i32): bool {
  for (let stop = fromStop; stop <= toStop; stop++) {
    if (loads.loadAfterShift(stop, periods) >= peak - 1) return false;
  }
  for (let stop = fromStop; stop <= toStop; stop++) loads.shift(stop, periods);
  return true;
}

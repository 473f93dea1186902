// SAT, optimal where the paths form a tree: balance the sink, then each node in turn within the windows
// that its parent's slots leave. A node can always copy its parent's pattern, so the sink sets the peak.

import { PlanStatus } from "../abi/planner";
import { planBst } from "./bst";
import { Buckets, NO_ITEM } from "./buckets";
import { Problem } from "./problem";
import { listeningSlotFrom } from "./slots";
import { Windows } from "./windows";
import { Words } from "./words";

/** Returns `PlanStatus.Done`, or the first task that does not fit one tree with those before it. */
export function planSat(problem: Problem): i32 {
  if (problem.taskCount === 0) return PlanStatus.Done;
  const sink = problem.node[problem.lastStop(0)];
  const strayTask = findStrayTask(problem, sink);
  if (strayTask !== NO_ITEM) return strayTask;
  planBst(problem);

  // By stop: the latest slot allowed. Until a stop is balanced, `problem.slot` holds its earliest.
  const latest = Words.zeroed(problem.stopCount);
  const stopsByNode = Buckets.empty(problem.nodeCount, problem.stopCount);
  for (let task = problem.taskCount - 1; task >= 0; task--) {
    const stop = problem.lastStop(task);
    if (problem.slot[stop] === 0) continue;
    latest[stop] = problem.deadline[task];
    stopsByNode.add(sink, stop);
  }
  if (stopsByNode.first(sink) === NO_ITEM) return PlanStatus.Done;

  const windows = Windows.withCapacity(problem.taskCount);
  const pendingNodes = Words.zeroed(problem.nodeCount);
  let pendingCount = 1;
  pendingNodes[0] = sink;
  while (pendingCount > 0) {
    const node = pendingNodes[--pendingCount];
    const activeSlot = problem.activeSlot[node];
    windows.count = 0;
    for (let stop = stopsByNode.first(node); stop !== NO_ITEM; stop = stopsByNode.after(stop)) {
      const notBefore = node === sink ? problem.slot[stop] : max(problem.slot[stop], latest[stop] - problem.hopLimit);
      const opens = i32(listeningSlotFrom(notBefore, activeSlot, problem.period));
      windows.add(problem.periodOf(opens), (latest[stop] - activeSlot) / problem.period);
    }
    windows.balance();

    let item = 0;
    for (let stop = stopsByNode.first(node); stop !== NO_ITEM; stop = stopsByNode.after(stop)) {
      problem.slot[stop] = activeSlot + windows.chosen[item++] * problem.period;
      const isFirstHop = problem.slot[stop - 1] === 0;
      if (isFirstHop) continue;
      const child = problem.node[stop - 1];
      if (stopsByNode.first(child) === NO_ITEM) pendingNodes[pendingCount++] = child;
      latest[stop - 1] = problem.slot[stop];
      stopsByNode.add(child, stop - 1);
    }
  }
  return PlanStatus.Done;
}

function findStrayTask(problem: Problem, sink: i32): i32 {
  const parentPlusOne = Words.zeroed(problem.nodeCount);
  for (let task = 0; task < problem.taskCount; task++) {
    if (problem.node[problem.lastStop(task)] !== sink) return task;
    for (let stop = problem.sourceStop[task]; stop < problem.lastStop(task); stop++) {
      const known = parentPlusOne[problem.node[stop]];
      if (known !== 0 && known !== problem.node[stop + 1] + 1) return task;
      parentPlusOne[problem.node[stop]] = problem.node[stop + 1] + 1;
    }
  }
  return NO_ITEM;
}

// The planners as a module of their own. The host calls `begin`, fills in the arrays, and calls `plan`.

import { Planner, PlanStatus } from "../abi/planner";
import { planBst } from "../schedule/bst";
import { Problem } from "../schedule/problem";
import { planSag } from "../schedule/sag";
import { planSat } from "../schedule/sat";

let problem = changetype<Problem>(0);

export function begin(period: i32, hopLimit: i32, nodeCount: i32, taskCount: i32, stopCount: i32): void {
  problem = Problem.create(period, hopLimit, nodeCount, taskCount, stopCount);
}

export function activeSlots(): usize {
  return changetype<usize>(problem.activeSlot);
}

export function deadlines(): usize {
  return changetype<usize>(problem.deadline);
}

export function sourceStops(): usize {
  return changetype<usize>(problem.sourceStop);
}

export function stopNodes(): usize {
  return changetype<usize>(problem.node);
}

export function stopSlots(): usize {
  return changetype<usize>(problem.slot);
}

export function plan(planner: Planner): i32 {
  if (planner === Planner.Sat) return planSat(problem);
  if (planner === Planner.Sag) planSag(problem);
  else planBst(problem);
  return PlanStatus.Done;
}

import { Planner, PlanStatus } from "../abi/planner";
import { planBst } from "./bst";
import { planDdf } from "./ddf";
import { planDsf } from "./dsf";
import { Lists } from "./lists";
import { Problem } from "./problem";
import { planSag } from "./sag";
import { planSat } from "./sat";
import { planSearch } from "./search";
import { plan as planOwn } from "./selected";
import { Survey } from "./survey";
import { planTdma } from "./tdma/plan";

/** The schedulers that are given paths, and pick slots. */
export function planTasks(problem: Problem, planner: Planner): i32 {
  if (planner === Planner.Sat) return planSat(problem);
  if (planner === Planner.Sag) planSag(problem);
  else if (planner === Planner.Search) planSearch(problem);
  else if (planner === Planner.Own) planOwn(problem);
  else planBst(problem);
  return PlanStatus.Done;
}

/** Those that are given the links, and make each mote's list. */
export function planNetwork(survey: Survey, planner: Planner): Lists {
  if (planner === Planner.Tdma) return planTdma(survey);
  return planner === Planner.Dsf ? planDsf(survey) : planDdf(survey);
}

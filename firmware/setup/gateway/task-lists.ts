// Runs a task scheduler on the reported tree or walks, and makes each mote's list.

import { TraceEvent } from "../../abi/interface";
import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { arenaMark, releaseTo } from "../../os/arena";
import { deadlineSlots, goesToSink, IS_STEADY, planCount } from "../../routing/rounds";
import { Lists } from "../../schedule/lists";
import { LoadTable } from "../../schedule/load-table";
import { planTasks } from "../../schedule/planners";
import { Problem } from "../../schedule/problem";
import { Survey } from "../../schedule/survey";
import { Words } from "../../schedule/words";
import * as roster from "./roster";

function stopCountOf(survey: Survey, source: i32): i32 {
  if (!goesToSink) return survey.walkStops[source];
  return roster.hopsOf(source) > 0 ? roster.hopsOf(source) + 1 : 0;
}

function problemOf(survey: Survey): Problem {
  let taskCount = 0;
  let stopCount = 0;
  for (let source = 0; source < survey.nodeCount; source++) {
    taskCount += i32(stopCountOf(survey, source) > 0);
    stopCount += stopCountOf(survey, source);
  }
  const problem = Problem.create(
    survey.period,
    hal.config(Setting.HopLimitSlots),
    survey.nodeCount,
    taskCount,
    stopCount,
  );
  for (let source = 0, task = 0, stop = 0; source < survey.nodeCount; source++) {
    if (stopCountOf(survey, source) === 0) continue;
    for (
      let hop = 0, node = source;
      hop < stopCountOf(survey, source);
      hop++, node = goesToSink ? roster.parentOf(node) : 0
    ) {
      problem.node[stop++] = goesToSink ? node : survey.walkNode[survey.walkStart[source] + hop];
    }
    problem.deadline[task] = deadlineSlots;
    problem.sourceStop[++task] = stop;
  }
  return problem;
}

export function listTasks(survey: Survey): Lists {
  const problem = problemOf(survey);
  const plans = i32(planCount);
  const slots = Words.zeroed(i64(problem.stopCount) * i64(plans));
  let peakLoad = 0;
  let unschedulable = 0;
  for (let plan = 0; plan < plans; plan++) {
    const mark = arenaMark();
    for (let node = 0; node < survey.nodeCount; node++) problem.activeSlot[node] = survey.activeSlot(node, plan);
    planTasks(problem, hal.config(Setting.Planner));
    peakLoad = max(peakLoad, LoadTable.of(problem).peak());
    let unserved = 0;
    for (let task = 0; task < problem.taskCount; task++) unserved += i32(problem.slot[problem.lastStop(task)] === 0);
    unschedulable = max(unschedulable, unserved);
    for (let stop = 0; stop < problem.stopCount; stop++) slots[stop * plans + plan] = problem.slot[stop];
    releaseTo(mark);
  }
  hal.trace(TraceEvent.Planned, peakLoad, unschedulable);

  const lists = Lists.empty(survey.nodeCount);
  for (let task = 0; task < problem.taskCount; task++) {
    // Readings that are in no list go at once. With slot 1 they would wait a whole cycle at every hop.
    if (IS_STEADY && slots[problem.lastStop(task) * plans] === 0) continue;
    for (let stop = problem.sourceStop[task]; stop <= problem.lastStop(task); stop++) {
      const node = problem.node[stop];
      const next = min(stop + 1, problem.lastStop(task));
      lists.append(node, problem.node[problem.sourceStop[task]]);
      lists.append(node, survey.hopTo(problem.node[next]));
      // A task that no schedule can serve goes as early as it can.
      for (let plan = 0; plan < plans; plan++) lists.append(node, max(slots[next * plans + plan], 1));
    }
  }
  return lists;
}

// The planners as a module of their own. For a task scheduler the host calls `begin`, fills in the arrays, and
// calls `plan`. For the others it describes the network, calls `planLists`, and reads the lists.

import { Planner } from "../abi/planner";
import { Lists } from "../schedule/lists";
import { planNetwork, planTasks } from "../schedule/planners";
import { Problem } from "../schedule/problem";
import { Survey } from "../schedule/survey";
import { Words } from "../schedule/words";

export { unplacedPackets, unservedSources } from "../schedule/tdma/flows";

let survey = changetype<Survey>(0);
let lists = changetype<Lists>(0);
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
  return planTasks(problem, planner);
}

export function beginSurvey(nodeCount: i32, linkCount: i32, walkStopCount: i32): void {
  survey = Survey.create(nodeCount, linkCount, walkStopCount);
}

export function addNode(node: i32, wakeSlot: i32, isSink: bool, isCrowded: bool): void {
  survey.addNode(node, wakeSlot, isSink, isCrowded);
}

export function addLink(from: i32, to: i32, chance: i32, isToParent: bool): void {
  survey.addLink(from, to, chance, isToParent);
}

export function addStop(source: i32, node: i32): void {
  survey.addStop(source, node);
}

export function planLists(planner: Planner): void {
  lists = planNetwork(survey, planner);
}

/** The list's length, then its words. */
export function listOf(node: i32): usize {
  const words = Words.zeroed(lists.lengthOf(node) + 1);
  words[0] = lists.lengthOf(node);
  for (let cursor = lists.cursorAt(node, 0), index = 1; cursor !== 0; cursor = Lists.after(cursor))
    words[index++] = Lists.wordAt(cursor);
  return changetype<usize>(words);
}

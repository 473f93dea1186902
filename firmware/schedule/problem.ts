import { reserve } from "../os/arena";
import { Words } from "./words";

/**
 * A scheduling problem and its answer. The tasks' paths lie end to end; a "stop" is one place in that list,
 * so the stop before another on its path is one lower. No path visits a node twice.
 */
@unmanaged
export class Problem {
  period: i32 = 0;
  hopLimit: i32 = 0;
  nodeCount: i32 = 0;
  taskCount: i32 = 0;
  stopCount: i32 = 0;
  /** By node, 1 to `period`. */
  activeSlot!: Words;
  /** By task. */
  deadline!: Words;
  /** By task, and one more for the end of the last. */
  sourceStop!: Words;
  /** By stop. */
  node!: Words;
  /** By stop, the answer: when the node receives the task. 0 at a source, and all along an unschedulable task. */
  slot!: Words;

  static create(period: i32, hopLimit: i32, nodeCount: i32, taskCount: i32, stopCount: i32): Problem {
    const problem = changetype<Problem>(reserve(offsetof<Problem>()));
    problem.period = period;
    problem.hopLimit = hopLimit;
    problem.nodeCount = nodeCount;
    problem.taskCount = taskCount;
    problem.stopCount = stopCount;
    problem.activeSlot = Words.zeroed(nodeCount);
    problem.deadline = Words.zeroed(taskCount);
    problem.sourceStop = Words.zeroed(taskCount + 1);
    problem.node = Words.zeroed(stopCount);
    problem.slot = Words.zeroed(stopCount);
    return problem;
  }

  lastStop(task: i32): i32 {
    return this.sourceStop[task + 1] - 1;
  }

  /** Up to the last deadline. */
  periodCount(): i32 {
    let lastDeadline = 1;
    for (let task = 0; task < this.taskCount; task++) lastDeadline = max(lastDeadline, this.deadline[task]);
    return this.periodOf(lastDeadline) + 1;
  }

  tasksByStop(): Words {
    const tasks = Words.zeroed(this.stopCount);
    for (let task = 0; task < this.taskCount; task++) {
      for (let stop = this.sourceStop[task]; stop <= this.lastStop(task); stop++) tasks[stop] = task;
    }
    return tasks;
  }

  /** Which of its node's listening slots a slot is, from 0. */
  periodOf(slot: i32): i32 {
    return (slot - 1) / this.period;
  }
}

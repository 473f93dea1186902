// Steps that follow one another, written as a generator. Promises would run outside the simulator's time.

import type { Port } from "./port.js";

type Wait = (resume: (value: unknown) => void) => void;
export type Task<Result = void> = Generator<Wait, Result, unknown>;

/** Runs a task until it first waits. It goes on by itself from there, and ends with its process. */
export function startTask<Result>(task: Task<Result>, onDone?: (result: Result) => void): void {
  const advance = (first: unknown): void => {
    // A loop, so that a long run of waits that end at once cannot fill the stack.
    for (let value = first, goesOn = true; goesOn; ) {
      const step = task.next(value);
      if (step.done) return void onDone?.(step.value);
      let [isInside, hasResumed] = [true, false];
      goesOn = false;
      step.value((result) => {
        if (hasResumed) return;
        hasResumed = true;
        if (isInside) [value, goesOn] = [result, true];
        else advance(result);
      });
      isInside = false;
    }
  };
  advance(undefined);
}

/** Only the first call of `resume` counts. */
export function* waitFor<Result = void>(begin: (resume: (result: Result) => void) => void): Task<Result> {
  return (yield begin as Wait) as Result;
}

export function sleep(port: Pick<Port, "after">, seconds: number): Task {
  return waitFor((resume) => port.after(seconds, resume));
}

/** Keeps what a task throws, for a caller that did not start it. Calling the result returns or throws. */
export function* settled<Result>(task: Task<Result>): Task<() => Result> {
  try {
    const result = yield* task;
    return () => result;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

/** Runs tasks side by side. Once all have ended, it throws what the first of them threw. */
export function* all<Result>(tasks: readonly Task<Result>[]): Task<Result[]> {
  const outcomes: (() => Result)[] = [];
  yield* waitFor((resume) => {
    let left = tasks.length;
    if (left === 0) resume();
    for (const [index, task] of tasks.entries())
      startTask(settled(task), (outcome) => {
        outcomes[index] = outcome;
        if (--left === 0) resume();
      });
  });
  return outcomes.map((outcome) => outcome());
}

/** Until the writes so far are safe. */
export function synced({ disk }: Pick<Port, "disk">): Task {
  return waitFor((resume) => disk.sync(resume));
}

/** Wakes the task that waits for it. A ring with nobody waiting counts for the next wait. */
export class Bell {
  private hasRung = false;
  private wake?: () => void;

  readonly ring = (): void => {
    this.hasRung = true;
    this.wake?.();
  };

  *wait(): Task {
    if (!this.hasRung)
      yield* waitFor((resume) => {
        this.wake = resume;
      });
    this.hasRung = false;
  }
}

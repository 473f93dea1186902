import type { Command } from "commander";
import { readInput } from "../experiment/files.js";
import { type Solution, schedule, TASK_SCHEDULERS } from "../experiment/schedule.js";
import { InputError } from "../kernel/errors.js";
import { decodeText, errorIn, parseJson } from "../kernel/text.js";
import type { Scheduler } from "../planning/planner.js";
import { checkProblem, type Problem } from "../planning/problem.js";
import { seconds } from "./lists.js";

async function readProblem(path: string): Promise<Problem> {
  const content = parseJson(decodeText(await readInput(path), path), path);
  try {
    return checkProblem(content);
  } catch (error) {
    throw error instanceof InputError ? errorIn(path, undefined, error.message) : error;
  }
}

function describe({ tasks }: Problem, { peakLoad, schedule: slots, proved }: Solution): string {
  const lines = tasks.map(({ path: [source, ...rest] }, task) => {
    const hops = slots[task]?.map((slot, hop) => ` -> ${rest[hop]} in slot ${slot}`).join("");
    return `task ${task}: ${hops === undefined ? "no schedule can serve it" : source + hops}`;
  });
  const verdict =
    proved === undefined ? "" : proved ? ", proved optimal" : "; the solver ran out of time, so a lower one may exist";
  return [`Peak load ${peakLoad}${verdict}`, ...lines].join("\n");
}

export function define(command: Command): void {
  command
    .argument("<problem.json>", "The period, each node's active slot, and the tasks")
    .option("--scheduler <name>", TASK_SCHEDULERS.join(", "), "sat")
    .option("--time-limit <seconds>", "For optimal and own (default: 60)", seconds)
    .option("--planner <file>", "For own: your planner module")
    .option("--json", "Print peakLoad and schedule as JSON")
    .action(
      async (path: string, flags: { scheduler: string; json?: boolean; timeLimit?: number; planner?: string }) => {
        const problem = await readProblem(path);
        const solution = await schedule(problem, flags.scheduler.toLowerCase() as Scheduler, {
          timeLimitS: flags.timeLimit,
          planner: flags.planner,
        });
        console.log(flags.json ? JSON.stringify(solution) : describe(problem, solution));
      },
    );
}

import { InputError, RunError } from "../kernel/errors.js";
import type { Resources } from "../scenario/resources.js";
import type { Row } from "../scenario/row.js";
import { valueAt } from "../scenario/settings.js";
import type { Experiment } from "./experiment.js";
import { runToEnd, worldFromScenario } from "./run.js";

/** A result row, with a column for each key that the sweep varies. */
export type SweepRow = Row & { readonly [variedKey: string]: string | number | boolean | null };

/** What one run of a sweep came to. It crosses threads, so it is plain data. */
export interface Outcome {
  readonly row?: SweepRow;
  readonly failure?: { readonly message: string; readonly isBadInput: boolean };
  readonly warnings: readonly string[];
}

export async function runJob(experiment: Experiment, run: number, resources: Resources): Promise<Outcome> {
  const scenario = experiment.scenarioOf(run);
  const warnings: string[] = [];
  try {
    const row = runToEnd(await worldFromScenario(scenario, resources, (warning) => warnings.push(warning)));
    const { app, scheduler, nodes, packets, deadline, buffer, seed } = row;
    const varied = Object.fromEntries(experiment.variedKeys.map((key) => [key, valueAt(scenario, key)]));
    const inputs = { app, scheduler, nodes, packets, deadline, buffer, seed };
    return { row: { ...inputs, ...varied, ...row } as SweepRow, warnings };
  } catch (error) {
    if (!(error instanceof InputError || error instanceof RunError)) throw error;
    return { failure: { message: error.message, isBadInput: error instanceof InputError }, warnings };
  }
}

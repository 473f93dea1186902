// The library's public names.

import { experimentKeysOf, type SweepRow } from "./experiment/experiment.js";
import { asOneCommand } from "./experiment/output/files-in-use.js";
import { warnOnConsole } from "./experiment/run.js";
import { createSimulation, prepareWorld, type SimulationOptions } from "./experiment/simulate.js";
import { type RunOutputs, runWithOutputs } from "./experiment/single-run.js";
import { subjectFor } from "./experiment/subject.js";
import { runSweep, type SweepOptions } from "./experiment/sweep.js";
import { InputError } from "./kernel/errors.js";
import type { LabRow } from "./scenario/labs/run.js";
import type { LabSettings } from "./scenario/labs/schema.js";
import type { Row } from "./scenario/row.js";
import type { ScenarioSettings } from "./scenario/schema.js";
import type { Simulation } from "./scenario/scripting/simulation.js";
import { flatten } from "./scenario/settings.js";

export { type CompareFilesOptions as CompareOptions, compare } from "./experiment/compare.js";
export { report } from "./experiment/reports.js";
export { type Solution, schedule } from "./experiment/schedule.js";
export { InputError, RunError } from "./kernel/errors.js";
export { FirmwareFault } from "./mote/motes.js";
export type { Scheduler } from "./planning/planner.js";
export type { Problem, Schedule, Task } from "./planning/problem.js";
export type { Comparison, Verdict } from "./report/compare/compare.js";
export type { NodeRow, RoundRow } from "./scenario/node-rows.js";
export type { InjectOptions, LogEntry, MoteHandle } from "./scenario/scripting/mote-handle.js";
export { NetworkBuilder, type NodeDetails } from "./scenario/scripting/network-builder.js";
export type { SentFrame } from "./scenario/scripting/simulation.js";
export type { Row, ScenarioSettings, Simulation, SimulationOptions, SweepOptions, SweepRow };

type OneOrMany<Settings> = {
  [Key in keyof Settings]?: NonNullable<Settings[Key]> extends readonly unknown[]
    ? Settings[Key]
    : NonNullable<Settings[Key]> extends object
      ? OneOrMany<NonNullable<Settings[Key]>>
      : Settings[Key] | readonly NonNullable<Settings[Key]>[];
};

/** A scenario in which any value may be a list. `seeds: K` runs seeds 1 to K. */
export type ExperimentSettings = OneOrMany<ScenarioSettings> & { seeds?: number };

export type RunOptions = Omit<SimulationOptions, "autoBoot"> & RunOutputs;

/** One run, as `motesim run --json` gives it. */
export async function run(settings: ScenarioSettings = {}, options: RunOptions = {}): Promise<Row> {
  if (options.network !== undefined && options.out !== undefined) {
    throw new InputError("out records how to repeat a run, so its network must be generated or come from a file");
  }
  const flat = flatten(settings);
  const onWarning = options.onWarning ?? warnOnConsole;
  return asOneCommand(async () => {
    const { world, resources } = await prepareWorld(flat, options.network, onWarning);
    return runWithOutputs(world, flat, resources, options, onWarning);
  });
}

/** A run that waits at time 0 for a script to drive it. */
export async function simulate(settings: ScenarioSettings = {}, options: SimulationOptions = {}): Promise<Simulation> {
  return createSimulation(flatten(settings), options, options.onWarning ?? warnOnConsole);
}

/** Every combination of the listed values, on worker threads. Returns the rows of `runs.csv`. */
export async function sweep(settings: ExperimentSettings, options?: SweepOptions): Promise<SweepRow[]>;
export async function sweep(
  settings: LabSettings & { lab: string | readonly string[] },
  options?: SweepOptions<LabRow>,
): Promise<LabRow[]>;
export async function sweep(settings: LabSettings, options: SweepOptions<never> = {}): Promise<unknown[]> {
  const rows: unknown[] = [];
  const onRow = (row: unknown): void => {
    rows.push(row);
    options.onRow?.(row as never);
  };
  const subject = await subjectFor(settings.lab === undefined ? undefined : { value: settings.lab });
  const flat = flatten(settings, undefined, experimentKeysOf(subject));
  await asOneCommand(() => runSweep(flat, { onWarning: warnOnConsole, ...options, onRow }));
  return rows;
}

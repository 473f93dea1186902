import { availableParallelism } from "node:os";
import { InputError, quote, RunError } from "../kernel/errors.js";
import { type Settings, valueAt } from "../scenario/settings.js";
import { imageOf } from "../scenario/world.js";
import { Experiment } from "./experiment.js";
import type { SweepRow } from "./job.js";
import { LocalResources } from "./local-resources.js";
import { outcomesInOrder } from "./pool.js";
import { ResultsFolder } from "./results-folder.js";
import type { WarningHandler } from "./run.js";

export interface SweepOptions {
  /** The folder for `runs.csv` and `experiment.yaml`. Without it, nothing is written. */
  readonly out?: string;
  /** Worker threads; one per core by default. The rows do not depend on it. */
  readonly jobs?: number;
  readonly onProgress?: (finished: number, total: number) => void;
  readonly onWarning?: WarningHandler;
  /** Called in the order of `runs.csv`. */
  readonly onRow?: (row: SweepRow) => void;
}

const MAX_JOBS = 1024;

/** Reads and compiles every input once, so that bad ones are refused before the first run. */
async function loadInputs(experiment: Experiment): Promise<LocalResources> {
  const resources = new LocalResources();
  for (const scenario of experiment.points()) {
    if (scenario.topology !== undefined) await resources.layout(scenario.topology, scenario.format);
    if (typeof scenario.noise === "string") await resources.noiseModel(scenario.noise);
    for (const { app = scenario.app, firmware } of [scenario, ...scenario.motes])
      await imageOf({ app, firmware }, scenario, resources);
  }
  return resources;
}

function describeRun(experiment: Experiment, run: number): string {
  const scenario = experiment.scenarioOf(run);
  return [...experiment.variedKeys, "seed"].map((key) => `${key}=${valueAt(scenario, key)}`).join(" ");
}

/** A run that fails is reported and the rest go on; the sweep then ends in an error. */
export async function runSweep(settings: Settings, options: SweepOptions): Promise<void> {
  const { jobs = availableParallelism(), onProgress, onWarning, onRow } = options;
  if (!Number.isInteger(jobs) || jobs < 1 || jobs > MAX_JOBS) {
    throw new InputError(`jobs is ${quote(jobs)}; it must be a whole number from 1 to ${MAX_JOBS}`);
  }
  const experiment = new Experiment(settings);
  for (const warning of experiment.check()) onWarning?.(warning);
  const { files } = await loadInputs(experiment);
  const folder = options.out === undefined ? undefined : await ResultsFolder.open(options.out, experiment);

  const { runCount } = experiment;
  let [run, finished, failed, badInput] = [0, 0, 0, 0];
  let firstFailure = "";
  let lastWarnings: readonly string[] = [];
  onProgress?.(0, runCount);
  for await (const { row, failure, warnings } of outcomesInOrder({ settings, files }, runCount, jobs, () =>
    onProgress?.(++finished, runCount),
  )) {
    for (const warning of warnings)
      if (!lastWarnings.includes(warning)) onWarning?.(`${describeRun(experiment, run)}: ${warning}`);
    lastWarnings = warnings;
    if (failure !== undefined) {
      const message = `${describeRun(experiment, run)}: ${failure.message}`;
      if (failed++ === 0) firstFailure = message;
      else onWarning?.(`failed: ${message}`);
      if (failure.isBadInput) badInput++;
    } else if (row !== undefined) {
      await folder?.add(row);
      onRow?.(row);
    }
    run++;
  }
  await folder?.close();
  if (failed > 0)
    throw new (badInput === failed ? InputError : RunError)(
      `${failed} of ${runCount} runs failed, first ${firstFailure}`,
    );
}

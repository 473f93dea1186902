// One run of a lab, and a check of many seeds.

import type { TableRow } from "../cluster/lab.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { type LabRow, runLabScenario, Violation } from "../scenario/labs/run.js";
import type { Settings } from "../scenario/settings.js";
import { Experiment } from "./experiment.js";
import { identify } from "./identity.js";
import { type Executor, runJob } from "./job.js";
import type { Labs } from "./lab-subject.js";
import { LocalResources } from "./local-resources.js";
import { checkEnding } from "./output/endings.js";
import { checkNamedFile, writeNamedFile } from "./output/named-file.js";
import { repeatCommand } from "./repeat-command.js";
import type { WarningHandler } from "./run.js";
import type { AnyRow } from "./subject.js";

export interface LabOptions {
  /** A file for the run's space-time diagram, as SVG. */
  readonly diagram?: string;
  /** Where the diagram begins, in simulated seconds. */
  readonly diagramFromS?: number;
  /** A CSV file for the rows that a job works out. */
  readonly answer?: string;
  readonly onAnswer?: (rows: readonly TableRow[]) => void;
  /** Replace what is there. */
  readonly force?: boolean;
  readonly onWarning?: WarningHandler;
}

export interface CheckOptions {
  /** How many, from the settings' seed. */
  readonly seeds: number;
  /** Worker threads; one per core by default. */
  readonly jobs?: number;
  readonly onWarning?: WarningHandler;
}

export interface CheckResult {
  readonly lab: string;
  readonly seeds: number;
  readonly faults_injected: number;
  readonly violations: number;
  /** Over all seeds: of the faults, and of the counts that the lab names. */
  readonly totals: Readonly<Record<string, number>>;
  /** By rising seed, the first few. */
  readonly found: readonly { readonly seed: number; readonly violation: string; readonly replay: string }[];
}

const FAULT_COUNTS = ["crashes", "recoveries", "partitions", "lost_writes", "messages"];
const MOST_FOUND = 10;
// Fewer are done before the threads have started.
const LEAST_SEEDS_FOR_THREADS = 50;

/** The diagram is drawn after a violation too. */
export async function runOneLab(labs: Labs, settings: Settings, options: LabOptions): Promise<LabRow> {
  const { diagram, diagramFromS, answer, force = false } = options;
  const scenario = labs.resolve(settings);
  const lab = labs.labOf(scenario);
  for (const warning of labs.check(settings, () => [scenario])) options.onWarning?.(warning);
  if (diagramFromS !== undefined && !(diagram !== undefined && diagramFromS >= 0))
    throw new InputError("--diagram-from takes seconds from 0, and needs --diagram");
  checkEnding(diagram, "svg");
  checkEnding(answer, "csv");
  const resources = new LocalResources();
  const outputs = [diagram, answer].filter((path) => path !== undefined);
  if (outputs.length > 0) await labs.readInputs(scenario, resources);
  for (const path of outputs) checkNamedFile(path, force);
  const recorder =
    diagram === undefined ? undefined : new (await import("../report/space-time.js")).SpaceTime(diagramFromS ?? 0);
  let rows: readonly TableRow[] | undefined;
  const outcome = await runLabScenario(lab, scenario, resources, {
    onCluster: (cluster) => recorder?.watch(cluster),
    onAnswer(given) {
      rows = given;
    },
  }).catch((error) => (error instanceof Violation ? error : Promise.reject(error)));
  if (recorder !== undefined)
    writeNamedFile(diagram as string, [recorder.draw(`${lab.name}, seed ${scenario.seed}`).source], force);
  if (outcome instanceof Violation) throw outcome;
  if (rows !== undefined) options.onAnswer?.(rows);
  if (answer === undefined) return outcome;
  if (rows === undefined) throw new InputError(`${lab.name} has no answer to write`);
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const { csvLines } = await import("../report/csv.js");
  writeNamedFile(answer, [csvLines([columns, ...rows.map((row) => columns.map((column) => row[column]))])], force);
  return outcome;
}

/** Lets each seed pick its faults. Without `isLoadable` the labs exist only in this thread. */
export async function checkLabs(
  labs: Labs,
  given: Settings,
  { seeds, jobs, onWarning }: CheckOptions,
  isLoadable: boolean,
): Promise<CheckResult> {
  if (!Number.isInteger(seeds) || seeds < 1 || seeds > LIMITS.sweepRuns)
    throw new InputError(`--check takes a number of seeds from 1 to ${LIMITS.sweepRuns}`);
  const first = labs.resolve(given);
  const lab = labs.labOf(first);
  const settings = new Map([
    ["faults", { value: "random" }],
    ...given,
    ["seed", { value: Array.from({ length: seeds }, (_, index) => first.seed + index) }],
  ]);
  const [experiment, resources] = [new Experiment(settings, labs), new LocalResources()];
  for (const warning of experiment.check()) onWarning?.(warning);
  await identify(experiment, resources);
  const { checkJobs, threadPool } = await import("./pool.js");
  const executor: Executor =
    checkJobs(jobs) > 1 && isLoadable && seeds >= LEAST_SEEDS_FOR_THREADS
      ? threadPool({ settings, files: resources.files, mayRunCode: true }, checkJobs(jobs))
      : { capacity: 1, run: (run) => runJob(experiment, run, resources), close: async (): Promise<void> => {} };

  const totals = Object.fromEntries([...(lab.totals ?? []), ...FAULT_COUNTS].map((name) => [name, 0]));
  const violations = new Map<number, string>();
  let faults = 0;
  const pending = experiment.seeds.keys();
  const work = async (): Promise<void> => {
    for (const run of pending) {
      const { row, failure } = await executor.run(run);
      if (failure?.isBadInput) throw new InputError(failure.message);
      if (failure !== undefined) violations.set(run, failure.message);
      const counts: AnyRow = row ?? failure?.counts ?? {};
      faults += Number(counts.faults_injected ?? 0);
      for (const name of Object.keys(totals)) totals[name] += Number(counts[name] ?? 0);
    }
  };
  await Promise.all(Array.from({ length: executor.capacity }, work)).finally(() => executor.close());
  const found = [...violations]
    .sort(([a], [b]) => a - b)
    .slice(0, MOST_FOUND)
    .map(([run, violation]) => ({
      seed: experiment.seeds[run],
      violation,
      replay: repeatCommand(labs, experiment.settingsOf(run)),
    }));
  return { lab: lab.name, seeds, faults_injected: faults, violations: violations.size, totals, found };
}

import { InputError, RunError, withCommas } from "../kernel/errors.js";
import { csvLines } from "../report/csv.js";
import type { Summary } from "../report/sweep/summary.js";
import type { Settings } from "../scenario/settings.js";
import { Experiment, type SweepRow } from "./experiment.js";
import { fileError } from "./files.js";
import { identify } from "./identity.js";
import type { Bundle, Executor, Outcome } from "./job.js";
import { FileJournal, type Journal, MemoryJournal } from "./journal.js";
import { LocalResources } from "./local-resources.js";
import { isResultsFile } from "./output/forms.js";
import { removeIfOurs } from "./output/guard.js";
import { FILES } from "./output/result-files.js";
import { checkJobs, threadPool } from "./pool.js";
import { repeatCommand } from "./repeat-command.js";
import { ResultsFolder } from "./results-folder.js";
import type { WarningHandler } from "./run.js";
import { type AnyRow, subjectFor } from "./subject.js";

export interface SweepOptions<Row = SweepRow> {
  /** The folder for the results, in which a sweep that was cut short goes on. Without it, nothing is written. */
  readonly out?: string;
  /** Replace the results that motesim wrote in the folder before. */
  readonly force?: boolean;
  /** Worker threads; one per core by default. The rows do not depend on it. */
  readonly jobs?: number;
  /** Make only every `count`th run, from run `index` (from 1). The same sweep without this merges the shards. */
  readonly shard?: { readonly index: number; readonly count: number };
  /** A Redis address at which `motesim worker` processes take the runs. */
  readonly queue?: string;
  /** Counts only the runs that were still to do. */
  readonly onProgress?: (finished: number, total: number) => void;
  readonly onWarning?: WarningHandler;
  /** Called once the runs are over, in the order of `runs.csv`. */
  readonly onRow?: (row: Row) => void;
}

export interface SweepResult {
  readonly runsMade: number;
  readonly runsResumed: number;
  /** Missing for a shard, and without `out`. */
  readonly summary?: Summary;
}

type Options = SweepOptions<AnyRow>;
type Failures = Map<number, NonNullable<Outcome["failure"]>>;

// Past this, a sweep's warnings are only counted.
const MAX_MESSAGES = 20;

function runsOf({ runCount }: Experiment, { shard, out, force }: Options): number[] {
  const all = Array.from({ length: runCount }, (_, run) => run);
  if (shard === undefined) return all;
  if (![shard.index, shard.count].every(Number.isInteger) || shard.index < 1 || shard.index > shard.count) {
    throw new InputError("--shard takes I/N, with I from 1 to N, such as 2/8");
  }
  if (out === undefined) throw new InputError("a shard needs the folder that all the shards share: give out");
  if (force) throw new InputError("--force with --shard would clear the other shards' runs: clear the folder first");
  return all.filter((run) => run % shard.count === shard.index - 1);
}

function describeFailure(experiment: Experiment, run: number, message: string): string {
  return `${message}\n  to repeat it: ${repeatCommand(experiment.subject, experiment.settingsOf(run))}`;
}

async function makeRuns(
  experiment: Experiment,
  runs: readonly number[],
  executor: Executor,
  journal: Journal,
  options: Options,
): Promise<Failures> {
  const failures: Failures = new Map();
  const warned = new Set<string>();
  let [finished, unshownWarnings] = [0, 0];
  const pending = runs.values();
  const work = async (): Promise<void> => {
    for (const run of pending) {
      const { row, failure, warnings } = await executor.run(run);
      if (row !== undefined) journal.add(run, row);
      for (const warning of warnings.filter((one) => !warned.has(one))) {
        if (warned.size === MAX_MESSAGES) unshownWarnings++;
        else if (warned.add(warning)) options.onWarning?.(`${experiment.describeRun(run)}: ${warning}`);
      }
      if (failure !== undefined && failures.set(run, failure).size <= MAX_MESSAGES) {
        options.onWarning?.(`a run failed: ${describeFailure(experiment, run, failure.message)}`);
      }
      options.onProgress?.(++finished, runs.length);
    }
  };
  options.onProgress?.(0, runs.length);
  await Promise.all(Array.from({ length: Math.min(executor.capacity, runs.length) }, work)).finally(() =>
    executor.close(),
  );
  if (unshownWarnings > 0)
    options.onWarning?.(`${withCommas(unshownWarnings)} more warnings from single runs are not shown`);
  return failures;
}

async function executorFor(bundle: Bundle, runCount: number, { queue, jobs, onWarning }: Options): Promise<Executor> {
  if (queue === undefined) return threadPool(bundle, Math.min(runCount, checkJobs(jobs)));
  const { queueExecutor } = await import("./queue/sender.js");
  return queueExecutor(queue, bundle, (message) => onWarning?.(message));
}

function* rowsOf(experiment: Experiment, journal: Journal): Generator<AnyRow> {
  for (let run = 0; run < experiment.runCount; run++) {
    const row = journal.get(run);
    if (row !== undefined) yield experiment.withVariedColumns(run, row);
  }
}

async function writeResults(
  folder: ResultsFolder,
  experiment: Experiment,
  journal: Journal,
  failures: Failures,
  { onWarning }: Options,
): Promise<Summary | undefined> {
  await folder.checkUnedited();
  const listed = [...failures]
    .sort(([a], [b]) => a - b)
    .map(([run, { message }]) => `${describeFailure(experiment, run, message)}\n`);
  if (listed.length > 0) await folder.write(FILES.failures, () => listed);
  else removeIfOurs(folder.path(FILES.failures), isResultsFile);
  if (failures.size === experiment.runCount) return undefined;
  await folder.write(FILES.runs, function* (): Generator<string> {
    // Each firmware or lab brings columns of its own.
    const columns = new Set<string>();
    for (const row of rowsOf(experiment, journal)) {
      for (const column of Object.keys(row)) columns.add(column);
      if (!experiment.variedKeys.includes("firmware") && experiment.subject.command === "run") break;
    }
    yield csvLines([[...columns]]);
    for (const row of rowsOf(experiment, journal)) yield csvLines([Array.from(columns, (column) => row[column])]);
  });
  const { writeSweepReport } = await import("./reports.js");
  return writeSweepReport(folder, (message) => onWarning?.(message));
}

/** A run that fails is reported and the rest go on; the sweep then ends in an error. */
export async function runSweep(settings: Settings, options: Options): Promise<SweepResult> {
  const { out, force = false, shard, onRow } = options;
  checkJobs(options.jobs);
  const experiment = new Experiment(settings, await subjectFor(settings.get("lab")));
  const ownRuns = runsOf(experiment, options);
  for (const warning of experiment.check()) options.onWarning?.(warning);
  const resources = new LocalResources();
  const identity = await identify(experiment, resources);
  // A wrong address must show before --force has cleared anything.
  if (options.queue !== undefined) (await (await import("./queue/redis.js")).connect(options.queue)).disconnect();
  const folder = out === undefined ? undefined : await ResultsFolder.claim(out, "sweep", experiment, identity, force);

  let journal: Journal = new MemoryJournal();
  try {
    if (folder !== undefined) journal = await FileJournal.open(folder.journalDirectory, experiment.runCount);
    const runs = ownRuns.filter((run) => !journal.has(run));
    const executor =
      runs.length === 0 ? undefined : await executorFor({ settings, files: resources.files }, runs.length, options);
    const failures: Failures =
      executor === undefined ? new Map() : await makeRuns(experiment, runs, executor, journal, options);
    const summary =
      folder === undefined || shard !== undefined
        ? undefined
        : await writeResults(folder, experiment, journal, failures, options);
    if (onRow !== undefined) for (const row of rowsOf(experiment, journal)) onRow(row);
    if (failures.size === 0) return { runsMade: runs.length, runsResumed: ownRuns.length - runs.length, summary };

    const isAllBadInput =
      failures.size === ownRuns.length && [...failures.values()].every((failure) => failure.isBadInput);
    const where =
      summary === undefined
        ? `: ${failures.values().next().value?.message}`
        : `; the rest are in ${folder?.path(FILES.runs)}, and these in ${FILES.failures}`;
    throw new (isAllBadInput ? InputError : RunError)(
      `${withCommas(failures.size)} of ${withCommas(ownRuns.length)} runs failed${where}`,
    );
  } catch (error) {
    throw fileError(error, "write to", out ?? "");
  } finally {
    journal.close();
  }
}

// A check of many seeds, each with its own faults.

import type { StruckFault } from "../cluster/fault-mix.js";
import { shrink } from "../cluster/shrink.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { REACHED, runLabScenario } from "../scenario/labs/run.js";
import type { Settings } from "../scenario/settings.js";
import { Experiment } from "./experiment.js";
import { identify } from "./identity.js";
import { type Executor, failureOf, runJob } from "./job.js";
import type { Labs } from "./lab-subject.js";
import { LocalResources } from "./local-resources.js";
import { repeatCommand } from "./repeat-command.js";
import type { WarningHandler } from "./run.js";
import type { AnyRow } from "./subject.js";

export interface CheckOptions {
  /** How many, from the settings' seed. */
  readonly seeds: number;
  /** Worker threads; one per core by default. */
  readonly jobs?: number;
  readonly onWarning?: WarningHandler;
}

/** The same seed, with only those of its random faults that it takes to break the same promise. */
export interface Shrunk {
  readonly faults: readonly string[];
  readonly faults_before: number;
  readonly violation: string;
  readonly replay: string;
}

export interface Finding {
  readonly seed: number;
  readonly violation: string;
  readonly replay: string;
  /** Only the first finding has it. */
  readonly shrunk?: Shrunk;
}

export interface CheckResult {
  readonly lab: string;
  readonly seeds: number;
  readonly faults_injected: number;
  readonly violations: number;
  /** Over all seeds: of the faults, and of the counts that the lab names. */
  readonly totals: Readonly<Record<string, number>>;
  /** By rare state, the seeds that reached it. */
  readonly reached: Readonly<Record<string, number>>;
  /** By rising seed, the first few. */
  readonly found: readonly Finding[];
}

const FAULT_COUNTS = [
  "crashes",
  "recoveries",
  "partitions",
  "holds",
  "pauses",
  "slow_disks",
  "clock_jumps",
  "lost_writes",
  "messages",
];
const MOST_FOUND = 10;
// Fewer are done before the threads have started.
const LEAST_SEEDS_FOR_THREADS = 50;

/** Its words, without the times, names and values that differ from run to run. */
function kindOf(violation: string): string {
  return violation.replace(/\S*[\d"/]\S*/g, "");
}

/** Undefined if the run has no random faults, or does not fail again. */
async function shrinkRun(labs: Labs, settings: Settings, resources: LocalResources): Promise<Shrunk | undefined> {
  const scenario = labs.resolve(settings);
  const runWith = async (only?: readonly number[]): Promise<{ struck: readonly StruckFault[]; violation?: string }> => {
    let struck: readonly StruckFault[] = [];
    const onFaults = (faults: readonly StruckFault[]): void => {
      struck = faults;
    };
    const narrowed = { ...scenario, only_faults: only === undefined ? scenario.only_faults : [...only] };
    const violation = await runLabScenario(labs.labOf(scenario), narrowed, resources, { onFaults }).then(
      () => undefined,
      (error) => failureOf(error)?.message,
    );
    return { struck, violation };
  };
  const numbersOf = (struck: readonly StruckFault[]): number[] => struck.map(({ number }) => number);
  const whole = await runWith();
  if (whole.violation === undefined || whole.struck.length === 0) return undefined;
  const kind = kindOf(whole.violation);
  const fewest = await shrink(numbersOf(whole.struck), async (only) => {
    const { struck, violation } = await runWith(only);
    return violation !== undefined && kindOf(violation) === kind ? numbersOf(struck) : undefined;
  });
  const { struck, violation = whole.violation } = await runWith(fewest);
  return {
    faults: struck.map(({ number, description }) => `${number}: ${description}`),
    faults_before: whole.struck.length,
    violation,
    replay: repeatCommand(labs, new Map(settings).set("only_faults", { value: fewest })),
  };
}

/** Without `isLoadable` the labs exist only in this thread. */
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
      ? threadPool({ settings, files: resources.files }, checkJobs(jobs))
      : { capacity: 1, run: (run) => runJob(experiment, run, resources), close: async (): Promise<void> => {} };

  const totals = Object.fromEntries([...(lab.totals ?? []), ...FAULT_COUNTS].map((name) => [name, 0]));
  const reached = new Map<string, number>();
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
      for (const column of Object.keys(counts).filter((name) => name.startsWith(REACHED))) {
        const state = column.slice(REACHED.length);
        reached.set(state, (reached.get(state) ?? 0) + Math.sign(Number(counts[column])));
      }
    }
  };
  await Promise.all(Array.from({ length: executor.capacity }, work)).finally(() => executor.close());
  const found: Finding[] = [];
  for (const [run, violation] of [...violations].sort(([a], [b]) => a - b).slice(0, MOST_FOUND)) {
    const own = experiment.settingsOf(run);
    const shrunk = found.length === 0 ? await shrinkRun(labs, own, resources) : undefined;
    found.push({ seed: experiment.seeds[run], violation, replay: repeatCommand(labs, own), shrunk });
  }
  return {
    lab: lab.name,
    seeds,
    faults_injected: faults,
    violations: violations.size,
    totals,
    reached: Object.fromEntries(reached),
    found,
  };
}

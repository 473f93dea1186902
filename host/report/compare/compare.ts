import { InputError, quote, suggest } from "../../kernel/errors.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import { columnKey } from "../../kernel/text.js";
import { HEADLINE_COUNT, type ResultsTable } from "../results-table.js";
import { type Contrast, pairedContrast, unpairedContrast } from "../statistics.js";
import { groupBy, labelOf, type Run, readSide, type Side, splitSide, valuesOf } from "./groups.js";

export interface CompareOptions {
  /** Compare the values of this column within one file. */
  readonly by?: string;
  /** The value of `by` to compare against; the first by default. */
  readonly baseline?: string;
  /** By default yield and throughput_pps. */
  readonly metrics?: readonly string[];
  /** Columns that are settings, beyond those that motesim knows. Only runs that agree in them are compared. */
  readonly group?: readonly string[];
  readonly onWarning?: (message: string) => void;
}

export type Verdict = "higher" | "lower" | "within noise" | "same" | "too few runs";

/** One metric of one candidate against the baseline, at one point. Intervals are 95%, and null where there is none. */
export interface Comparison {
  /** The settings that both sides share here, where the table has more than one value of them. */
  point: Record<string, string>;
  metric: string;
  baseline: string;
  candidate: string;
  baseline_runs: number;
  candidate_runs: number;
  paired: boolean;
  baseline_mean: number;
  candidate_mean: number;
  ratio: number | null;
  ratio_low: number | null;
  ratio_high: number | null;
  difference: number;
  difference_low: number | null;
  difference_high: number | null;
  verdict: Verdict;
}

const DEFAULT_METRICS = ["yield", "throughput_pps"];

function verdictOf({ difference, baseline }: Contrast): Verdict {
  if (difference === undefined) return "too few runs";
  // A spreadsheet keeps 15 digits, which is no difference.
  const rounding = 1e-12 * Math.abs(baseline.mean);
  if (Math.abs(difference.low) <= rounding && Math.abs(difference.high) <= rounding) return "same";
  return difference.low > 0 ? "higher" : difference.high < 0 ? "lower" : "within noise";
}

/** Runs pair up by seed where most of the smaller side's have a partner. */
function contrastOf(
  baseline: readonly Run[],
  candidate: readonly Run[],
  metric: number,
): Contrast & { paired: boolean; leftOut: number } {
  const [ours, theirs] = [baseline, candidate].map((runs) => runs.filter((run) => run.values[metric] !== undefined));
  const valuesIn = (runs: readonly (Run | undefined)[]): number[] => runs.map((run) => run?.values[metric] ?? 0);
  const partners = new Map(theirs.map((run) => [run.seed, run]));
  const matched = ours.filter((run) => run.seed !== undefined && partners.has(run.seed));
  if (matched.length < 2 || 2 * matched.length <= Math.min(ours.length, theirs.length)) {
    return { ...unpairedContrast(valuesIn(ours), valuesIn(theirs)), paired: false, leftOut: 0 };
  }
  const contrast = pairedContrast(valuesIn(matched), valuesIn(matched.map((run) => partners.get(run.seed))));
  return { ...contrast, paired: true, leftOut: ours.length + theirs.length - 2 * matched.length };
}

/**
 * A setting that both sides have is matched on, unless one side holds it at a value that the other never takes:
 * then it is what the comparison is about.
 */
function matchedSettings(baseline: Side, candidate: Side): string[] {
  return baseline.settings.filter((setting) => {
    const [ours, theirs] = [valuesOf(baseline, setting), valuesOf(candidate, setting)];
    return theirs.size > 0 && ([...ours].some((value) => theirs.has(value)) || (ours.size > 1 && theirs.size > 1));
  });
}

/** The settings that are not matched on, and that tell a side's runs from each other or from the other side's. */
function tellingSettings(side: Side, other: Side, matched: readonly string[]): string[] {
  return side.settings.filter(
    (setting) => !matched.includes(setting) && (valuesOf(side, setting).size > 1 || other.settings.includes(setting)),
  );
}

function partsOf(side: Side, runs: readonly Run[], telling: readonly string[]): [name: string, runs: Run[]][] {
  return [...groupBy(side, runs, telling).values()].map((part) => {
    const details = telling
      .filter((setting) => labelOf(side, part[0], setting) !== "")
      .map((setting) => `${setting}=${labelOf(side, part[0], setting)}`)
      .join(" ");
    return [details === "" ? side.name : `${side.name} (${details})`, part];
  });
}

function compareSides(
  baseline: Side,
  candidate: Side,
  metrics: readonly string[],
  warn: (message: string) => void,
): Comparison[] {
  const matched = matchedSettings(baseline, candidate);
  const shown = matched.filter(
    (setting) => valuesOf(baseline, setting).size > 1 || valuesOf(candidate, setting).size > 1,
  );
  const [ours, theirs] = [baseline, candidate].map((side) => groupBy(side, side.runs, matched));
  const common = [...ours].filter(([point]) => theirs.has(point));
  if (common.length === 0)
    throw new InputError(
      `${baseline.name} and ${candidate.name} share no combination of ${shown.join(", ") || "settings"}`,
    );
  const alone = ours.size + theirs.size - 2 * common.length;
  if (alone > 0)
    warn(
      `left out, as only one of ${baseline.name} and ${candidate.name} has them: ${alone} combinations of ${shown.join(", ")}`,
    );

  const comparisons: Comparison[] = [];
  const [ourNames, theirNames] = [
    tellingSettings(baseline, candidate, matched),
    tellingSettings(candidate, baseline, matched),
  ];
  let unpairedRuns = 0;
  for (const [index, metric] of metrics.entries()) {
    for (const [point, runs] of common) {
      for (const [baselineName, baselineRuns] of partsOf(baseline, runs, ourNames)) {
        for (const [candidateName, candidateRuns] of partsOf(candidate, theirs.get(point) ?? [], theirNames)) {
          const contrast = contrastOf(baselineRuns, candidateRuns, index);
          if (contrast.baseline.count === 0 || contrast.candidate.count === 0) continue;
          unpairedRuns = Math.max(unpairedRuns, contrast.leftOut);
          const settings = Object.fromEntries(shown.map((setting) => [setting, labelOf(baseline, runs[0], setting)]));
          comparisons.push({
            point: settings,
            metric,
            baseline: baselineName,
            candidate: candidateName,
            ...figuresOf(contrast),
          });
        }
      }
    }
    if (!comparisons.some((one) => one.metric === metric))
      throw new InputError(`${metric} is empty wherever ${baseline.name} and ${candidate.name} meet`);
  }
  if (unpairedRuns > 0)
    warn(`left out, as no run on the other side has their seed and a value: up to ${unpairedRuns} runs a row`);
  return comparisons;
}

function figuresOf(
  contrast: Contrast & { paired: boolean },
): Omit<Comparison, "point" | "metric" | "baseline" | "candidate"> {
  const { baseline, candidate, ratio, difference, paired } = contrast;
  return {
    baseline_runs: baseline.count,
    candidate_runs: candidate.count,
    paired,
    baseline_mean: baseline.mean,
    candidate_mean: candidate.mean,
    ratio: baseline.mean === 0 ? null : candidate.mean / baseline.mean,
    ratio_low: ratio?.low ?? null,
    ratio_high: ratio?.high ?? null,
    difference: candidate.mean - baseline.mean,
    difference_low: difference?.low ?? null,
    difference_high: difference?.high ?? null,
    verdict: verdictOf(contrast),
  };
}

function sidesByColumn(
  tables: readonly ResultsTable[],
  by: string,
  baseline: string | undefined,
  read: (table: ResultsTable) => Side,
): Side[] {
  if (tables.length > 1) throw new InputError("--by compares within one file: give one, or leave --by out");
  tables[0].need(by);
  const sides = splitSide(read(tables[0]), by);
  if (sides.length < 2)
    throw new InputError(`${tables[0].fileName} has only one value of ${by}, so there is nothing to compare`);
  const wanted = baseline ?? sides[0].name;
  const first = sides.find(
    ({ name }) => name.toLowerCase() === wanted.toLowerCase() || Number(name) === readLoneNumber(wanted),
  );
  if (first === undefined)
    throw new InputError(
      `no run has ${by} ${quote(wanted)}: ${suggest(
        wanted,
        sides.map((side) => side.name),
        "see the file",
      )}`,
    );
  return [first, ...sides.filter((side) => side !== first)];
}

/** The first table is the baseline, unless `by` is given. */
export function compareTables(tables: readonly ResultsTable[], options: CompareOptions): Comparison[] {
  const by = options.by === undefined ? undefined : columnKey(options.by);
  if (by === undefined && (tables.length < 2 || options.baseline !== undefined)) {
    throw new InputError(
      "give two or more files, of which the first is the baseline, or one file with --by, such as --by scheduler --baseline bst",
    );
  }
  const metrics =
    options.metrics?.map(columnKey) ??
    (tables[0].isOfLabs ? tables[0].metricColumns.slice(0, HEADLINE_COUNT) : DEFAULT_METRICS).filter((metric) =>
      tables.every((table) => table.has(metric) && table.isQuantity(metric)),
    );
  if (metrics.length === 0)
    throw new InputError(
      "not every file has a yield or throughput_pps column: name one with --metric, or map it with --column yield=NAME",
    );
  const unfit = metrics.filter((metric) => tables.some((table) => table.has(metric) && !table.isQuantity(metric)));
  if (unfit.length > 0)
    throw new InputError(
      `--metric takes quantities, and ${unfit.join(", ")} ${unfit.length === 1 ? "holds" : "hold"} ids or names, which have no mean`,
    );
  const group = (options.group ?? []).map(columnKey);
  if (by === "seed" || metrics.includes(by ?? "")) throw new InputError(`--by takes a setting, and ${by} is none`);
  for (const column of group) (tables.find((table) => table.has(column)) ?? tables[0]).need(column);

  const read = (table: ResultsTable): Side =>
    readSide(table, table.fileName, by === undefined ? group : [...group, by], metrics);
  const [baseline, ...candidates] =
    by === undefined ? tables.map(read) : sidesByColumn(tables, by, options.baseline, read);
  return candidates.flatMap((candidate) =>
    compareSides(baseline, candidate, metrics, (message) => options.onWarning?.(message)),
  );
}

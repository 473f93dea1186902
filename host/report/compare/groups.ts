import { quote } from "../../kernel/errors.js";
import type { ResultsTable } from "../results-table.js";

export interface Run {
  /** By the side's `settings`. */
  readonly labels: readonly string[];
  readonly seed: string | undefined;
  /** By metric. */
  readonly values: readonly (number | undefined)[];
}

/** The runs of one file, or of one value of a file's `by` column. */
export interface Side {
  readonly name: string;
  readonly settings: readonly string[];
  readonly runs: readonly Run[];
}

export function readSide(
  table: ResultsTable,
  name: string,
  extraSettings: readonly string[],
  metrics: readonly string[],
): Side {
  for (const metric of metrics) table.need(metric);
  const settings = [...new Set([...table.inputColumns, ...extraSettings])].filter(
    (column) => table.has(column) && !metrics.includes(column),
  );
  const runs: Run[] = [];
  const lineByRun = new Map<string, number>();
  table.forEachRun((row) => {
    const labels = settings.map((column) => table.label(row, column));
    const seed = table.has("seed") ? table.label(row, "seed") : undefined;
    if (seed === "") throw table.error(row, "the seed is blank; a row of totals or means must not be among the runs");
    const identity = JSON.stringify([labels, seed]).toLowerCase();
    if (seed !== undefined && lineByRun.has(identity)) {
      throw table.error(
        row,
        `seed ${quote(seed)} has the same settings on line ${lineByRun.get(identity)}: name the column that tells them apart with --group`,
      );
    }
    lineByRun.set(identity, row.line);
    runs.push({ labels, seed, values: metrics.map((metric) => table.number(row, metric)) });
  });
  return { name, settings, runs };
}

export function labelOf(side: Side, run: Run, setting: string): string {
  return run.labels[side.settings.indexOf(setting)];
}

/** Letter case does not make two values differ. */
export function valuesOf(side: Side, setting: string): Set<string> {
  return new Set(
    side.settings.includes(setting) ? side.runs.map((run) => labelOf(side, run, setting).toLowerCase()) : [],
  );
}

/** In the order in which the groups first appear. */
export function groupBy(side: Side, runs: readonly Run[], settings: readonly string[]): Map<string, Run[]> {
  const groups = new Map<string, Run[]>();
  for (const run of runs) {
    const key = JSON.stringify(settings.map((setting) => labelOf(side, run, setting))).toLowerCase();
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(run);
  }
  return groups;
}

/** One side per value of a column, named by that value. */
export function splitSide(side: Side, column: string): Side[] {
  const place = side.settings.indexOf(column);
  return [...groupBy(side, side.runs, [column]).values()].map((runs) => ({
    name: runs[0].labels[place],
    settings: side.settings.toSpliced(place, 1),
    runs: runs.map((run) => ({ ...run, labels: run.labels.toSpliced(place, 1) })),
  }));
}

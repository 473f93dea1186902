import { dirname, relative, resolve, sep } from "node:path";
import { InputError, quote, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { nameOfUnit } from "../kernel/units.js";
import { KEYS, type KeySchema, KeyTable } from "../scenario/keys.js";
import { describeBadValue } from "../scenario/parse.js";
import { hasOtherUnit, isRange, valuesOfRange } from "../scenario/ranges.js";
import type { Row } from "../scenario/row.js";
import { resolveScenario } from "../scenario/scenario.js";
import { coerce, mapPaths, nest, type Setting, type Settings, settingError, valueAt } from "../scenario/settings.js";
import { type AnyRow, MOTE_NETWORKS, type Subject } from "./subject.js";

const SEEDS: KeySchema = {
  type: "integer",
  minimum: 1,
  maximum: LIMITS.sweepRuns,
  description: "Runs seeds 1 to this",
  flag: "count",
};

/** An experiment has its subject's keys, any of which may hold a list, and `seeds`. */
export function experimentKeysOf({ keys }: Subject): ReadonlyMap<string, KeySchema> {
  return new KeyTable([...keys, ["seeds", SEEDS]]);
}

export const EXPERIMENT_KEYS = experimentKeysOf(MOTE_NETWORKS);

/** A result row, with a column for each key that the sweep varies. */
export type SweepRow = Row & { readonly [variedKey: string]: string | number | boolean | null };

type Resolved = ReturnType<Subject["resolve"]>;

interface Axis {
  readonly key: string;
  readonly values: readonly Setting[];
}

function axisOf(key: string, schema: KeySchema, { value, origin }: Setting): Axis {
  if (!(Array.isArray(value) || isRange(value, schema)) || schema.type === "array")
    return { key, values: [{ value, origin }] };
  const refuse = (complaint: string): Error => settingError(origin, `${key} ${complaint}`);
  const values: unknown[] = [];
  for (const item of Array.isArray(value) ? value : [value]) {
    for (const one of isRange(item, schema) ? valuesOfRange(item, schema, refuse) : [coerce(item, schema)])
      values.push(one);
    if (values.length > LIMITS.sweepRuns)
      throw refuse(`has more values than a sweep has runs: ${withCommas(LIMITS.sweepRuns)}`);
  }
  if (values.length === 0) throw refuse("is an empty list");
  const seen = new Set<unknown>();
  for (const item of values) {
    if (seen.has(item)) throw refuse(`lists ${quote(item)} twice, which would count its runs double`);
    seen.add(item);
  }
  return { key, values: values.map((item) => ({ value: item, origin })) };
}

/** In 1,5,10min the last unit may be meant for all. */
function warningsOfLoneUnit(key: string, { unit }: KeySchema, { value }: Setting): string[] {
  const items = Array.isArray(value) ? value.map(String) : [];
  const isLone = items.length > 1 && items.findIndex((item) => Number.isNaN(Number(item))) === items.length - 1;
  return unit !== undefined && isLone && hasOtherUnit(items[items.length - 1], unit)
    ? [`only the last value of ${key} has a unit, so the others are in ${nameOfUnit(unit)}`]
    : [];
}

/** The deepest folder that holds all the files that an axis names. */
function commonFolderOf({ values }: Axis, schema: KeySchema): string {
  const paths: string[] = [];
  for (const { value } of values) mapPaths(value, schema, (path) => paths[paths.push(resolve(path)) - 1]);
  let folder = dirname(paths[0] ?? "");
  while (paths.some((path) => relative(folder, path).startsWith(`..${sep}`)) && dirname(folder) !== folder)
    folder = dirname(folder);
  return folder;
}

function seedsOf(settings: Settings): number[] {
  const [seed, seeds] = [settings.get("seed"), settings.get("seeds")];
  if (seeds === undefined) {
    return axisOf("seed", KEYS.get("seed") ?? {}, seed ?? { value: 1 }).values.map(
      (one) => resolveScenario(new Map([["seed", one]])).seed,
    );
  }
  if (seed !== undefined) throw settingError(seeds.origin, "seed lists seeds and seeds counts them: leave one out");
  const count = coerce(seeds.value, SEEDS);
  if (typeof count !== "number" || !Number.isInteger(count) || count < 1 || count > LIMITS.sweepRuns) {
    throw settingError(seeds.origin, describeBadValue("seeds", SEEDS, count));
  }
  return Array.from({ length: count }, (_, index) => index + 1);
}

/** Every combination of the listed values (a "point"), each run with every seed. */
export class Experiment {
  readonly seeds: readonly number[];
  readonly pointCount: number;
  readonly runCount: number;
  /** The keys with more than one value, seed aside. */
  readonly variedKeys: readonly string[];
  private readonly axes: readonly Axis[];
  private readonly commonFolders: ReadonlyMap<string, string>;

  constructor(
    private readonly settings: Settings,
    readonly subject: Subject = MOTE_NETWORKS,
  ) {
    this.seeds = seedsOf(settings);
    // In the schema's order, so that the order of the flags does not change the files.
    this.axes = subject.keys.namesFor(settings.keys()).flatMap((key) => {
      const setting = settings.get(key);
      return setting === undefined || key === "seed" ? [] : [axisOf(key, this.schemaOf(key), setting)];
    });
    this.variedKeys = this.axes.filter((axis) => axis.values.length > 1).map((axis) => axis.key);
    this.commonFolders = new Map(
      this.axes
        .filter((axis) => axis.values.length > 1)
        .map((axis) => [axis.key, commonFolderOf(axis, this.schemaOf(axis.key))]),
    );
    this.pointCount = this.axes.reduce((count, axis) => count * axis.values.length, 1);
    this.runCount = this.pointCount * this.seeds.length;
    if (this.runCount > LIMITS.sweepRuns) {
      throw new InputError(
        `the sweep has ${withCommas(this.runCount)} runs, and the limit is ${withCommas(LIMITS.sweepRuns)}`,
      );
    }
  }

  /** Runs go point by point, with the last key changing fastest and the seed faster still. */
  settingsOf(run: number): Settings {
    const settings = new Map<string, Setting>([["seed", { value: this.seeds[run % this.seeds.length] }]]);
    let point = Math.floor(run / this.seeds.length);
    for (const { key, values } of this.axes.toReversed()) {
      settings.set(key, values[point % values.length]);
      point = Math.floor(point / values.length);
    }
    return settings;
  }

  schemaOf(key: string): KeySchema {
    return this.subject.keys.get(key) ?? {};
  }

  scenarioOf(run: number): Resolved {
    return this.subject.resolve(this.settingsOf(run));
  }

  describeRun(run: number): string {
    const settings = this.settingsOf(run);
    return [...this.variedKeys, "seed"].map((key) => `${key}=${settings.get(key)?.value}`).join(" ");
  }

  /** What a varied key's column calls a file. It is the same from whichever folder the sweep is run. */
  fileLabel(key: string, path: string): string | undefined {
    const folder = this.commonFolders.get(key);
    return folder === undefined ? undefined : relative(folder, path).replaceAll(sep, "/");
  }

  withVariedColumns(run: number, row: AnyRow): AnyRow {
    const scenario = this.variedKeys.length === 0 ? {} : this.scenarioOf(run);
    const varied = this.variedKeys.map((key) => [
      key,
      mapPaths(valueAt(scenario, key), this.schemaOf(key), (path) => this.fileLabel(key, path) ?? path),
    ]);
    // Also where this run ignores the key: otherwise a summary would pool its copies as if they were more seeds.
    return this.subject.withColumns(row, Object.fromEntries(varied));
  }

  *points(): Generator<Resolved> {
    for (let point = 0; point < this.pointCount; point++) yield this.scenarioOf(point * this.seeds.length);
  }

  /** Refuses a sweep with a point that cannot run, before any time is spent on it. Returns warnings. */
  check(): string[] {
    return [
      ...this.subject.check(this.settings, () => this.points()),
      ...[...this.settings].flatMap(([key, setting]) => warningsOfLoneUnit(key, this.schemaOf(key), setting)),
    ];
  }

  /** The settings that repeat this sweep, with every default that all its points share filled in. */
  withDefaults(): Record<string, unknown> {
    const valuesByKey = new Map(
      this.subject.keys.namesFor(this.settings.keys()).map((key) => [key, new Map<string, unknown>()]),
    );
    for (const scenario of this.points()) {
      for (const [key, values] of valuesByKey) {
        const value = valueAt(scenario, key);
        if (this.subject.isUsedBy(key, scenario) || this.variedKeys.includes(key))
          values.set(JSON.stringify(value), value);
      }
    }
    const countsFromOne = this.seeds.every((seed, index) => seed === index + 1);
    return nest(
      [...valuesByKey].flatMap(([key, valueByText]): [string, unknown][] => {
        if (key === "seed") return [countsFromOne ? ["seeds", this.seeds.length] : ["seed", this.seeds]];
        const values = [...valueByText.values()];
        if (this.variedKeys.includes(key)) return [[key, values]];
        return values.length === 1 && values[0] !== undefined ? [[key, values[0]]] : [];
      }),
    );
  }
}

import { dirname, relative, resolve, sep } from "node:path";
import { InputError, quote, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { APPS } from "../scenario/apps/index.js";
import { KEYS, type KeySchema, KeyTable } from "../scenario/keys.js";
import type { Row } from "../scenario/row.js";
import { describeBadValue, resolveScenario, type Scenario } from "../scenario/scenario.js";
import { coerce, mapPaths, nest, type Setting, type Settings, settingError, valueAt } from "../scenario/settings.js";
import { isUsedBy, unusedSettings } from "../scenario/traits.js";

const SEEDS: KeySchema = {
  type: "integer",
  minimum: 1,
  maximum: LIMITS.sweepRuns,
  description: "Runs seeds 1 to this",
  flag: "count",
};

/** An experiment has a scenario's keys, any of which may hold a list, and `seeds`. */
export const EXPERIMENT_KEYS: ReadonlyMap<string, KeySchema> = new KeyTable([...KEYS, ["seeds", SEEDS]]);

/** A result row, with a column for each key that the sweep varies. */
export type SweepRow = Row & { readonly [variedKey: string]: string | number | boolean | null };

interface Axis {
  readonly key: string;
  readonly values: readonly Setting[];
}

function axisOf(key: string, { value, origin }: Setting): Axis {
  const schema = KEYS.get(key) ?? {};
  if (!Array.isArray(value) || schema.type === "array") return { key, values: [{ value, origin }] };
  if (value.length === 0) throw settingError(origin, `${key} is an empty list`);
  const values = value.map((item) => coerce(item, schema));
  const seen = new Set<unknown>();
  for (const item of values) {
    if (seen.has(item))
      throw settingError(origin, `${key} lists ${quote(item)} twice, which would count its runs double`);
    seen.add(item);
  }
  return { key, values: values.map((item) => ({ value: item, origin })) };
}

/** The deepest folder that holds all the files that an axis names. */
function commonFolderOf({ key, values }: Axis): string {
  const paths: string[] = [];
  for (const { value } of values) mapPaths(value, KEYS.get(key) ?? {}, (path) => paths[paths.push(resolve(path)) - 1]);
  let folder = dirname(paths[0] ?? "");
  while (paths.some((path) => relative(folder, path).startsWith(`..${sep}`)) && dirname(folder) !== folder)
    folder = dirname(folder);
  return folder;
}

function seedsOf(settings: Settings): number[] {
  const [seed, seeds] = [settings.get("seed"), settings.get("seeds")];
  if (seeds === undefined) {
    return axisOf("seed", seed ?? { value: 1 }).values.map((one) => resolveScenario(new Map([["seed", one]])).seed);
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

  constructor(private readonly settings: Settings) {
    this.seeds = seedsOf(settings);
    // In the schema's order, so that the order of the flags does not change the files.
    this.axes = KEYS.namesFor(settings.keys()).flatMap((key) => {
      const setting = settings.get(key);
      return setting === undefined || key === "seed" ? [] : [axisOf(key, setting)];
    });
    this.variedKeys = this.axes.filter((axis) => axis.values.length > 1).map((axis) => axis.key);
    this.commonFolders = new Map(
      this.axes.filter((axis) => axis.values.length > 1).map((axis) => [axis.key, commonFolderOf(axis)]),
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

  scenarioOf(run: number): Scenario {
    return resolveScenario(this.settingsOf(run));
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

  withVariedColumns(run: number, row: Row): SweepRow {
    const scenario = this.variedKeys.length === 0 ? {} : this.scenarioOf(run);
    const varied = this.variedKeys.map((key) => [
      key,
      mapPaths(valueAt(scenario, key), KEYS.get(key) ?? {}, (path) => this.fileLabel(key, path) ?? path),
    ]);
    const { app, scheduler, nodes, packets, deadline, buffer, seed } = row;
    const inputs = { app, scheduler, nodes, packets, deadline, buffer, seed };
    // Also where this run ignores the key: otherwise a summary would pool its copies as if they were more seeds.
    const settings = Object.fromEntries(varied);
    return { ...inputs, ...settings, ...row, ...settings };
  }

  *points(): Generator<Scenario> {
    for (let point = 0; point < this.pointCount; point++) yield this.scenarioOf(point * this.seeds.length);
  }

  /** Refuses a sweep with a point that cannot run, before any time is spent on it. Returns warnings. */
  check(): string[] {
    for (const scenario of this.points()) APPS[scenario.app].check(scenario);
    return unusedSettings(this.settings, this.points());
  }

  /** The settings that repeat this sweep, with every default that all its points share filled in. */
  withDefaults(): Record<string, unknown> {
    const valuesByKey = new Map(KEYS.namesFor(this.settings.keys()).map((key) => [key, new Map<string, unknown>()]));
    for (const scenario of this.points()) {
      for (const [key, values] of valuesByKey) {
        const value = valueAt(scenario, key);
        if (isUsedBy(key, scenario) || this.variedKeys.includes(key)) values.set(JSON.stringify(value), value);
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

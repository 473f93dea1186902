// A lab puts a protocol on a cluster, gives it work, and watches that it keeps its promises.

import type { TracePoint } from "../kernel/trace.js";
import type { Unit } from "../kernel/units.js";
import type { Cluster } from "./cluster.js";
import type { FaultKind } from "./faults.js";
import type { Wire } from "./lan.js";

export interface LabSetting<Value> {
  readonly kind: "whole" | "real" | "choice" | "flag" | "text" | "table";
  readonly usual: Value;
  readonly description: string;
  readonly range?: readonly [low: number, high: number];
  readonly choices?: readonly string[];
  readonly unit?: Unit;
}

/** Each takes the default first. */
export const setting = {
  whole: (usual: number, low: number, high: number, description: string): LabSetting<number> => ({
    kind: "whole",
    usual,
    range: [low, high],
    description,
  }),
  real: (usual: number, low: number, high: number, description: string): LabSetting<number> => ({
    kind: "real",
    usual,
    range: [low, high],
    description,
  }),
  /** Users may write it with a unit of time, as in 5min. */
  seconds: (usual: number, low: number, high: number, description: string): LabSetting<number> => ({
    ...setting.real(usual, low, high, description),
    unit: "s",
  }),
  choice: <const Choice extends string>(choices: readonly Choice[], description: string): LabSetting<Choice> => ({
    kind: "choice",
    usual: choices[0],
    choices,
    description,
  }),
  flag: (usual: boolean, description: string): LabSetting<boolean> => ({ kind: "flag", usual, description }),
  /** The path of a CSV file. The lab gets its rows. */
  table: (description: string): LabSetting<readonly TableRow[] | undefined> => ({
    kind: "table",
    usual: undefined,
    description,
  }),
  text: (usual: string, description: string): LabSetting<string> => ({ kind: "text", usual, description }),
};

export type TableRow = Readonly<Record<string, unknown>>;

/** Motes that collect readings over the radio, in the cluster's time. */
export interface Field {
  /** When the last reading has had its time to arrive. */
  readonly endS: number;
  /** As the sink writes each to its serial line. The radio may bring one twice. */
  readonly readings: TracePoint<Reading>;
}

export type Reading = {
  readonly node: string;
  readonly region: string;
  readonly number: number;
  readonly value: number;
};

/** By column name. */
export type Metrics = Record<string, number | string | null>;

/** One run of a lab. */
export interface Trial {
  /** About how long its work takes when nothing is wrong. Random faults fall within this. */
  readonly busyS: number;
  /** The processes that random faults may crash; all by default. */
  readonly crashable?: readonly number[];
  /** Those of a group that may go down now, for a protocol that bears only so many crashes at once. */
  mayCrash?(group: readonly number[]): number[];
  /** A process that faults should aim at more often. */
  leader?(): number | undefined;
  /** Asked after every event, so it must be cheap. */
  isDone(): boolean;
  /** A count of the work's steps so far. If it stops rising before the work is done, that is a violation. */
  progress?(): number;
  /** The longest that the protocol may rightly make no step, as while it waits out a lease. */
  readonly longestWaitS?: number;
  /** Called once at the end, which is the place for checks of the whole run. */
  finish(): Metrics;
  /** What `--answer` writes. */
  answer?(): readonly TableRow[];
}

export type LabValues<Settings> = {
  readonly [Name in keyof Settings]: Settings[Name] extends LabSetting<infer Value> ? Value : never;
} & { readonly nodes: number };

type AnySettings = Readonly<Record<string, LabSetting<unknown>>>;

export interface Lab<Settings extends AnySettings = AnySettings> {
  readonly name: string;
  readonly summary: string;
  readonly nodes: LabSetting<number>;
  /** Another key for `nodes`. */
  readonly nodesAlias?: string;
  readonly settings: Settings;
  /** What random faults may include. */
  readonly tolerates: readonly FaultKind[];
  /** The metrics that come first in its row. A sweep prints the first four. By default its own. */
  readonly headline?: readonly string[];
  /** The counts that a check adds up over its seeds, to show what they exercised. */
  readonly totals?: readonly string[];
  /** How many processes it needs; `nodes` by default. Throws an `InputError` for values that cannot work. */
  processes?(values: LabValues<Settings>): number;
  /** About the most messages that are under way at once; 3 for each process by default. Time-outs allow for them. */
  burst?(values: LabValues<Settings>): number;
  /** The default of `service_s`, for a lab that is about load. */
  serviceS?(values: LabValues<Settings>): number;
  /** Its own long or narrow links on lan. Those of the user come after them. */
  wires?(values: LabValues<Settings>): readonly Wire[];
  /** For a lab whose `nodes` are motes. Its processes are then on wires. */
  field?(values: LabValues<Settings>): { readonly intervalS: number; readonly durationS: number };
  start(cluster: Cluster, values: LabValues<Settings>, field?: Field): Trial;
}

export function defineLab<Settings extends AnySettings>(lab: Lab<Settings>): Lab<Settings> {
  return lab;
}

export const NETWORK_FAULTS: readonly FaultKind[] = ["loss", "duplication", "reordering", "partitions"];
/** What a protocol over reliable channels bears, if it has no time-outs. */
export const CHANNEL_FAULTS: readonly FaultKind[] = [...NETWORK_FAULTS, "pauses", "clock-jumps"];

export function meanOf(values: readonly number[]): number | null {
  return values.length === 0 ? null : values.reduce((a, b) => a + b) / values.length;
}

export function sumOf(values: Iterable<number>): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum;
}

export function mostOf(values: Iterable<number>): number {
  let most = 0;
  for (const value of values) most = Math.max(most, value);
  return most;
}

/** The least of the values that so great a share of them does not exceed. */
export function quantileOf(values: readonly number[], share: number): number | null {
  return Float64Array.from(values).sort()[Math.ceil(share * values.length) - 1] ?? null;
}

/** The standard deviation of those very values. */
export function spreadOf(values: readonly number[]): number {
  const mean = meanOf(values) ?? 0;
  return Math.sqrt(meanOf(values.map((value) => (value - mean) ** 2)) ?? 0);
}

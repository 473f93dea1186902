// The gateway tier: a sink's readings become blocks, and the lock service's manifest says which of them count.

import { type Reading, sumOf } from "../../cluster/lab.js";
import type { FileBlocks } from "../mapreduce/driver.js";
import type { Stage } from "../mapreduce/stage.js";

export type SinkMessage =
  /** `first` is the place of the first among all that the sink has had. */
  | { readonly type: "readings"; readonly first: number; readonly readings: readonly Reading[] }
  /** So many are safe, from the very first. */
  | { readonly type: "kept"; readonly count: number };

/** Runs of blocks that are alike in their writer's generation. */
export interface Manifest {
  readonly readingCount: number;
  readonly runs: readonly (readonly [generation: number, blockCount: number])[];
}

export type Total = { readonly of: string; readonly count: number; readonly sum: number };

export const PATHS = {
  primary: "/ls/local/gateway/primary",
  manifest: "/ls/local/gateway/manifest",
  totals: "/ls/local/gateway/totals",
};
export const READINGS_FILE = "readings";

export function manifestFrom(contents: string): Manifest {
  return contents === "" ? { readingCount: 0, runs: [] } : JSON.parse(contents);
}

export function blocksOf({ runs }: Manifest): FileBlocks {
  // They differ in size, so they count as alike when they are shared out.
  return runs
    .flatMap(([generation, count]) => Array<number>(count).fill(generation))
    .map((generation, index) => ({ file: READINGS_FILE, index, generation, rowCount: 1 }));
}

export function withBlock({ readingCount, runs }: Manifest, generation: number, readings: number): Manifest {
  const [lastGeneration, count = 0] = runs.at(-1) ?? [];
  return {
    readingCount: readingCount + readings,
    runs: lastGeneration === generation ? runs.with(-1, [generation, count + 1]) : [...runs, [generation, 1]],
  };
}

function adding(keysOf: (reading: Reading) => string[]): Stage<readonly [count: number, sum: number]> {
  const add = (values: (readonly number[])[]): [number, number] => [
    sumOf(values.map(([count]) => count)),
    sumOf(values.map(([, sum]) => sum)),
  ];
  return {
    map: (row) => keysOf(row as Reading).map((key) => [key, [1, (row as Reading).value]]),
    combine: (_, values) => add(values),
    reduce(of, values) {
      const [count, sum] = add(values);
      return { of, count, sum };
    },
  };
}

export function nameOfReading({ node, number }: Reading): string {
  return `${node}/${number}`;
}

/** `totals` is what queries get. `each` counts every reading apart, for an audit. */
export const GATEWAY_STAGES = new Map([
  ["totals", adding(({ node, region }) => [`node ${node}`, `region ${region}`])],
  ["each", adding((reading) => [nameOfReading(reading)])],
]) as ReadonlyMap<string, Stage>;

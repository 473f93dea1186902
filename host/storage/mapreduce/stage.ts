import { InputError, quote } from "../../kernel/errors.js";

export type Key = string | number;
export type Row = Readonly<Record<string, unknown>>;

/** One pass of MapReduce. Its functions must give the same each time, since a task may run twice. */
export interface Stage<Value = unknown> {
  map(row: Row): Iterable<readonly [Key, Value]>;
  /** Folds one block's values of a key into one. The answer must not depend on whether it runs. */
  combine?(key: Key, values: Value[]): Value;
  /** The values come in the order of the input. */
  reduce(key: Key, values: Value[]): Row | readonly Row[];
}

export type Groups<Value = unknown> = [Key, Value[]][];

/** Joins the values of equal keys. */
export function merged(parts: Iterable<Groups>): Groups {
  const groups = new Map<Key, unknown[]>();
  for (const part of parts)
    for (const [key, values] of part) {
      const known = groups.get(key) ?? [];
      groups.set(key, known);
      for (const value of values) known.push(value);
    }
  return [...groups];
}

export function mapped(stage: Stage, rows: readonly Row[]): Groups {
  const groups = new Map<Key, unknown[]>();
  for (const row of rows)
    for (const [key, value] of stage.map(row) ?? []) {
      if (typeof key !== "string" && !Number.isFinite(key))
        throw new InputError(`map gave the key ${quote(key)} for the row ${quote(row)}: a key is text or a number`);
      if (groups.get(key)?.push(value) === undefined) groups.set(key, [value]);
    }
  return [...groups];
}

export function reduced(stage: Stage, groups: Groups): Groups<Row> {
  return groups.map(([key, values]) => [key, [stage.reduce(key, values) ?? []].flat()]);
}

/** Numbers come before text. */
export function inKeyOrder(groups: Groups<Row>): Row[] {
  const compare = (a: Key, b: Key): number =>
    typeof a === typeof b ? Number(a > b) - Number(a < b) : typeof a === "number" ? -1 : 1;
  return groups.toSorted(([a], [b]) => compare(a, b)).flatMap(([, rows]) => rows);
}

/** What a cluster's answer must equal: no blocks, and no combiner. */
export function inOneProcess(stages: readonly Stage[], input: readonly Row[]): readonly Row[] {
  return stages.reduce((rows, stage) => inKeyOrder(reduced(stage, mapped(stage, rows))), input);
}

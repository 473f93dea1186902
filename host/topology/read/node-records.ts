// Nodes as JSON and KML describe them: a position, and fields of which one may be an id.

import { quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import type { Layout } from "../layout.js";
import { project } from "./degrees.js";
import { columnNamed } from "./header.js";
import { idKey, NodeIds } from "./node-ids.js";
import { checkPlausible } from "./plausible.js";
import type { Source } from "./source.js";

export interface NodeRecord {
  /** Those not yet used for the position, as text. */
  readonly fields: ReadonlyMap<string, string>;
  /** Missing for a node that the file does not place. */
  readonly place?: { readonly x: number; readonly y: number; readonly z?: number };
  readonly line?: number;
}

/** The likeliest first. A hardware uid is often blank or shared. */
const ID_ORDER = [/^(?:node|mote)?_?id$/i, /^name$/i, /^network_address$/i, /id$/i, /name$/i];

export function checkNodeCount(source: Source, count: number): void {
  if (count > LIMITS.nodes)
    throw source.error(undefined, `more than ${withCommas(LIMITS.nodes)} nodes, which is the limit`);
}

/** The field that gives every node an id of its own. */
function idFieldOf(source: Source, records: readonly NodeRecord[], names: readonly string[]): string | undefined {
  const rankOf = (name: string): number => [...ID_ORDER, /./].findIndex((pattern) => pattern.test(name));
  const candidates = names.filter((name) => columnNamed(name)?.name === "id").sort((a, b) => rankOf(a) - rankOf(b));
  const isUsable = (name: string): boolean => {
    const keys = new Set<string>([""]);
    return records.every(({ fields }) => keys.size < keys.add(idKey(fields.get(name) ?? "")).size);
  };
  const usable = candidates.find(isUsable);
  if (candidates.length > 0 && usable !== candidates[0])
    source.warn(
      `not every node has its own ${quote(candidates[0])}, so ${usable === undefined ? "they are numbered from 0" : `${quote(usable)} gives the ids`}`,
    );
  return usable;
}

/** `idle` names the fields that cannot bear on a result. */
export async function layoutOfRecords(
  source: Source,
  all: readonly NodeRecord[],
  unit: "m" | "deg" | undefined,
  idle: RegExp,
): Promise<Layout> {
  const records = all.filter(({ place }) => place !== undefined);
  checkNodeCount(source, records.length);
  const names = new Set<string>();
  // The points of one shape share its fields.
  for (const fields of new Set(records.map((record) => record.fields)))
    for (const name of fields.keys()) names.add(name);
  const idField = idFieldOf(source, records, [...names]);
  const unplaced = all.flatMap(({ place, fields }, index) =>
    place === undefined ? fields.get(idField ?? "") || `entry ${index + 1}` : [],
  );
  if (records.length === 0)
    throw source.error(undefined, "it gives no node a position; docs/files.md lists the formats");
  source.warnLeftOut("nodes without a position", unplaced);
  source.warnLeftOut(
    "fields",
    [...names].filter((name) => name !== idField && !idle.test(name)),
  );

  const heightCount = records.filter(({ place }) => place?.z !== undefined).length;
  // Taking the others for 0 would put them hundreds of metres below nodes whose height is above the sea.
  const hasHeights = heightCount === records.length;
  if (heightCount > 0 && !hasHeights)
    source.warn(`only ${withCommas(heightCount)} of its nodes have a height, so all heights are left out`);
  const places = records.map(({ place }) => ({
    x: place?.x ?? 0,
    y: place?.y ?? 0,
    z: hasHeights ? (place?.z ?? 0) : 0,
  }));
  const ids = new NodeIds(source.fileName);
  for (const [index, { fields, line }] of records.entries()) {
    const label = fields.get(idField ?? "") ?? String(index);
    if (ids.indexOf(label, line) < index) throw source.error(line, `two nodes have the id ${quote(label)}`);
  }
  const positions =
    unit === "deg"
      ? await project(
          places,
          (index) => ids.labelAt(index),
          (index, message) => source.error(records[index].line, message),
        )
      : places;
  checkPlausible(source, positions, unit === undefined);
  const { labels, indexAt } = ids.sorted();
  return { labels, positions: indexAt.map((index) => positions[index]) };
}

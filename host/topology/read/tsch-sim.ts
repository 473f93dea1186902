// TSCH-Sim's configurations. Their POSITIONS are the nodes.

import { quote } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { fieldsOf, isObject, type JsonObject, member } from "./json.js";
import type { Source } from "./source.js";

// The keys that decide TSCH-Sim's links and movement.
const ABOUT_LINKS = /^(?:CONNECTIONS|TRACE_FILE|TX_POWER_DBM|AWGN_GAUSSIAN_STD|(?:MOBILITY|UDGM|LOGLOSS|PISTER)_\w+)$/;

const listIn = (group: unknown, name: string): unknown[] => [member(group, name) ?? []].flat();

export function isTschSim(root: unknown): root is JsonObject {
  return (
    isObject(root) &&
    Object.keys(root).some((key) => /^(?:POSITIONS|NODE_TYPES|POSITIONING_\w+|SIMULATION_\w+)$/.test(key))
  );
}

/** Each type numbers its nodes on from the last type's, unless it has a START_ID. */
function declaredIds(types: readonly unknown[]): Set<string> {
  const ids = new Set<string>();
  let next = 1;
  for (const type of types.map(fieldsOf)) {
    next = Number(type.get("START_ID") ?? next);
    const count = Math.min(Number(type.get("COUNT")), LIMITS.nodes - ids.size);
    for (let made = 0; made < count && Number.isSafeInteger(next); made++) ids.add(String(next++));
  }
  return ids;
}

export function positionsOfTschSim(source: Source, root: JsonObject): unknown[] {
  const types = listIn(root, "node_types");
  // The global positions come last, and override a type's. A coordinate that is never given is 0.
  const byId = new Map<string, object>();
  for (const group of [...types, root]) {
    const seen = new Set<string>();
    for (const position of listIn(group, "positions")) {
      const fields = Object.fromEntries([...fieldsOf(position)].map(([name, text]) => [name.toUpperCase(), text]));
      if (fields.ID === undefined) throw source.error(undefined, `the position ${quote(position)} has no ID`);
      if (Object.keys(fields).length < Object.keys(position as object).length)
        throw source.error(undefined, `the position ${quote(position)} has a blank value`);
      if (seen.size === seen.add(fields.ID).size)
        throw source.error(undefined, `node ${quote(fields.ID)} has two positions`);
      byId.set(fields.ID, { X: 0, Y: 0, ...byId.get(fields.ID), ...fields });
    }
  }
  if (byId.size === 0)
    throw source.error(
      undefined,
      "this TSCH-Sim configuration has no POSITIONS, and only those are read: write its CONNECTIONS as a table of src, dst and pdr",
    );
  const declared = declaredIds(types);
  const strangers = declared.size === 0 ? [] : [...byId.keys()].filter((id) => !declared.has(id));
  for (const id of strangers) byId.delete(id);
  source.warnLeftOut("positions of nodes that no type declares", strangers);
  source.warnLeftOut(
    "nodes without a position",
    [...declared].filter((id) => !byId.has(id)),
  );
  const keys = new Set([root, ...types].filter(isObject).flatMap((group) => Object.keys(group)));
  source.warn("only its positions are read, so the links come from our path-loss model and not from TSCH-Sim's");
  source.warnLeftOut(
    "keys",
    [...keys].filter((key) => ABOUT_LINKS.test(key)),
  );
  return [...byId.values()];
}

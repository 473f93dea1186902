// TSCH-Sim's configurations: the nodes of each type, and where they are.

import { quote } from "../../kernel/errors.js";
import { flat } from "../generate.js";
import type { Layout, Position } from "../layout.js";
import { coordinateOf, isObject, type JsonObject, listIn, member, numberIn } from "./json.js";
import { checkNodeCount } from "./node-records.js";
import { checkPlausible } from "./plausible.js";
import { listed, type Source } from "./source.js";
import { mediumOfTschSim, type NodeType } from "./tsch-sim-links.js";

// The keys that decide TSCH-Sim's links and movement.
const ABOUT_LINKS = /^(?:CONNECTIONS|TRACE_FILE|TX_POWER_DBM|AWGN_GAUSSIAN_STD|(?:MOBILITY|UDGM|LOGLOSS|PISTER)_\w+)$/;
const HIGHEST_ID = 2 ** 32;

export function isTschSim(root: unknown): root is JsonObject {
  return (
    isObject(root) &&
    Object.keys(root).some((key) => /^(?:POSITIONS|NODE_TYPES|POSITIONING_\w+|SIMULATION_\w+)$/.test(key))
  );
}

/** The global positions come last, and override a type's. A coordinate that is never given is 0. */
function positionsById(source: Source, root: JsonObject): Map<number, Position> {
  const byId = new Map<number, Position>();
  for (const group of [...listIn(root, "node_types"), root]) {
    const seen = new Set<number>();
    for (const entry of listIn(group, "positions")) {
      const id = numberIn(source, entry, "ID", [0, HIGHEST_ID]);
      if (seen.size === seen.add(id).size) throw source.error(undefined, `node ${id} has two positions`);
      const metres = (axis: keyof Position): number => {
        const value = member(entry, axis);
        return value === undefined ? (byId.get(id)?.[axis] ?? 0) : coordinateOf(source, value, `${axis} of node ${id}`);
      };
      checkNodeCount(source, byId.set(id, { x: metres("x"), y: metres("y"), z: metres("z") }).size);
    }
  }
  return byId;
}

/** Each type numbers its nodes on from the last type's, unless it has a START_ID. */
function typesOf(source: Source, root: JsonObject): NodeType[] {
  let [nextId, nodeCount] = [1, 0];
  return listIn(root, "node_types")
    .filter(isObject)
    .map((settings) => {
      const firstId = numberIn(source, settings, "START_ID", [0, HIGHEST_ID], nextId);
      const length = Math.ceil(numberIn(source, settings, "COUNT", [0, HIGHEST_ID]));
      [nextId, nodeCount] = [firstId + length, nodeCount + length];
      checkNodeCount(source, nodeCount);
      return { name: member(settings, "name"), ids: Array.from({ length }, (_, index) => firstId + index), settings };
    });
}

export function readTschSim(source: Source, root: JsonObject): Layout {
  const byId = positionsById(source, root);
  const declared = typesOf(source, root);
  const types = declared.length > 0 ? declared : [{ name: "node", ids: [...byId.keys()], settings: {} }];
  const known = new Set(types.flatMap((type) => type.ids));
  const ids = [...known].sort((a, b) => a - b);
  const { medium, usedKeys } = mediumOfTschSim(source, root, types, ids);
  const hasLinks = (medium?.links ?? medium?.trace) !== undefined;
  if (byId.size === 0 && !hasLinks) {
    const trace = member(root, "trace_file");
    throw source.error(
      undefined,
      trace === undefined
        ? "this TSCH-Sim configuration has no POSITIONS and no fixed CONNECTIONS: motesim topology generate makes a layout"
        : `the links of this TSCH-Sim configuration are in ${quote(trace)}: give that file`,
    );
  }
  const keys = new Set([root, ...types.map((type) => type.settings)].flatMap((group) => Object.keys(group)));
  source.warnLeftOut(
    "keys",
    [...keys].filter((key) => ABOUT_LINKS.test(key) && !usedKeys.includes(key)),
  );
  if (medium === undefined)
    source.warn("only its positions are read, so the links come from our path-loss model and not from TSCH-Sim's");
  const labels = ids.map(String);
  if (byId.size === 0) return { labels, ...medium };

  source.warnLeftOut(
    "positions of nodes that no type declares",
    [...byId.keys()].filter((id) => !known.has(id)).map(String),
  );
  const unplaced = ids.filter((id) => !byId.has(id)).map(String);
  if (unplaced.length > 0)
    source.warn(`these nodes have no position, and are at 0, 0 as in TSCH-Sim: ${listed(unplaced)}`);
  const positions = ids.map((id) => byId.get(id) ?? flat(0, 0));
  if (!hasLinks) checkPlausible(source, positions, true);
  return { labels, positions, ...medium };
}

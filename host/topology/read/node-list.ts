// Lists of nodes in JSON: FIT IoT-LAB's, TSCH-Sim's configurations, and others of their shape.

import { quote } from "../../kernel/errors.js";
import { convert } from "../../kernel/units.js";
import type { Layout } from "../layout.js";
import { readDegrees } from "./degrees.js";
import { type ColumnName, columnNamed } from "./header.js";
import { coordinateOf, fieldsOf, isObject, looksLikeJson, readJson } from "./json.js";
import { idKey, standsForNoValue } from "./node-ids.js";
import { checkNodeCount, layoutOfRecords, type NodeRecord } from "./node-records.js";
import { listed, type Source } from "./source.js";
import { isTschSim, readTschSim } from "./tsch-sim.js";

const NESTED_PLACE = /^(?:pos|position|location|coords?|coordinates)$/i;
const IOT_LAB_FIELDS =
  /^(?:archi|camera|mobile|mobility_type|site|state|uid|production|power_consumption|power_control|radio_sniffing)$/;

export const recognises = looksLikeJson;

const axesOf = ([x, y, z]: unknown[]): object => ({ x, y, z: z ?? null });

/** With a position such as `"pos": [1, 2]` or `"location": {"lat": 1, "lon": 2}` among the other fields. */
function flatFieldsOf(entry: unknown): Map<string, string> {
  if (Array.isArray(entry)) return fieldsOf(entry.length === 2 || entry.length === 3 ? axesOf(entry) : {});
  const pairs = Object.entries(isObject(entry) ? entry : {}).flatMap(([name, value]) =>
    NESTED_PLACE.test(name) && typeof value === "object" && value !== null ? [...flatFieldsOf(value)] : [[name, value]],
  );
  return fieldsOf(Object.fromEntries(pairs));
}

/** The list may be the document, one of its members, or an object with a member for each node. */
function entriesOf(source: Source, root: unknown): unknown[] {
  const startsWithCount = (entry: unknown, index: number, all: unknown[][]): boolean =>
    Array.isArray(entry) && entry.length === 3 && Number.isInteger(entry[0]) && entry[0] === Number(all[0][0]) + index;
  if (Array.isArray(root) && root.length > 0 && root.every(startsWithCount))
    throw source.error(
      undefined,
      'its lists fit both id, x, y and x, y, z: write each node as {"id": 1, "x": 0, "y": 0}',
    );
  if (Array.isArray(root)) return root;
  if (!isObject(root)) return [];
  const lists = Object.keys(root).filter((name) => Array.isArray(root[name]) && root[name].some(isObject));
  const name = Object.keys(root).find((key) => /^(?:items|nodes|motes|sensors|devices)$/i.test(key)) ?? lists[0];
  if (name === undefined)
    return Object.entries(root)
      .filter(([, entry]) => typeof entry === "object")
      .map(([id, entry]) => ({ id, ...Object.fromEntries(flatFieldsOf(entry)) }));
  source.warnLeftOut(
    "lists",
    Object.keys(root).filter((other) => other !== name && Array.isArray(root[other])),
  );
  return entriesOf(source, root[name]);
}

function recordOf(
  source: Source,
  fields: Map<string, string>,
  what: string,
  isInDegrees: boolean,
  kindOf: typeof columnNamed,
): NodeRecord {
  const take = (axis: ColumnName): number | undefined => {
    const [name, text] = [...fields].find(([key]) => kindOf(key)?.name === axis) ?? [];
    if (name === undefined || text === undefined) return undefined;
    fields.delete(name);
    if (standsForNoValue(text)) return undefined;
    const degrees = axis === "latitude" || axis === "longitude" ? readDegrees(text, axis) : Number.NaN;
    if (!Number.isNaN(degrees)) return degrees;
    const metres = convert(coordinateOf(source, text, `${quote(name)} of ${what}`), kindOf(name)?.unit ?? "m", "m");
    if (Number.isNaN(metres))
      throw source.error(undefined, `${quote(name)} is in no unit of length: give m, cm, mm, km or ft`);
    return metres;
  };
  const [x, y, z] = [take(isInDegrees ? "longitude" : "x"), take(isInDegrees ? "latitude" : "y"), take("z")];
  if (x !== undefined && y !== undefined) return { fields, place: { x, y, z } };
  if ((x ?? y) === undefined) return { fields };
  throw source.error(undefined, `${what} has only one of its two coordinates`);
}

function checkTestbed(source: Source, records: readonly NodeRecord[]): void {
  const addressOf = ({ fields }: NodeRecord): string => fields.get("network_address") ?? "";
  const placed = records.filter((record) => record.place !== undefined && addressOf(record) !== "");
  const sites = new Set(
    placed
      .flatMap((record) => record.fields.get("site") ?? /\.([^.]+)\.iot-lab\.info$/.exec(addressOf(record))?.[1] ?? [])
      .map(idKey),
  );
  if (sites.size > 1)
    throw source.error(
      undefined,
      `it lists the sites ${listed([...sites])}, whose coordinates each have their own origin: keep one site`,
    );
  const warnOf = (field: string, values: RegExp, what: string): void => {
    const nodes = placed.filter(({ fields }) => values.test(fields.get(field) ?? ""));
    if (nodes.length > 0) source.warn(`${what}: ${listed(nodes.map(addressOf))}`);
  };
  warnOf("state", /^(?:dead|suspected|absent)$/i, "these nodes are out of order on the testbed, and work here");
  warnOf("mobile", /^(?:1|true)$/, "these nodes are mobile on the testbed, and stand still here");
}

export async function read(source: Source): Promise<Layout> {
  const root = readJson(source);
  if (isTschSim(root)) return readTschSim(source, root);
  const entries = entriesOf(source, root);
  checkNodeCount(source, entries.length);
  const all = entries.map(flatFieldsOf);
  const kinds = new Map(
    [...new Set(all.flatMap((fields) => [...fields.keys()]))].map((name) => [name, columnNamed(name)]),
  );
  const x = [...kinds.values()].find((kind) => kind?.name === "x");
  const records = all.map((fields, index) =>
    recordOf(source, fields, `entry ${index + 1}`, x === undefined, (name) => kinds.get(name)),
  );
  checkTestbed(source, records);
  return layoutOfRecords(
    source,
    records,
    x === undefined ? "deg" : x.unit === undefined ? undefined : "m",
    IOT_LAB_FIELDS,
  );
}

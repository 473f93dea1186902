// GeoJSON: each point is a node, at longitude, latitude and perhaps altitude.

import { quote } from "../../kernel/errors.js";
import { convert } from "../../kernel/units.js";
import type { Layout } from "../layout.js";
import { columnNamed } from "./header.js";
import { coordinateOf, fieldsOf, looksLikeJson, member, readJson } from "./json.js";
import { checkNodeCount, layoutOfRecords, type NodeRecord } from "./node-records.js";
import type { Source } from "./source.js";

const STYLE = /^(?:marker|stroke|fill|icon|style)|^(?:description|fid)$/i;
// Files from before RFC 7946 may name a system: WGS 84, ETRS89 or NAD83 in degrees, or a UTM zone in metres.
const IN_DEGREES = /CRS:?84$|\b(?:4326|4979|4258|4269)$/i;
const IN_UTM = /\b(?:32[67][0-6]\d|258[23]\d|269[0-2]\d)$/;

export function recognises(source: Source): boolean {
  return (
    looksLikeJson(source) &&
    /"type"\s*:\s*"(?:Feature(?:Collection)?|MultiPoint|GeometryCollection)"/i.test(source.text)
  );
}

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const typeOf = (value: unknown): string => {
  const type = member(value, "type");
  return typeof type === "string" ? type.trim() : "";
};

/** Adds the types of what is no point to `others`. */
function pointsOf(geometry: unknown, others: Set<string>): unknown[] {
  const type = typeOf(geometry).toLowerCase();
  if (type === "geometrycollection")
    return itemsOf(member(geometry, "geometries")).flatMap((one) => pointsOf(one, others));
  if (type === "multipoint") return itemsOf(member(geometry, "coordinates"));
  if (type === "point")
    return [member(geometry, "coordinates")].filter((point) => !Array.isArray(point) || point.length > 0);
  if (type !== "") others.add(typeOf(geometry));
  return [];
}

function unitOf(source: Source, root: unknown): "m" | "deg" {
  const crs = member(member(root, "crs"), "properties");
  const name = fieldsOf(crs).get("name") ?? fieldsOf(crs).get("code") ?? "CRS84";
  if (IN_DEGREES.test(name)) return "deg";
  if (IN_UTM.test(name)) return "m";
  throw source.error(undefined, `its coordinates are in the system ${quote(name)}: export it in WGS 84 (EPSG:4326)`);
}

/** Takes a property such as `height` out of the fields. */
function takeHeightM(source: Source, fields: Map<string, string>, what: string): number | undefined {
  for (const [name, text] of fields) {
    const column = columnNamed(name);
    const scale = column?.name === "z" ? convert(1, column.unit ?? "m", "m") : Number.NaN;
    if (!Number.isNaN(scale) && fields.delete(name))
      return scale * coordinateOf(source, text, `${quote(name)} of ${what}`);
  }
  return undefined;
}

export async function read(source: Source): Promise<Layout> {
  const root = readJson(source);
  const unit = unitOf(source, root);
  const features = Array.isArray(root) ? root : itemsOf(member(root, "features") ?? [root]);
  const otherTypes = new Set<string>();
  const records: NodeRecord[] = [];
  for (const [index, feature] of features.entries()) {
    const what = `feature ${index + 1}`;
    const geometry = typeOf(feature).toLowerCase() === "feature" ? member(feature, "geometry") : feature;
    const points = pointsOf(geometry, otherTypes);
    const fields = fieldsOf(member(feature, "properties"));
    // Map programs number features by themselves, so the user's own id or name comes first.
    const hasId = [...fields.keys()].some((name) => columnNamed(name)?.name === "id");
    if (!hasId) for (const [name, id] of fieldsOf({ id: member(feature, "id") ?? null })) fields.set(name, id);
    if (points.length === 0 && /^(?:|point)$/i.test(typeOf(geometry))) records.push({ fields });
    checkNodeCount(source, records.length + points.length);
    const heightM = points.some((point) => itemsOf(point).length < 3) ? takeHeightM(source, fields, what) : undefined;
    for (const point of points) {
      const [x, y, z = heightM] = itemsOf(point);
      const place = {
        x: coordinateOf(source, x, `the longitude of ${what}`),
        y: coordinateOf(source, y, `the latitude of ${what}`),
        z: z === undefined || z === null ? undefined : coordinateOf(source, z, `the altitude of ${what}`),
      };
      records.push({ fields, place });
    }
  }
  source.warnLeftOut("shapes, which are no points,", [...otherTypes]);
  return layoutOfRecords(source, records, unit, STYLE);
}

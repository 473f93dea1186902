// KML, as Google Earth and map programs write it: each placemark's point is a node.

import { quote } from "../../kernel/errors.js";
import { readNumber } from "../../kernel/numbers.js";
import type { Layout } from "../layout.js";
import { layoutOfRecords, type NodeRecord } from "./node-records.js";
import { FARTHEST_M } from "./positions.js";
import type { Source } from "./source.js";
import { childrenOf, descendantsOf, type Element, looksLikeXml, readXml } from "./xml.js";

const OTHER_SHAPES = ["LineString", "Polygon", "Track", "Model", "NetworkLink"];

export function recognises(source: Source): boolean {
  return looksLikeXml(source) && /<(?:\w+:)?kml[\s>]/i.test(source.text.slice(0, 8192));
}

function fieldsOf(placemark: Element): Map<string, string> {
  const pairs = [
    ...descendantsOf(placemark, "data").map((data) => [data.attributes.name, childrenOf(data, "value")[0]?.text]),
    ...descendantsOf(placemark, "simpledata").map((data) => [data.attributes.name, data.text]),
    ["name", childrenOf(placemark, "name")[0]?.text],
  ];
  return new Map(pairs.filter((pair): pair is [string, string] => pair.every(Boolean)));
}

/** A map program leaves the point empty where it could not find an address. */
function coordinatesOf(source: Source, point: Element): number[] | undefined {
  const { text, line } = childrenOf(point, "coordinates")[0] ?? { text: "", line: point.line };
  if (text === "") return undefined;
  const numbers = text.split(",", 4).map((part) => readNumber(part.trim(), "."));
  if (numbers.length >= 2 && numbers.length <= 3 && numbers.every((value) => Math.abs(value) <= FARTHEST_M))
    return numbers;
  throw source.error(line, `a point is at ${quote(text)}: write longitude,latitude and perhaps the altitude`);
}

export async function read(source: Source): Promise<Layout> {
  const root = await readXml(source);
  const points = descendantsOf(root, "placemark").flatMap((placemark) => {
    const fields = fieldsOf(placemark);
    const own = descendantsOf(placemark, "point");
    const isEmpty =
      own.length === 0 && OTHER_SHAPES.every((name) => descendantsOf(placemark, name.toLowerCase()).length === 0);
    return (isEmpty ? [undefined] : own).map((point) => ({
      fields,
      line: placemark.line,
      coordinates: point && coordinatesOf(source, point),
      mode: childrenOf(point, "altitudemode")[0]?.text.toLowerCase() ?? "clamptoground",
    }));
  });
  source.warnLeftOut(
    "elements, which are no points,",
    OTHER_SHAPES.filter((name) => descendantsOf(root, name.toLowerCase()).length > 0),
  );
  // KML ignores the altitude of a point on the ground. Heights above the ground and above the sea do not compare.
  const isAboveSea = points.some(({ mode }) => mode === "absolute");
  if (points.some(({ mode, coordinates }) => mode.startsWith("clamp") && coordinates?.[2]))
    source.warn(
      "the altitudes of points that are clamped to the ground are left out, as KML has it; an altitudeMode makes them count",
    );
  const records = points.map(({ fields, line, coordinates, mode }): NodeRecord => {
    const [x, y, altitudeM = 0] = coordinates ?? [];
    const z = isAboveSea && mode !== "absolute" ? undefined : mode.startsWith("clamp") ? 0 : altitudeM;
    return { fields, line, place: coordinates && { x, y, z } };
  });
  return layoutOfRecords(source, records, "deg", /^(?:description|fid)$/i);
}

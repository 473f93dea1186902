// Latitudes and longitudes: how they are written, and where they lie on a plane.

import { quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import { flat } from "../generate.js";
import type { Position } from "../layout.js";

const PART = String.raw`(\d+(?:[.,]\d+)?)`;
const SEXAGESIMAL = new RegExp(
  String.raw`^([-−nsew]?)\s*${PART}\s*[°º]?(?:\s*(?<=[°º\s])${PART}\s*['′’](?:\s*${PART}\s*(?:["″”]|'')?)?)?\s*([nsew]?)$`,
  "i",
);
const RADIANS = Math.PI / 180;

/** As in 48.2, 48.2° N and 48°12'30"N. NaN for other text, and for a hemisphere of the other axis. */
export function readDegrees(text: string, axis: "latitude" | "longitude"): number {
  const match = SEXAGESIMAL.exec(text.slice(0, 100));
  // No angle is in the thousands, so a comma can only be a decimal mark.
  if (match === null) return readLoneNumber(text);
  const [degrees, minutes, seconds] = match.slice(2, 5).map((part = "0") => Number(part.replace(",", ".")));
  const side = (match[1] + match[5]).toLowerCase().replace("−", "-");
  const sides = axis === "latitude" ? ["", "n", "-", "s"] : ["", "e", "-", "w"];
  if (!sides.includes(side) || minutes >= 60 || seconds >= 60) return Number.NaN;
  return (sides.indexOf(side) < 2 ? 1 : -1) * (degrees + minutes / 60 + seconds / 3600);
}

function centreOf(places: readonly Position[]): Position {
  // Longitudes are averaged as directions, for a field that lies across the 180th meridian.
  const sumOf = (part: (place: Position) => number): number => places.reduce((sum, place) => sum + part(place), 0);
  const longitude =
    Math.atan2(
      sumOf(({ x }) => Math.sin(x * RADIANS)),
      sumOf(({ x }) => Math.cos(x * RADIANS)),
    ) / RADIANS;
  // Rounded, so that the order of the rows does not show in the result.
  return { x: Number(longitude.toFixed(7)), y: Number((sumOf(({ y }) => y) / places.length).toFixed(7)), z: 0 };
}

/**
 * From longitudes in x and latitudes in y to metres east and north of their centre,
 * by the azimuthal equidistant projection on the WGS 84 ellipsoid.
 */
export async function project(
  places: readonly Position[],
  labelOf: (index: number) => string,
  errorAt: (index: number, message: string) => Error,
): Promise<Position[]> {
  const refuse = (index: number, complaint: string): Error =>
    errorAt(index, `node ${quote(labelOf(index))} ${complaint}`);
  const stray = places.findIndex(({ x, y }) => !(Math.abs(y) <= 90 && x >= -180 && x <= 360));
  if (stray >= 0)
    throw refuse(
      stray,
      `has latitude ${places[stray].y} and longitude ${places[stray].x}, which is nowhere on Earth: they may be swapped, or not in degrees`,
    );
  const { Geodesic } = (await import("geographiclib-geodesic")).default;
  const centre = centreOf(places);
  let [farthest, farthestM] = [0, 0];
  const positions = places.map(({ x, y, z }, index) => {
    const { s12: rangeM = 0, azi1: bearing = 0 } = Geodesic.WGS84.Inverse(centre.y, centre.x, y, x);
    if (rangeM > farthestM) [farthest, farthestM] = [index, rangeM];
    return { ...flat(rangeM * Math.sin(bearing * RADIANS), rangeM * Math.cos(bearing * RADIANS)), z };
  });
  if (farthestM <= 1000 * LIMITS.fieldRadiusKm) return positions;
  const unfixed = places.findIndex(({ x, y }) => x === 0 && y === 0);
  if (unfixed >= 0) throw refuse(unfixed, "is at latitude 0 and longitude 0, which stands for no fix: remove it");
  throw refuse(
    farthest,
    `is ${withCommas(farthestM / 1000)} km from the nodes' centre, and the limit is ${withCommas(LIMITS.fieldRadiusKm)} km: check the order and the signs of its coordinates`,
  );
}

// Layouts in metres that cannot be meant.

import type { Position } from "../layout.js";
import type { Source } from "./source.js";

// A few hundred kilometres, were they degrees. Wider layouts could as well be a room, and only get a warning.
const SURE_SPAN = 4;
const DOUBTFUL_SPAN = 20;

function boundsOf(positions: readonly Position[], axis: keyof Position): { span: number; farthest: number } {
  let [low, high] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (const position of positions) [low, high] = [Math.min(low, position[axis]), Math.max(high, position[axis])];
  return { span: high - low, farthest: Math.max(-low, high) };
}

/** Degrees are huddled far from the origin, and have many decimals. */
export function degreeLikeness(all: readonly Position[]): "sure" | "doubtful" | undefined {
  // A receiver without a fix reports 0, 0.
  const positions = all.filter(({ x, y }) => x !== 0 || y !== 0);
  const [x, y] = [boundsOf(positions, "x"), boundsOf(positions, "y")];
  const [span, farthest] = [Math.max(x.span, y.span), Math.max(x.farthest, y.farthest)];
  const isOnEarth = farthest <= 180 && Math.min(x.farthest, y.farthest) <= 90;
  if (!(isOnEarth && span > 0 && span < DOUBTFUL_SPAN && farthest > 4 * span)) return undefined;
  const mostHaveDecimals = (count: number): boolean => {
    const isFine = (value: number): boolean => Math.abs(value - Number(value.toFixed(count - 1))) > 1e-9;
    return positions.filter((position) => isFine(position.x) || isFine(position.y)).length * 2 > all.length;
  };
  if (mostHaveDecimals(span < 1 ? 3 : 4)) return span < SURE_SPAN ? "sure" : "doubtful";
  return span < SURE_SPAN && mostHaveDecimals(2) ? "doubtful" : undefined;
}

/** `mayBeDegrees` is false where the file states their unit. A user who gives the format is only warned. */
export function checkPlausible(source: Source, positions: readonly Position[], mayBeDegrees: boolean): void {
  if (positions.length < 2) return;
  const spanM = Math.hypot(...(["x", "y", "z"] as const).map((axis) => boundsOf(positions, axis).span));
  const degrees = mayBeDegrees ? degreeLikeness(positions) : undefined;
  if (spanM >= 1 && degrees === undefined) return;
  const mend = "name them lat and lon to have them projected";
  const doubt =
    degrees !== undefined
      ? `its coordinates look like degrees of latitude and longitude, not metres: ${mend}`
      : `all its nodes are within a metre of each other, so the unit is likely wrong${mayBeDegrees ? `: if they are degrees, ${mend}; if not, name the unit, as in x (km)` : ", or the values are rounded off"}`;
  if (source.format !== undefined || (spanM >= 1 && degrees === "doubtful")) source.warn(doubt);
  else throw source.error(undefined, `${doubt}. If the layout is meant, give its --format`);
}

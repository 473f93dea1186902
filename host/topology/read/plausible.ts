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

/** Degrees are huddled far from the origin, and have many decimals. Gives their span, or infinity if these are none. */
export function spanAsDegrees(all: readonly Position[]): number {
  // A receiver without a fix reports 0, 0.
  const positions = all.filter(({ x, y }) => x !== 0 || y !== 0);
  const [x, y] = [boundsOf(positions, "x"), boundsOf(positions, "y")];
  const [span, farthest] = [Math.max(x.span, y.span), Math.max(x.farthest, y.farthest)];
  const scale = span < 1 ? 100 : 1000;
  const isFine = (value: number): boolean => Math.abs(value * scale - Math.round(value * scale)) > 1e-6;
  const fits = span > 0 && farthest <= 180 && Math.min(x.farthest, y.farthest) <= 90 && farthest > 4 * span;
  const fineCount = positions.filter((position) => isFine(position.x) || isFine(position.y)).length;
  return fits && span < DOUBTFUL_SPAN && fineCount * 2 > all.length ? span : Number.POSITIVE_INFINITY;
}

/** `mayBeDegrees` is false where the file states their unit. A user who gives the format is only warned. */
export function checkPlausible(source: Source, positions: readonly Position[], mayBeDegrees: boolean): void {
  if (positions.length < 2) return;
  const spanM = Math.hypot(...(["x", "y", "z"] as const).map((axis) => boundsOf(positions, axis).span));
  const degrees = mayBeDegrees ? spanAsDegrees(positions) : Number.POSITIVE_INFINITY;
  if (spanM >= 1 && degrees === Number.POSITIVE_INFINITY) return;
  const mend = "name them lat and lon to have them projected";
  const doubt = Number.isFinite(degrees)
    ? `its coordinates look like degrees of latitude and longitude, not metres: ${mend}`
    : `all its nodes are within a metre of each other, so the unit is likely wrong${mayBeDegrees ? `: if they are degrees, ${mend}; if not, name the unit, as in x (km)` : ", or the values are rounded off"}`;
  if (source.format !== undefined || (spanM >= 1 && degrees >= SURE_SPAN)) source.warn(doubt);
  else throw source.error(undefined, `${doubt}. If the layout is meant, give its --format`);
}

import { closest, distance } from "fastest-levenshtein";

/** Something that the user gave us is wrong. The message names the place and the mend. */
export class InputError extends Error {
  override readonly name: string = "InputError";
}

/** A run, a build or a check failed, for a reason that the message gives in full. */
export class RunError extends Error {
  override readonly name: string = "RunError";
}

/** The end of a message about an unknown name: the nearest known one, or all of them. */
export function suggest(
  unknown: string,
  known: readonly string[],
  otherwise = "see docs/scenario.md for the list",
): string {
  const typed = unknown.toLowerCase().slice(0, 100);
  const longer = known.find((name) => name.endsWith(`.${typed}`) || name.startsWith(`${typed}_`));
  const lowered = known.map((name) => name.toLowerCase());
  const nearest = longer ?? known[lowered.indexOf(closest(typed, lowered))];
  const isNear =
    longer !== undefined || distance(typed, nearest.toLowerCase()) <= Math.max(1, Math.floor(nearest.length / 3));
  const hint = isNear ? `did you mean ${nearest}?` : "";
  return known.length > 12 ? hint || otherwise : `choose from ${known.join(", ")}${hint && `; ${hint}`}`;
}

/** Users' text inside a message: short, on one line, and free of terminal control codes. */
export function quote(text: unknown): string {
  const written = typeof text === "string" ? text : (JSON.stringify(text) ?? String(text));
  const short = written.length > 60 ? `${written.slice(0, 57)}...` : written;
  return typeof text === "string" ? JSON.stringify(short) : short;
}

export function withCommas(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
}

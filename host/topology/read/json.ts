// What the readers of JSON share.

import { quote } from "../../kernel/errors.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import { parseJson } from "../../kernel/text.js";
import { FARTHEST_M } from "./positions.js";
import type { Source } from "./source.js";

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A K7 trace starts with JSON too, and then has a header of bare names. */
export function looksLikeJson({ text }: Source): boolean {
  // A comment or a Markdown fence above it is for the parser to name.
  const start = text.slice(0, 8192).replace(/^(?:\s*(?:\/[/*]|#|```).*)+/, "");
  const isHeader = (line: string): boolean =>
    !/[{}:]/.test(line) && /^\W*[a-z]/i.test(line) && /\b(?:src|source|from|sender)/i.test(line);
  return /^\s*(?:\[\s*[-[{\]\d]|\{\s*(?:["}']|\/[/*]))/.test(start) && !start.split(/[\r\n]/).some(isHeader);
}

/** Checked on the text, since a deep document takes long to parse, and a long one much memory. */
function checkSize(source: Source): void {
  const { text } = source;
  let [depth, count] = [0, 0];
  for (let at = 0, isInString = false; at < text.length; at++) {
    const letter = text[at];
    if (letter === '"') isInString = !isInString;
    else if (isInString) at += letter === "\\" ? 1 : 0;
    else if (letter === "]" || letter === "}") depth--;
    else if (letter === "[" || letter === "{") source.checkElement(undefined, ++depth, ++count);
  }
}

export function readJson(source: Source): unknown {
  checkSize(source);
  return parseJson(source.text, source.fileName);
}

/** Letter case does not matter in `name`. */
export function member(value: unknown, name: string): unknown {
  if (!isObject(value)) return undefined;
  return Object.hasOwn(value, name)
    ? value[name]
    : Object.entries(value).find(([key]) => key.toLowerCase() === name)?.[1];
}

/** A lone value counts as a list of one. */
export function listIn(value: unknown, name: string): unknown[] {
  return [member(value, name) ?? []].flat();
}

/** An object's values as text. What is null or blank counts as missing. */
export function fieldsOf(value: unknown): Map<string, string> {
  const fields = new Map<string, string>();
  for (const [name, inner] of Object.entries(isObject(value) ? value : {})) {
    const text = typeof inner === "object" ? JSON.stringify(inner) : String(inner).trim();
    if (inner !== null && text !== "") fields.set(name, text);
  }
  return fields;
}

/** `what` names it in a message. */
export function coordinateOf(source: Source, value: unknown, what: string): number {
  const number = typeof value === "string" ? readLoneNumber(value.trim()) : value;
  if (typeof number === "number" && Math.abs(number) <= FARTHEST_M) return number;
  throw source.error(
    undefined,
    `${what} is ${value === undefined ? "missing" : `${quote(value)}, which is no coordinate`}`,
  );
}

/** An object's member of that name. True and false count as 1 and 0. */
export function numberIn(
  source: Source,
  object: unknown,
  name: string,
  [low, high]: readonly [number, number],
  fallback?: number,
): number {
  const [written = fallback] = [member(object, name.toLowerCase())];
  const value = typeof written === "string" ? readLoneNumber(written.trim()) : written;
  if ((typeof value === "number" || typeof value === "boolean") && +value >= low && +value <= high) return +value;
  throw source.error(
    undefined,
    written === undefined
      ? `${quote(object)} has no ${name}`
      : `${name} is ${quote(written)}; it must be a number from ${low} to ${high}`,
  );
}

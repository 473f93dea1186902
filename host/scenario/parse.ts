// Checks settings against a schema, and says in words what is wrong.

import type * as z from "zod";
import { quote, suggest } from "../kernel/errors.js";
import { unitsLike } from "../kernel/units.js";
import { choicesOf, describeValues, KEYS, type KeySchema } from "./keys.js";
import { isRange } from "./ranges.js";
import { coerce, nest, type Settings, settingError } from "./settings.js";

function hintAbout(name: string, key: KeySchema, value: unknown): string {
  const isList = Array.isArray(value) || (typeof value === "string" && value.includes(","));
  if (KEYS.has(name) && key.type !== "array" && isList)
    return name === "sink" ? ". For several, use sinks" : ". Only a sweep takes a list";
  if (KEYS.has(name) && isRange(value, key)) return ". Only a sweep takes a range";
  const units = key.unit === undefined || typeof value !== "string" ? [] : unitsLike(key.unit);
  return units.some((unit) => unit !== key.unit) ? `. It may have a unit: ${units.join(", ")}` : "";
}

export function describeBadValue(name: string, key: KeySchema, value: unknown): string {
  const choices = choicesOf(key)?.map(String);
  if (choices !== undefined && typeof value === "string" && key.unit === undefined)
    return `unknown ${name} ${quote(value)}: ${suggest(value, choices)}`;
  const found = value === null || value === undefined || value === "" ? "has no value" : `is ${quote(value)}`;
  return `${name} ${found}; it must be ${describeValues(key)}${hintAbout(name, key, value)}`;
}

export function parseSettings<Parsed>(
  settings: Settings,
  schema: z.ZodType<Parsed>,
  keys: ReadonlyMap<string, KeySchema>,
): Parsed {
  const values = new Map([...settings].map(([name, { value }]) => [name, coerce(value, keys.get(name) ?? {})]));
  const result = schema.safeParse(nest(values));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const nameLength = keys.has(String(issue.path[0])) ? 1 : 2;
  const name = issue.path.slice(0, nameLength).join(".");
  throw settingError(
    settings.get(name)?.origin,
    describeIssue(issue, issue.path.slice(nameLength), name, keys.get(name) ?? {}, values.get(name)),
  );
}

/** Follows the issue down into a list's entries, as far as a key that can say what it takes. */
function describeIssue(
  issue: z.core.$ZodIssue,
  path: PropertyKey[],
  name: string,
  key: KeySchema,
  value: unknown,
): string {
  const [step, ...rest] = path;
  const inner = typeof step === "number" ? key.items : key.properties?.[String(step)];
  if (inner !== undefined && key.takes === undefined) {
    const innerName = typeof step === "number" ? `${name}[${step}]` : `${name}.${String(step)}`;
    return describeIssue(issue, rest, innerName, inner, (value as Record<PropertyKey, unknown>)[step]);
  }
  if (issue.code !== "unrecognized_keys") return describeBadValue(name, key, value);
  return `${name} has an unknown key ${quote(issue.keys[0])}: ${suggest(issue.keys[0], Object.keys(key.properties ?? {}))}`;
}

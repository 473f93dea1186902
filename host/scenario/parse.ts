// Checks settings against a schema, and says in words what is wrong.

import type * as z from "zod";
import { quote, suggest } from "../kernel/errors.js";
import { choicesOf, describeValues, KEYS, type KeySchema } from "./keys.js";
import { coerce, nest, type Settings, settingError } from "./settings.js";

export function describeBadValue(name: string, key: KeySchema, value: unknown): string {
  const choices = choicesOf(key)?.map(String);
  if (choices !== undefined && typeof value === "string")
    return `unknown ${name} ${quote(value)}: ${suggest(value, choices)}`;
  const isList =
    KEYS.has(name) &&
    key.type !== "array" &&
    (Array.isArray(value) || (typeof value === "string" && value.includes(",")));
  const found = value === null || value === undefined || value === "" ? "has no value" : `is ${quote(value)}`;
  return `${name} ${found}; it must be ${describeValues(key)}${isList ? (name === "sink" ? ". For several, use sinks" : ". Only a sweep takes a list") : ""}`;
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

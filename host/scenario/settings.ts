// Settings as they come from flags, files and programs, brought to one spelling before they are checked.

import { InputError, quote, suggest } from "../kernel/errors.js";
import { looksLikeQuantity, readQuantity } from "../kernel/units.js";
import { OWN_NAME } from "../mote/image.js";
import { choicesOf, itemsOf, KEYS, type KeySchema, OWN_PREFIX, typesOf, wantsNumber } from "./keys.js";

export interface Setting {
  readonly value: unknown;
  /** Where a file gave it, as `name:line`. */
  readonly origin?: string;
}

/** By dotted key. */
export type Settings = ReadonlyMap<string, Setting>;

export function settingError(origin: string | undefined, message: string): InputError {
  return new InputError(origin === undefined ? message : `${origin}: ${message}`);
}

export function isGroup(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `hopLimit`, `Hop-Limit` and `HOP_LIMIT` are all `hop_limit`. */
export function findName(written: string, known: Iterable<string>): string | undefined {
  const squeeze = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, "");
  return [...known].find((name) => squeeze(name) === squeeze(written));
}

export function knownKey(written: string, origin?: string, keys: ReadonlyMap<string, KeySchema> = KEYS): string {
  const own = written.toLowerCase().replaceAll("-", "_");
  if (own.startsWith(OWN_PREFIX) && keys.has(own) && OWN_NAME.test(own.slice(OWN_PREFIX.length))) return own;
  const key = findName(written, keys.keys());
  if (key !== undefined) return key;
  const members = [...keys.keys()].filter((name) => name.startsWith(`${written.toLowerCase()}.`));
  const mend =
    members.length > 0 ? `it is a group; set one of ${members.join(", ")}` : suggest(written, [...keys.keys()]);
  throw settingError(origin, `unknown key ${quote(written)}: ${mend}`);
}

/** Flattens nested groups into dotted keys. `originOf` takes the path as it was written. */
export function flatten(
  group: Record<string, unknown>,
  originOf: (path: string[]) => string | undefined = (): undefined => undefined,
  keys: ReadonlyMap<string, KeySchema> = KEYS,
): Map<string, Setting> {
  const settings = new Map<string, Setting>();
  const visit = (path: string[], value: unknown): void => {
    const written = path.join(".");
    const isGroupName = [...keys.keys()].some((name) => name.startsWith(`${written.toLowerCase()}.`));
    if (isGroupName && (value === null || value === undefined)) return;
    if (path.length === 0 || (isGroupName && isGroup(value))) {
      for (const [name, inner] of Object.entries(value as object)) visit([...path, name], inner);
      return;
    }
    const origin = originOf(path);
    const key = knownKey(written, origin, keys);
    if (settings.has(key)) throw settingError(origin, `${key} is given twice`);
    if (value !== undefined) settings.set(key, { value, origin });
  };
  visit([], group);
  return settings;
}

export function nest(values: Iterable<readonly [string, unknown]>): Record<string, unknown> {
  const nested: Record<string, unknown> = {};
  for (const [key, value] of values) {
    const [name, inner] = key.split(".");
    nested[name] = inner === undefined ? value : { ...(nested[name] as object), [inner]: value };
  }
  return nested;
}

export function valueAt(nested: object, key: string): unknown {
  return key
    .split(".")
    .reduce((value: unknown, name) => (value as Record<string, unknown> | undefined)?.[name], nested);
}

const TRUTH = new Map([
  ...["true", "yes", "on"].map((word) => [word, true] as const),
  ...["false", "no", "off"].map((word) => [word, false] as const),
]);

/** Reads text as the type that its key wants. What does not fit is left for validation to name. */
export function coerce(value: unknown, key: KeySchema): unknown {
  const types = typesOf(key);
  const items = itemsOf(key);
  if (items !== undefined && Array.isArray(value)) return value.map((item) => coerce(item, items));
  if (items !== undefined && types.length === 1) return value === null ? [] : [coerce(value, items)];
  const { properties } = key;
  if (properties !== undefined && isGroup(value)) {
    const known = Object.keys(properties);
    const fields = Object.entries(value).map(([written, field]): [string, unknown] => {
      const name = findName(written, known) ?? findName(written.replace(/s$/i, ""), known);
      return name === undefined ? [written, field] : [name, coerce(field, properties[name])];
    });
    const coerced = Object.fromEntries(fields);
    // Two spellings of one field: leave them for validation to refuse, since either would override the other.
    return Object.keys(coerced).length === fields.length ? coerced : value;
  }
  if (typeof value === "number" && types.includes("string") && !types.includes("number")) return String(value);
  if (typeof value !== "string") return value;
  const text = value.trim();
  if (types.includes("boolean")) return TRUTH.get(text.toLowerCase()) ?? value;
  if (wantsNumber(key)) {
    const number = readQuantity(text, key.unit);
    return Number.isNaN(number) ? value : number;
  }
  return findName(text, choicesOf(key)?.map(String) ?? []) ?? value;
}

/** Rewrites every file name in a key's value, however deep it lies. */
export function mapPaths(value: unknown, key: KeySchema, rewrite: (path: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => mapPaths(item, key, rewrite));
  const { properties } = itemsOf(key) ?? {};
  if (isGroup(value) && properties !== undefined) {
    const schemaOf = (name: string): KeySchema => properties[findName(name, Object.keys(properties)) ?? ""] ?? {};
    return Object.fromEntries(
      Object.entries(value).map(([name, field]) => [name, mapPaths(field, schemaOf(name), rewrite)]),
    );
  }
  const isPath = key.isPath && typeof value === "string" && value !== "" && !key.bundled?.includes(value);
  return isPath && !(wantsNumber(key) && looksLikeQuantity(value)) ? rewrite(value) : value;
}

import * as z from "zod";
import { nameOfUnit } from "../kernel/units.js";
import { scenarioSchema } from "./schema.js";
import type { KeyNotes } from "./schema-parts.js";

/** The part of JSON Schema that the scenario's keys use. */
export interface KeySchema extends Partial<KeyNotes> {
  readonly type?: string | readonly string[];
  readonly enum?: readonly unknown[];
  readonly const?: unknown;
  readonly default?: unknown;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly anyOf?: readonly KeySchema[];
  readonly items?: KeySchema;
  readonly properties?: Readonly<Record<string, KeySchema>>;
}

export const SCENARIO_JSON_SCHEMA = z.toJSONSchema(scenarioSchema, { io: "input" }) as KeySchema;

export function leavesOf(group: KeySchema, prefix: string): [string, KeySchema][] {
  return Object.entries(group.properties ?? {}).flatMap(([name, key]): [string, KeySchema][] =>
    key.properties === undefined ? [[prefix + name, key]] : leavesOf(key, `${prefix}${name}.`),
  );
}

export const OWN_PREFIX = "own.";
const ANY_OWN_KEY = `${OWN_PREFIX}NAME`;
export const OWN_KEY: KeySchema = {
  type: "integer",
  minimum: -(2 ** 31),
  maximum: 2 ** 31 - 1,
  description: "A setting of your own firmware",
  otherwise: "its firmware.yaml's",
};

/** Keys by dotted name. One entry stands for all the settings that a user's firmware may have. */
export class KeyTable extends Map<string, KeySchema> {
  override get(name: string): KeySchema | undefined {
    return super.get(name.startsWith(OWN_PREFIX) ? ANY_OWN_KEY : name);
  }

  override has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  /** With the firmware's settings among `given` in the place of that entry. */
  namesFor(given: Iterable<string>): string[] {
    const own = [...given].filter((name) => name.startsWith(OWN_PREFIX)).sort();
    return [...this.keys()].flatMap((name) => (name === ANY_OWN_KEY ? own : [name]));
  }
}

/** In the order of the schema. */
export const KEYS: KeyTable = new KeyTable(
  leavesOf(SCENARIO_JSON_SCHEMA, "").map((leaf) => (leaf[0] === "own" ? [ANY_OWN_KEY, OWN_KEY] : leaf)),
);

export function typesOf(key: KeySchema): string[] {
  return key.anyOf?.flatMap(typesOf) ?? [key.type ?? []].flat();
}

export function wantsNumber(key: KeySchema): boolean {
  const types = typesOf(key);
  return types.includes("number") || (types.includes("integer") && !types.includes("string"));
}

/** What the entries of a key's list are, if it takes one. */
export function itemsOf(key: KeySchema): KeySchema | undefined {
  return key.items ?? key.anyOf?.find((option) => option.items !== undefined)?.items;
}

export function choicesOf(key: KeySchema): readonly unknown[] | undefined {
  return key.enum ?? (key.const === undefined ? undefined : [key.const]);
}

/** The values that a key takes, in words. */
export function describeValues(key: KeySchema): string {
  const choices = choicesOf(key);
  if (choices !== undefined) return choices.join(", ");
  if (key.takes !== undefined) return key.takes;
  if (key.type === "boolean") return "true or false";
  if (key.type === "array") return "a list";
  if (key.type === "object") return `an entry with ${Object.keys(key.properties ?? {}).join(", ")}`;
  if (key.type === "string") return "a file name";
  const kind = key.type === "integer" ? "a whole number" : "a number";
  const upTo = key.maximum === Number.MAX_SAFE_INTEGER ? "" : ` to ${key.maximum}`;
  const unit = key.unit === undefined || key.unit === "share" ? "" : `, in ${nameOfUnit(key.unit)}`;
  return `${kind} from ${key.minimum}${upTo}${unit}`;
}

export function describeDefault(key: KeySchema): string | undefined {
  return key.otherwise ?? (key.default === undefined || key.type === "array" ? undefined : String(key.default));
}

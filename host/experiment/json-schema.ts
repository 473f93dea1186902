import { type KeySchema, OWN_KEY, SCENARIO_JSON_SCHEMA, wantsNumber } from "../scenario/keys.js";
import { EXPERIMENT_KEYS } from "./experiment.js";

const OWN_NOTES = ["flag", "isPath", "bundled", "otherwise", "usedBy", "takes", "unit"];
const QUANTITY = String.raw`\s*[-+]?[\d.][^:]*`;
const WITH_UNIT = { type: "string", pattern: `^${QUANTITY}$` };
const RANGE = { type: "string", pattern: `^${QUANTITY}(:${QUANTITY}){1,2}$` };

/** As `JSON.stringify` takes it: drops our notes, and lets a number with a unit be text. */
function forEditors(name: string, value: KeySchema | undefined): unknown {
  if (OWN_NOTES.includes(name)) return undefined;
  if (value?.unit === undefined) return value;
  const { unit: _, description, default: fallback, ...bare } = value;
  return { description, default: fallback, anyOf: [bare, WITH_UNIT] };
}

function withLists(key: KeySchema): object {
  if (key.properties !== undefined) {
    return {
      ...key,
      properties: Object.fromEntries(Object.entries(key.properties).map(([name, inner]) => [name, withLists(inner)])),
    };
  }
  if (key.type === "array") return key;
  const { description, default: fallback, ...single } = key;
  const one = wantsNumber(key) ? { anyOf: [single, RANGE] } : single;
  return {
    description,
    default: fallback,
    anyOf: [one, { type: "array", items: one, minItems: 1, uniqueItems: true }],
  };
}

/** For editors: a scenario in which any value may be a list or a range. A scenario file fits it too. */
export function experimentJsonSchema(): string {
  const { properties, ...rest } = withLists(SCENARIO_JSON_SCHEMA) as KeySchema;
  const schema = {
    ...rest,
    title: "motesim experiment",
    properties: {
      ...properties,
      own: { type: "object", additionalProperties: withLists(OWN_KEY) },
      seeds: EXPERIMENT_KEYS.get("seeds"),
    },
  };
  return `${JSON.stringify(schema, forEditors, 2)}\n`;
}

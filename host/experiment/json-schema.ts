import { type KeySchema, OWN_KEY, SCENARIO_JSON_SCHEMA } from "../scenario/keys.js";
import { EXPERIMENT_KEYS } from "./experiment.js";

const OWN_NOTES = ["flag", "isPath", "bundled", "otherwise", "usedBy", "takes"];

function withLists(key: KeySchema): object {
  if (key.properties !== undefined) {
    return {
      ...key,
      properties: Object.fromEntries(Object.entries(key.properties).map(([name, inner]) => [name, withLists(inner)])),
    };
  }
  if (key.type === "array") return key;
  const { description, default: fallback, ...one } = key;
  return {
    description,
    default: fallback,
    anyOf: [one, { type: "array", items: one, minItems: 1, uniqueItems: true }],
  };
}

/** For editors: a scenario in which any value may be a list. A scenario file fits it too. */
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
  return `${JSON.stringify(schema, (name, value) => (OWN_NOTES.includes(name) ? undefined : value), 2)}\n`;
}

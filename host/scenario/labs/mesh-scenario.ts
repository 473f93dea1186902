// The networks of motes under labs.

import type { Lab } from "../../cluster/lab.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { resolveScenario, type Scenario } from "../scenario.js";
import { type Setting, valueAt } from "../settings.js";
import { type LabScenario, MESH_KEYS } from "./schema.js";

const USUAL_SPACING_M = 18;
const MESH_DEFAULTS = { wake: 0.125, payload: 64, buffer: 400, "csma.retries": 1000, sinks_listen: false };

function scenarioOf(lab: LabScenario, nodes: number, defaults: object): Scenario {
  const isGenerated = lab.topology === undefined;
  const given = {
    ...Object.fromEntries(
      [...MESH_KEYS.keys()].map((key) => [key === "retries" ? "csma.retries" : key, valueAt(lab, key)]),
    ),
    seed: lab.seed,
    nodes: isGenerated ? Math.max(2, nodes) : undefined,
    spacing: lab.spacing ?? (isGenerated && lab.area === undefined ? USUAL_SPACING_M : undefined),
    traffic: "periodic",
  };
  return resolveScenario(
    new Map(
      [...Object.entries(defaults), ...Object.entries(given)].flatMap(([key, value]): [string, Setting][] =>
        value === undefined ? [] : [[key, { value }]],
      ),
    ),
  );
}

export function meshScenarioOf(lab: LabScenario, processCount: number): Scenario {
  if (processCount > LIMITS.meshProcesses)
    throw new InputError(
      `this lab has ${withCommas(processCount)} processes, and the limit on mesh is ${LIMITS.meshProcesses}`,
    );
  return scenarioOf(lab, processCount, MESH_DEFAULTS);
}

/** Undefined for a lab that has no field. */
export function fieldScenarioOf(lab: Lab, scenario: LabScenario): Scenario | undefined {
  const field = lab.field?.(scenario);
  if (field !== undefined && scenario.network === "mesh")
    throw new InputError(`the motes of ${lab.name} use the radio, and its servers are on lan: leave network out`);
  return field && scenarioOf(scenario, scenario.nodes, { interval: field.intervalS, duration: field.durationS });
}

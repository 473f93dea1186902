import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { resolveScenario, type Scenario } from "../scenario.js";
import { type Setting, valueAt } from "../settings.js";
import { type LabScenario, MESH_KEYS } from "./schema.js";

const USUAL_SPACING_M = 18;

/** The network of motes under a lab. */
export function meshScenarioOf(lab: LabScenario, processCount: number): Scenario {
  if (processCount > LIMITS.meshProcesses)
    throw new InputError(
      `this lab has ${withCommas(processCount)} processes, and the limit on mesh is ${LIMITS.meshProcesses}`,
    );
  const isGenerated = lab.topology === undefined;
  const values = {
    ...Object.fromEntries([...MESH_KEYS.keys()].map((key) => [key, valueAt(lab, key)])),
    retries: undefined,
    "csma.retries": lab.retries,
    seed: lab.seed,
    nodes: isGenerated ? Math.max(2, processCount) : undefined,
    spacing: lab.spacing ?? (isGenerated && lab.area === undefined ? USUAL_SPACING_M : undefined),
    traffic: "periodic",
    sinks_listen: false,
  };
  return resolveScenario(
    new Map(
      Object.entries(values).flatMap(([key, value]): [string, Setting][] =>
        value === undefined ? [] : [[key, { value }]],
      ),
    ),
  );
}

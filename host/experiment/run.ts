import type { Resources } from "../scenario/resources.js";
import { type Row, rowOf } from "../scenario/row.js";
import { resolveScenario, type Scenario, unusedSettings } from "../scenario/scenario.js";
import type { Settings } from "../scenario/settings.js";
import { createWorld, type World } from "../scenario/world.js";
import { LocalResources } from "./local-resources.js";

export type WarningHandler = (message: string) => void;

export async function runScenario(
  scenario: Scenario,
  resources: Resources,
  onWarning: WarningHandler,
): Promise<{ row: Row; world: World }> {
  const world = await createWorld(scenario, resources);
  for (const warning of world.warnings) onWarning(warning);
  world.kernel.runUntil(world.workload.endNs);
  return { row: rowOf(world), world };
}

export function runSettings(settings: Settings, onWarning: WarningHandler): ReturnType<typeof runScenario> {
  const scenario = resolveScenario(settings);
  for (const warning of unusedSettings(settings, [scenario.app])) onWarning(warning);
  return runScenario(scenario, new LocalResources(), onWarning);
}

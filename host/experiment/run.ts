import type { Resources } from "../scenario/resources.js";
import { type Row, rowOf } from "../scenario/row.js";
import { resolveScenario, type Scenario } from "../scenario/scenario.js";
import type { Settings } from "../scenario/settings.js";
import { unusedSettings } from "../scenario/traits.js";
import { warningsAfter, warningsOf } from "../scenario/warnings.js";
import { createWorld, runToEnd, type World } from "../scenario/world.js";

export type WarningHandler = (message: string) => void;

export async function worldFromScenario(
  scenario: Scenario,
  resources: Resources,
  onWarning: WarningHandler,
): Promise<World> {
  const world = await createWorld(scenario, resources);
  for (const warning of warningsOf(world)) onWarning(warning);
  return world;
}

export function worldFromSettings(settings: Settings, resources: Resources, onWarning: WarningHandler): Promise<World> {
  const scenario = resolveScenario(settings);
  for (const warning of unusedSettings(settings, [scenario])) onWarning(warning);
  return worldFromScenario(scenario, resources, onWarning);
}

export function finishRun(world: World, onWarning: WarningHandler): Row {
  runToEnd(world);
  for (const warning of warningsAfter(world)) onWarning(warning);
  return rowOf(world);
}

/** What the library does with a warning, unless it is told otherwise. */
export function warnOnConsole(message: string): void {
  console.warn(`motesim: ${message}`);
}

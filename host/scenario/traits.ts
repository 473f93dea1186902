// Which keys a scenario uses.

import { KEYS } from "./keys.js";
import type { Scenario } from "./scenario.js";
import { type Settings, settingError } from "./settings.js";

export function isSteady({ app, traffic }: Pick<Scenario, "app" | "traffic">): boolean {
  return app === "collect" && (traffic === "periodic" || traffic === "poisson");
}

/** From the first round's start to the run's end. */
export function workingS(scenario: Scenario, slotS: number): number {
  return isSteady(scenario) ? scenario.duration + (scenario.drain ?? 0) : scenario.rounds * scenario.deadline * slotS;
}

/** The words of the schema's `usedBy`. */
function traitsOf(scenario: Scenario): string[] {
  const { app, mac, sync } = scenario;
  if (app !== "collect") return [app];
  return [
    app,
    isSteady(scenario) ? "steady traffic" : "tasks",
    `mac ${mac}`,
    ...(mac === "slot" && scenario.scheduler === "own" && scenario.setup === "preloaded"
      ? ["preloaded scheduler own"]
      : []),
    ...(sync === "none" ? [] : ["beacons"]),
  ];
}

export function isUsedBy(key: string, scenario: Scenario): boolean {
  const traits = [...traitsOf(scenario), ...(scenario.processor === "instant" ? [] : ["processor time"])];
  return KEYS.get(key)?.usedBy?.some((trait) => traits.includes(trait)) ?? true;
}

// Ignoring one of these would answer another question than the user's.
const REFUSED_IF_UNUSED: Record<string, string> = {
  duration: "tasks run until their last deadline, not for a duration: set rounds, or traffic periodic",
  processor_mips: "processor_mips is for processor time: set processor to a runtime",
  planner: "planner is for scheduler own, under mac slot and setup preloaded",
  interval: "interval is for steady readings: set traffic periodic or poisson",
};

/** A warning for each setting that none of the scenarios uses. */
export function unusedSettings(settings: Settings, scenarios: Iterable<Scenario>): string[] {
  const unused = new Set(settings.keys());
  const kinds = new Set<string>();
  for (const scenario of scenarios) {
    for (const key of unused) if (isUsedBy(key, scenario)) unused.delete(key);
    const { app, traffic, mac } = scenario;
    kinds.add(app === "collect" ? `${traffic} traffic under mac ${mac}` : `app ${app}`);
  }
  for (const key of unused)
    if (key in REFUSED_IF_UNUSED) throw settingError(settings.get(key)?.origin, REFUSED_IF_UNUSED[key]);
  return [...unused].map((key) => `${key} has no effect on ${[...kinds].join(" or ")}`);
}

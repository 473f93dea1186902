import type * as z from "zod";
import { LIMITS } from "../kernel/limits.js";
import type { Scheduler } from "../planning/planner.js";
import { PROFILES } from "../radio/profiles.js";
import { complaintAbout } from "./event-schema.js";
import { KEYS } from "./keys.js";
import { parseSettings } from "./parse.js";
import { scenarioSchema } from "./schema.js";
import { type Settings, settingError } from "./settings.js";
import { isSteady } from "./traits.js";

type Parsed = z.output<typeof scenarioSchema>;

/** Checked, with the defaults filled in. */
export type Scenario = Parsed & {
  readonly scheduler: Scheduler;
  readonly period: number;
  readonly slot: number;
  readonly sync: NonNullable<Parsed["sync"]>;
  readonly early_sleep: boolean;
  readonly duration: number;
  readonly csma: Parsed["csma"] & { readonly retries: number; readonly cca_dbm: number };
  /** These follow from the network, and no user sets them. Under steady traffic, planned slots repeat after so many. */
  readonly cycleSlots?: number;
  /** Over the air, the longest list that a mote should expect. */
  readonly listBytes?: number;
  readonly deepestHops?: number;
};

/** Pairs of settings of which one would have to be ignored, leaving a result for another question. */
function checkConflicts(parsed: Parsed, settings: Settings): void {
  const refuseIf = (condition: boolean, key: string, message: string): void => {
    if (condition && settings.has(key)) throw settingError(settings.get(key)?.origin, message);
  };
  for (const key of ["nodes", "area", "spacing"]) {
    refuseIf(
      parsed.topology !== undefined,
      key,
      `${key} is for generated networks, and a topology file is given: leave one out`,
    );
  }
  refuseIf(parsed.area !== undefined, "spacing", "area and spacing both set the field's size: leave one out");
  refuseIf(
    parsed.app === "collect" && parsed.traffic === "walk" && parsed.scheduler === "sat",
    "scheduler",
    "sat needs paths that form a tree to one sink, and walks do not: use sag",
  );
  const collects = parsed.app === "collect";
  const isAir = collects && parsed.setup === "air";
  refuseIf(
    collects && parsed.traffic === "walk" && ["dsf", "ddf"].includes(parsed.scheduler ?? ""),
    "scheduler",
    `${parsed.scheduler} finds its own way to a sink, and walks have their paths: use tree traffic`,
  );
  refuseIf(
    isAir && parsed.scheduler === "optimal",
    "scheduler",
    "optimal runs on the host, and with setup air the sink mote plans: use search",
  );
  refuseIf(
    isAir && parsed.sync === "none",
    "sync",
    "with setup air nobody hands the motes the time: choose a sync protocol",
  );
  refuseIf(
    isAir && (parsed.sinks?.length ?? 1) > 1,
    "sinks",
    "setup air builds one tree to one gateway: give one sink, or use setup preloaded",
  );
  refuseIf(
    collects && parsed.sync === "ntp" && parsed.ntp.key !== undefined && ["lpl", "ri"].includes(parsed.mac),
    "mac",
    `${parsed.mac} repeats a broadcast for a whole wake interval, and keyed ntp takes the copies for replays: leave ntp.key out`,
  );
  const { wake, period, slot } = parsed;
  refuseIf(
    parsed.mac === "slot" &&
      Math.abs(((period ?? Number.NaN) * (slot ?? Number.NaN)) / (wake ?? Number.NaN) - 1) > 1e-9,
    "wake",
    "under mac slot, wake is period × slot: leave one of the three out",
  );
  refuseIf(
    collects && !isAir && parsed.scheduler === "own" && parsed.planner === undefined,
    "scheduler",
    "scheduler own needs your planner module: give planner",
  );
  refuseIf(parsed.sink !== undefined, "sinks", "sink and sinks are both given: leave one out");
  for (const [index, event] of parsed.events.entries()) {
    const complaint = complaintAbout(event);
    refuseIf(complaint !== undefined, "events", `events[${index}]: ${complaint}`);
  }
  const { floor_variance, covariance, power_variance } = parsed.links;
  refuseIf(
    covariance ** 2 > floor_variance * power_variance,
    "links.covariance",
    "links.covariance squared cannot exceed links.floor_variance times links.power_variance",
  );
}

const USUAL_PERIOD = 20;
const SHORTEST_USUAL_SLOT_S = 0.1;

/** Under the slot MAC, any two of wake, period and slot give the third. */
function slotsOf({ mac, wake, period, slot }: Parsed, settings: Settings): Pick<Scenario, "period" | "slot"> {
  if (mac !== "slot" || wake === undefined) return { period: period ?? USUAL_PERIOD, slot: slot ?? 2 };
  if (slot === undefined) {
    const count = period ?? Math.max(1, Math.min(USUAL_PERIOD, Math.floor(wake / SHORTEST_USUAL_SLOT_S + 1e-9)));
    return { period: count, slot: wake / count };
  }
  const count = Math.round(wake / slot);
  if (Math.abs((count * slot) / wake - 1) <= 1e-9 && count <= LIMITS.periodSlots) return { period: count, slot };
  throw settingError(
    settings.get("wake")?.origin,
    "under mac slot, wake must be a whole number of slots, at most 65,535",
  );
}

function usualDurationS(parsed: Parsed): number {
  if (isSteady(parsed)) return Math.min(Math.max(3600, 10 * parsed.interval), LIMITS.runSeconds / 2);
  // Time for ftsp to settle across 20 hops before the second half, which is the one measured.
  return parsed.app === "sync" ? 14_400 : 60;
}

export function resolveScenario(settings: Settings): Scenario {
  const parsed = parseSettings(settings, scenarioSchema, KEYS);
  checkConflicts(parsed, settings);
  const isGenerated = parsed.topology === undefined;
  const { period, slot } = slotsOf(parsed, settings);
  const needsNoTime = parsed.app === "collect" && parsed.mac !== "slot" && parsed.setup === "preloaded";
  return {
    ...parsed,
    period,
    slot,
    sync: parsed.sync ?? (needsNoTime ? "none" : "pulse"),
    early_sleep: parsed.early_sleep ?? isSteady(parsed),
    scheduler: parsed.scheduler ?? (parsed.traffic === "walk" ? "sag" : "sat"),
    nodes: parsed.nodes ?? (isGenerated ? 30 : undefined),
    area: parsed.area ?? (isGenerated && parsed.spacing === undefined ? 100 : undefined),
    duration: parsed.duration ?? usualDurationS(parsed),
    csma: {
      retries: parsed.csma.retries ?? (parsed.app === "saturate" ? 0 : isSteady(parsed) ? 30 : 3),
      cca_dbm: parsed.csma.cca_dbm ?? PROFILES[parsed.radio].defaultCcaDbm,
    },
  };
}

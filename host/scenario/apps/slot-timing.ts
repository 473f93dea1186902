import { InputError } from "../../kernel/errors.js";
import { NS_PER_SECOND } from "../../kernel/kernel.js";
import { PROFILES } from "../../radio/profiles.js";
import { exchangeTicksOf } from "../mote-config.js";
import type { Scenario } from "../scenario.js";

/** The slot MAC's timing, in whole ticks as the motes count it. */
export interface SlotTiming {
  readonly slotTicks: number;
  /** The slot as it comes out after rounding. */
  readonly slotS: number;
  readonly guardTicks: number;
  readonly headStartTicks: number;
  readonly syncIntervalMs: number;
}

export function slotTimingOf(scenario: Scenario): SlotTiming {
  const { tick_hz: tickHz } = scenario.clock;
  const { firstMinNs, firstSteps, stepNs } = PROFILES[scenario.radio].backoff;
  const slotTicks = Math.round(scenario.slot * tickHz);
  const guardTicks = Math.round(scenario.guard_s * tickHz);
  // Time for a beacon's longest first back-off; data then has a back-off of its own to wait.
  const headStartTicks = Math.ceil(((firstMinNs + firstSteps * stepNs) * tickHz) / NS_PER_SECOND);
  const neededTicks = 2 * guardTicks + 2 * headStartTicks + exchangeTicksOf(scenario);
  if (slotTicks < neededTicks) {
    throw new InputError(
      `a slot of ${scenario.slot} s is too short: two guards, a time beacon's turn and one frame with its back-off need ${(neededTicks / tickHz).toFixed(4)} s. Lengthen slot or shorten guard_s`,
    );
  }
  const periodS = (scenario.period * slotTicks) / tickHz;
  const syncIntervalMs = Math.round(Math.ceil(scenario.sync_interval_s / periodS - 1e-9) * periodS * 1000);
  return {
    slotTicks,
    slotS: slotTicks / tickHz,
    guardTicks,
    headStartTicks,
    syncIntervalMs: Math.min(syncIntervalMs, 2 ** 32 - 1),
  };
}

import { Turn } from "../../../firmware/abi/planner.js";
import { InputError } from "../../kernel/errors.js";
import { PROFILES } from "../../radio/profiles.js";
import { exchangeTicksOf, longestBeaconBytesOf, ticksIn, workNsOf } from "../mote-config.js";
import type { Scenario } from "../scenario.js";
import { precisionTicksOf } from "./sync-setup.js";

// Where beacons carry the tree or cannot dodge the data, each half of the quiet time has room for so many.
const BEACONS_PER_HALF = 5;
// Down a long path, two beacons in one slot are sure to come. They get room for so many, unless they can spread with
// the senders under early sleep.
const HOPS_OF_A_DEEP_NETWORK = 8;
const BEACONS_PER_QUIET = 8;
// Under early sleep, senders spread over this many frames' time.
const FRAMES_OF_SPREAD = 16;

/** The slotted MACs' timing, in whole ticks as the motes count it. */
export interface SlotTiming {
  readonly slotTicks: number;
  /** The slot as it comes out after rounding. */
  readonly slotS: number;
  readonly guardTicks: number;
  readonly quietTicks: number;
  /** How long the slot MAC listens in a slot in which nothing comes. */
  readonly listenTicks: number;
  readonly spreadTicks: number;
  readonly soloCellTicks: number;
  readonly pairCellTicks: number;
  readonly syncIntervalS: number;
}

/** A frame's time, and a gap for all that two senders' clocks can differ by in one turn. */
function cellTicksOf(scenario: Scenario): Pick<SlotTiming, "soloCellTicks" | "pairCellTicks"> {
  const spacingNs = PROFILES[scenario.radio].spacingNs(scenario.payload);
  // A sender works before its frame and after it. Two senders are late by about the same.
  const solo = spacingNs.solo + 1.5 * workNsOf(scenario);
  const pair = Math.max(spacingNs.pair + 0.5 * workNsOf(scenario), solo / 2);
  const { drift_ppm, wander_ppm } = scenario.clock;
  const drift = (drift_ppm + wander_ppm) * 1e-6;
  return {
    soloCellTicks: Math.ceil(ticksIn(solo, scenario) * (1 + drift)) + 2,
    pairCellTicks:
      Math.ceil(ticksIn(pair, scenario) * (1 + 2 * drift * (Turn.MaxPairCells + 8))) + precisionTicksOf(scenario),
  };
}

/**
 * Two crystals 80 ppm apart need three periods to use the usual guard up, and by then they know their rates.
 * Over the air they know them from the start.
 */
export function guardSOf({ guard_s, slot, period, setup }: Scenario): number {
  return guard_s ?? Math.min(slot / 10, Math.max(0.01, (period * slot) / (setup === "air" ? 40_000 : 4000)));
}

export function slotTimingOf(scenario: Scenario): SlotTiming {
  const { tick_hz: tickHz } = scenario.clock;
  const { firstMinNs, firstSteps, stepNs } = PROFILES[scenario.radio].backoff;
  const slotTicks = Math.round(scenario.slot * tickHz);
  const hasSlots = scenario.mac === "slot";
  const guardTicks = hasSlots ? Math.round(guardSOf(scenario) * tickHz) : 0;
  const backoffTicks = Math.ceil(ticksIn(firstMinNs + firstSteps * stepNs, scenario));
  const longestTicks = exchangeTicksOf(scenario, longestBeaconBytesOf(scenario));
  const isTdma = scenario.scheduler === "tdma";
  const quietFor = (beacons: number): number => 2 * (backoffTicks + beacons * longestTicks);
  // Without slots to meet in, a beacon may go at any time of the mote's own.
  const quietTicks = !hasSlots
    ? slotTicks >> 1
    : isTdma || scenario.setup === "air"
      ? Math.max(quietFor(1), Math.min(quietFor(BEACONS_PER_HALF), slotTicks >> 3))
      : scenario.early_sleep || (scenario.deepestHops ?? 0) < HOPS_OF_A_DEEP_NETWORK
        ? backoffTicks
        : Math.max(backoffTicks, Math.min(BEACONS_PER_QUIET * longestTicks, slotTicks >> 3));
  const cells = cellTicksOf(scenario);
  const neededTicks =
    2 * guardTicks +
    quietTicks +
    (isTdma ? 8 * cells.soloCellTicks : backoffTicks + Math.max(longestTicks, exchangeTicksOf(scenario)));
  if (slotTicks < neededTicks && (hasSlots || scenario.sync !== "none")) {
    throw new InputError(
      `a slot of ${scenario.slot} s is too short: two guards, the beacons' turn and the least data need ${(neededTicks / tickHz).toFixed(4)} s. Lengthen ${hasSlots && scenario.wake !== undefined ? "wake" : "slot"} or shorten guard_s`,
    );
  }
  const periodS = (scenario.period * slotTicks) / tickHz;
  const syncIntervalS = Math.ceil(scenario.sync_interval_s / periodS - 1e-9) * periodS;
  const spreadTicks = scenario.early_sleep && !isTdma ? FRAMES_OF_SPREAD * exchangeTicksOf(scenario) : 0;
  const idleTicks = neededTicks + spreadTicks;
  const listenTicks = scenario.early_sleep ? Math.min(slotTicks, idleTicks) : slotTicks;
  return {
    slotTicks,
    slotS: slotTicks / tickHz,
    guardTicks,
    quietTicks,
    listenTicks,
    spreadTicks,
    ...cells,
    syncIntervalS,
  };
}

// The guard that a network's depth and its sync protocol call for, and the clocks that no guard can cover.

import { InputError } from "../../kernel/errors.js";
import { NO_NODE } from "../../planning/routes.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { isSteady, workingS } from "../traits.js";
import { guardSOf, slotTimingOf } from "./slot-timing.js";
import { mostDriftPpmOf, SyncSetup } from "./sync-setup.js";
import { wakeSlotsOf } from "./tasks.js";

const WIDEST_SHARE_OF_A_SLOT = 0.2;
// With so many, a packet is meant to arrive. With the paper's 3, a run may be about what is lost.
const RETRIES_FOR_EVERY_PACKET = 30;
// Each hop fits a line to the estimates of the one before, so errors grow exponentially.
const MOST_FTSP_HOPS = 25;

/** When the root's first pulse has reached every mote. Until then a mote does not know its rate. */
function firstPulseS(
  scenario: Scenario,
  network: Network,
  { trees, deepestHops }: SyncSetup,
  intervalS: number,
): number {
  const { sync, period, slot } = scenario;
  if (sync === "ftsp") return (deepestHops + 1) * intervalS;
  const wakeSlots = wakeSlotsOf(scenario, network);
  const slotsFromRoot = new Float64Array(network.nodeCount);
  for (const node of [...wakeSlots.keys()].sort((a, b) => trees.hops[a] - trees.hops[b])) {
    const parent = trees.parent[node];
    if (parent === NO_NODE) continue;
    const waitSlots =
      trees.hops[node] === 1 ? period : ((wakeSlots[node] - wakeSlots[parent] + period - 1) % period) + 1;
    slotsFromRoot[node] = slotsFromRoot[parent] + waitSlots;
  }
  return intervalS / 8 + slot * slotsFromRoot.reduce((a, b) => Math.max(a, b));
}

/** How far two crystals can part in that time. */
function driftS(scenario: Scenario, elapsedS: number): number {
  return 2e-6 * mostDriftPpmOf(scenario) * elapsedS;
}

function guardWithoutSyncS(scenario: Scenario): number {
  const runS = workingS(scenario, scenario.slot);
  const neededS = driftS(scenario, runS);
  if (neededS <= Math.max(guardSOf(scenario), WIDEST_SHARE_OF_A_SLOT * scenario.slot)) return neededS;
  throw new InputError(
    `sync none lets two crystals part by ${neededS.toPrecision(2)} s in this run, which a slot of ${scenario.slot} s cannot allow for: choose a sync protocol. To watch them part, set guard_s`,
  );
}

/** For the slot MAC. A guard that the user sets stands, whatever comes of it. */
export function withGuard(scenario: Scenario, network: Network): Scenario {
  const { mac, sync, setup, guard_s, slot, csma } = scenario;
  if (mac !== "slot" || guard_s !== undefined) return scenario;
  const atLeast = (neededS: number): Scenario => ({
    ...scenario,
    guard_s: Math.max(guardSOf(scenario), Math.min(neededS, WIDEST_SHARE_OF_A_SLOT * slot)),
  });
  if (sync === "none")
    return isSteady(scenario) || csma.retries >= RETRIES_FOR_EVERY_PACKET
      ? atLeast(guardWithoutSyncS(scenario))
      : scenario;

  // Readings can wait until their motes have found the time. Tasks have a deadline.
  const mustBeRightAtOnce = setup === "preloaded" && !isSteady(scenario);
  if (!mustBeRightAtOnce && sync !== "ftsp") return scenario;
  const timing = slotTimingOf(scenario);
  const clocks = new SyncSetup(scenario, network, timing, setup === "air" ? network.sinks[0] : undefined);
  if (sync === "ftsp" && clocks.deepestHops > MOST_FTSP_HOPS)
    throw new InputError(
      `sync ftsp multiplies its error at each hop, and cannot hold slots beyond ${MOST_FTSP_HOPS} hops. This network has ${clocks.deepestHops}: use sync pulse. To watch it fail, set guard_s`,
    );
  return mustBeRightAtOnce
    ? atLeast(driftS(scenario, firstPulseS(scenario, network, clocks, timing.syncIntervalS)))
    : scenario;
}

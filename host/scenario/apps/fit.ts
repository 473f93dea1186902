// The settings of `collect` that follow from the others, or from the network.

import { NO_NODE } from "../../planning/routes.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { isSteady } from "../traits.js";
import { wakeSlotsOf } from "./tasks.js";
import { bestWakeS, wakesUnscheduled } from "./wake-timing.js";

// A reading may wait a round for its slot and take a round on its way. One more is for retries.
const ROUNDS_TO_DRAIN = 3;
const LEAST_DRAIN_S = 60;
const WAKES_TO_DRAIN_PER_HOP = 10;

/** A MAC without slots has nothing to schedule. It takes the routes of the plainest plan. */
export function withOwnScheduler(scenario: Scenario): Scenario {
  return scenario.mac === "slot" ? scenario : { ...scenario, scheduler: "bst", hop_limit: undefined };
}

/** The slot in which the last of the sources could reach its sink, at the earliest. */
function longestJourneySlots(scenario: Scenario, network: Network): number {
  const { period } = scenario;
  const { routes, sources } = network;
  const wakeSlots = wakeSlotsOf(scenario, network);
  const slotsOnward = new Float64Array(network.nodeCount);
  let longest = 0;
  for (const node of sources.toSorted((a, b) => routes.hops[a] - routes.hops[b])) {
    const parent = routes.parent[node];
    if (parent === NO_NODE) continue;
    slotsOnward[node] = ((wakeSlots[parent] - wakeSlots[node] + period) % period) + slotsOnward[parent];
    longest = Math.max(longest, wakeSlots[parent] + slotsOnward[parent]);
  }
  return longest;
}

/** Whole periods, so that one plan serves every round; and a period more than the longest journey needs. */
function steadyRoundOf(scenario: Scenario, network: Network): Pick<Scenario, "deadline" | "packets" | "rounds"> {
  const { period, slot, interval } = scenario;
  const deadline =
    period * Math.ceil(Math.max(scenario.deadline, longestJourneySlots(scenario, network) + period) / period);
  return { deadline, rounds: 1, packets: Math.min(1e6, Math.max(1, Math.ceil((deadline * slot) / interval - 1e-9))) };
}

export function fitCollect(given: Scenario, network: Network): Scenario {
  let scenario = withOwnScheduler(given);
  if (wakesUnscheduled(scenario)) scenario = { ...scenario, wake: scenario.wake ?? bestWakeS(scenario, network) };
  if (!isSteady(scenario)) return scenario;

  const round = steadyRoundOf(scenario, network);
  const deepestHops = network.routes.hops.reduce((a, b) => Math.max(a, b));
  const drainS =
    scenario.mac === "slot"
      ? ROUNDS_TO_DRAIN * round.deadline * scenario.slot
      : Math.max(
          LEAST_DRAIN_S,
          WAKES_TO_DRAIN_PER_HOP * deepestHops * (wakesUnscheduled(scenario) ? (scenario.wake ?? 0) : 0),
        );
  return { ...scenario, ...round, drain: scenario.drain ?? drainS };
}

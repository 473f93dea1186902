// The settings of `collect` that follow from the others, or from the network.

import { Turn } from "../../../firmware/abi/planner.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { leftOutByTdma } from "../../planning/lists.js";
import { NO_NODE } from "../../planning/routes.js";
import type { Network } from "../network.js";
import type { Resources } from "../resources.js";
import type { Scenario } from "../scenario.js";
import { isSteady } from "../traits.js";
import { CollectConfig } from "./collect-config.js";
import { withGuard } from "./guard.js";
import { planCountOf, wakeSlotsOf } from "./tasks.js";
import { wakesUnscheduled, withWake } from "./wake-timing.js";

// A reading may wait a round for its slot and take a round on its way. One more is for retries.
const ROUNDS_TO_DRAIN = 3;
// A reading that misses its planned slot at a relay waits until that comes round again.
const HOPS_PER_MISSED_SLOT = 6;
const LEAST_DRAIN_S = 60;
// In a round this long, rounding each source up to whole packets wastes little.
const INTERVALS_PER_FULL_ROUND = 2;
const WAKES_TO_DRAIN_PER_HOP = 10;

/** A MAC without slots has nothing to schedule. It takes the routes of the plainest plan. */
export function withOwnScheduler(scenario: Scenario): Scenario {
  return scenario.mac === "slot" ? scenario : { ...scenario, scheduler: "bst", hop_limit: undefined };
}

/** The slot in which the last of the sources could reach its sink, at the earliest. */
function longestJourneySlots(scenario: Scenario, network: Network): number {
  const { period, scheduler } = scenario;
  // Steady tdma takes one hop in a slot.
  const leastWait = Number(scheduler === "tdma");
  const { routes, sources } = network;
  const wakeSlots = wakeSlotsOf(scenario, network);
  const slotsOnward = new Float64Array(network.nodeCount);
  let longest = 0;
  for (const node of sources.toSorted((a, b) => routes.hops[a] - routes.hops[b])) {
    const parent = routes.parent[node];
    if (parent === NO_NODE) continue;
    slotsOnward[node] =
      ((wakeSlots[parent] - wakeSlots[node] + period - leastWait) % period) + leastWait + slotsOnward[parent];
    longest = Math.max(longest, wakeSlots[parent] + slotsOnward[parent]);
  }
  return longest;
}

function withRound(scenario: Scenario, deadline: number, cycleSlots: number): Scenario {
  const packets = Math.min(1e6, Math.max(1, Math.ceil((deadline * scenario.slot) / scenario.interval - 1e-9)));
  return { ...scenario, deadline, cycleSlots, packets, rounds: 1 };
}

/** Every source needs a turn of its own, however seldom it reads. The round doubles until the planner finds one. */
function withRoomForAll(first: Scenario, network: Network, planner: WebAssembly.Module): Scenario {
  const { period, slot, interval, setup } = first;
  const doubled = (scenario: Scenario): Scenario => withRound(scenario, 2 * scenario.deadline, 2 * scenario.deadline);
  const canPlan = ({ deadline }: Scenario): boolean => (network.nodeCount * deadline) / period <= LIMITS.tdmaCells;
  // The gateway will know the links less well, and needs room to spare.
  const headroom = setup === "air" ? 2 : 1;
  let scenario = first;
  while (canPlan(scenario)) {
    const trial = new CollectConfig({ ...scenario, packets: headroom * scenario.packets }, network);
    const leftOut = leftOutByTdma(planner, trial.sinkSettings(), trial.survey([]));
    const isLongEnough = scenario.deadline * slot >= INTERVALS_PER_FULL_ROUND * interval;
    const longer = doubled(scenario);
    if (leftOut.sources === 0 && (leftOut.packets === 0 || isLongEnough || !canPlan(longer)))
      return headroom > 1 && scenario !== first && canPlan(longer) ? longer : scenario;
    // Without a buffer a relay carries nothing, however long the round.
    if (scenario.buffer === 0 && isLongEnough) return scenario;
    if (!canPlan(longer))
      throw new InputError(
        `tdma finds no turn for ${withCommas(leftOut.sources)} of the sources, even in the longest round that it can plan: lengthen wake, or add sinks`,
      );
    scenario = longer;
  }
  return scenario;
}

/** Whole periods, so that one plan serves every round; and a period more than the longest journey needs. */
async function withSteadyRound(scenario: Scenario, network: Network, resources: Resources): Promise<Scenario> {
  const { period, scheduler } = scenario;
  const inWholePeriods = (slots: number): number => period * Math.ceil(slots / period);
  const deadline = inWholePeriods(Math.max(scenario.deadline, longestJourneySlots(scenario, network) + period));
  // A long round's readings would go as one wave and flood the buffers, so a task's slots come round more often.
  if (scheduler !== "tdma") return withRound(scenario, deadline, inWholePeriods(scenario.deadline));
  return withRoomForAll(withRound(scenario, deadline, deadline), network, await resources.planner(scheduler));
}

function drainSOf(scenario: Scenario, { routes }: Network): number {
  const { mac, deadline, cycleSlots = deadline, slot } = scenario;
  const { deepestHops } = routes;
  if (mac === "slot")
    return (ROUNDS_TO_DRAIN * deadline + Math.floor(deepestHops / HOPS_PER_MISSED_SLOT) * cycleSlots) * slot;
  const wakeS = wakesUnscheduled(scenario) ? (scenario.wake ?? 0) : 0;
  return Math.max(LEAST_DRAIN_S, WAKES_TO_DRAIN_PER_HOP * deepestHops * wakeS);
}

/** A relay with many children has an entry or two turns for each, in each plan. */
function listBytesOf(scenario: Scenario, { routes, roles, sources }: Network): number {
  const children = new Int32Array(roles.length);
  for (const node of sources) if (routes.parent[node] !== NO_NODE) children[routes.parent[node]]++;
  const hasList = (node: number): boolean => scenario.traffic === "walk" || !roles[node].isSink;
  const most = children.reduce((most, count, node) => (hasList(node) ? Math.max(most, count) : most), 0);
  return most * planCountOf(scenario) * 4 * (scenario.scheduler === "tdma" ? 2 * Turn.Words : 3);
}

export async function fitCollect(given: Scenario, network: Network, resources: Resources): Promise<Scenario> {
  let scenario: Scenario = { ...withOwnScheduler(given), deepestHops: network.routes.deepestHops };
  if (wakesUnscheduled(scenario)) scenario = withWake(scenario, network);
  if (isSteady(scenario)) {
    // Without sync, the guard depends on the run's length, and so on the round that it helps to decide.
    const rounded = await withSteadyRound(withGuard(scenario, network), network, resources);
    scenario = { ...rounded, guard_s: given.guard_s, drain: scenario.drain ?? drainSOf(rounded, network) };
  }
  scenario = withGuard(scenario, network);
  return scenario.setup === "air" ? { ...scenario, listBytes: listBytesOf(scenario, network) } : scenario;
}

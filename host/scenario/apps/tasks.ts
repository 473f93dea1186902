// The paper's tasks: who sends, along which paths, and when each node listens.

import { Random } from "../../kernel/random.js";
import { mostDeliverable } from "../../planning/ceiling.js";
import { checkStopCount } from "../../planning/problem.js";
import { randomWalk } from "../../planning/walks.js";
import { PROFILES } from "../../radio/profiles.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";

/** By node. */
export function wakeSlotsOf({ seed, period }: Scenario, network: Network): number[] {
  const random = new Random(seed, "wake slots");
  return network.labels.map(() => 1 + random.below(period));
}

/** Rounds start one deadline apart, and so on different parts of the period until the two line up again. */
export function planCountOf({ rounds, deadline, period }: Scenario): number {
  let count = 1;
  while (count < rounds && (count * deadline) % period !== 0) count++;
  return count;
}

/** Each node's first listening slot in a round, counted from that round's start. */
export function activeSlotsOf({ deadline, period }: Scenario, wakeSlots: readonly number[], round: number): number[] {
  const slotsGone = (round * deadline) % period;
  return wakeSlots.map((slot) => ((slot - 1 - slotsGone + period) % period) + 1);
}

/** By rising source. That of a source with nowhere to go is only itself. */
export function pathsOf(scenario: Scenario, network: Network): number[][] {
  const { sources } = network;
  const planCount = planCountOf(scenario);
  if (scenario.traffic !== "walk") {
    const { routes } = network;
    checkStopCount(planCount * sources.reduce((stops, source) => stops + routes.hops[source] + 1, 0));
    return sources.map((source) => routes.pathFrom(source));
  }
  checkStopCount(planCount * sources.length * (scenario.walk_hops + 1));
  const random = new Random(scenario.seed, "walks");
  const nextHops = network.labels.map((_, node) => network.quality.usableNextHops(node));
  return sources.map((source) => randomWalk(source, scenario.walk_hops, (node) => nextHops[node], random));
}

/** Motes may route over any link, however faint or one-sided, as long as it leads on to a sink. */
function possibleNextHops({ quality, roles, sinks, sources }: Network): number[][] {
  const senders = roles.map((): number[] => []);
  for (const node of sources) for (const hearer of quality.hearersOf(node)) senders[hearer].push(node);
  const nextHops = roles.map((): number[] => []);
  const reached = [...sinks];
  for (const node of reached)
    for (const sender of senders[node]) if (nextHops[sender].push(node) === 1) reached.push(sender);
  return nextHops;
}

/** The highest yield that tree traffic can have under the slot MAC. Null for walks, and for a network too large to unroll. */
export function ceilingOf(
  scenario: Scenario,
  network: Network,
  wakeSlots: readonly number[],
  slotS: number,
): number | null {
  const { period, deadline, rounds, packets } = scenario;
  if (scenario.traffic !== "tree" || scenario.mac !== "slot" || network.sources.length === 0) return null;
  const { sinks } = network;
  const nextHops = possibleNextHops(network);
  const framesPerSlot = Math.floor((slotS * 1e9) / PROFILES[scenario.radio].occupiedNs(scenario.payload));
  const planCount = planCountOf(scenario);
  let total = 0;
  for (let plan = 0; plan < planCount; plan++) {
    const activeSlot = activeSlotsOf(scenario, wakeSlots, plan);
    const most = mostDeliverable({
      period,
      deadline,
      activeSlot,
      nextHops,
      sinks,
      packetsPerSource: packets,
      bufferPackets: scenario.buffer,
      framesPerSlot,
    });
    if (most === undefined) return null;
    total += most * Math.ceil((rounds - plan) / planCount);
  }
  return total / (rounds * packets * network.sources.length);
}

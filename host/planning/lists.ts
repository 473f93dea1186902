// Calls the firmware's planners that choose routes, with what motes could have measured.

import { Chance } from "../../firmware/abi/planner.js";
import type { LinkQuality } from "./link-quality.js";
import { instantiate, PLANNERS, type Scheduler } from "./planner.js";

// A mote would not notice a neighbour that it hears less often than this.
const FAINTEST_CHANCE = 0.05;

export interface SurveyedNetwork {
  readonly quality: LinkQuality;
  readonly wakeSlots: readonly number[];
  readonly sinks: readonly number[];
  /** Empty for tree traffic. */
  readonly walks: readonly (readonly number[])[];
}

/** Each mote's list, laid out as firmware/abi/planner.ts says. */
export function planLists(
  module: WebAssembly.Module,
  settings: Int32Array,
  scheduler: Scheduler,
  { quality, wakeSlots, sinks, walks }: SurveyedNetwork,
): number[][] {
  const links: number[] = [];
  for (const from of wakeSlots.keys()) {
    const { start, end, target } = quality.linksOf(from);
    for (const to of target.subarray(start[from], end[from])) {
      const chance = quality.exchangeChance(from, to);
      if (chance >= FAINTEST_CHANCE) links.push(from, to, Math.floor(chance * Chance.Certain + 1e-3));
    }
  }
  const planner = instantiate(module, settings);
  planner.beginSurvey(
    wakeSlots.length,
    links.length / 3,
    walks.reduce((stops, walk) => stops + walk.length, 0),
  );
  const isSink = new Set(sinks);
  for (const [node, wakeSlot] of wakeSlots.entries()) planner.addNode(node, wakeSlot, Number(isSink.has(node)));
  for (let at = 0; at < links.length; at += 3) planner.addLink(links[at], links[at + 1], links[at + 2]);
  for (const walk of walks) for (const node of walk) planner.addStop(walk[0], node);
  planner.planLists(PLANNERS[scheduler]);
  return wakeSlots.map((_, node) => {
    const address = planner.listOf(node);
    const words = new Int32Array(planner.memory.buffer, address >>> 0);
    return [...words.subarray(1, 1 + words[0])];
  });
}

// Calls the firmware's planners that choose routes, with what motes could have measured.

import { Chance } from "../../firmware/abi/planner.js";
import { AirLimit } from "../../firmware/abi/settings.js";
import type { LinkQuality } from "./link-quality.js";
import { instantiate, PLANNERS, type Scheduler } from "./planner.js";

// A mote would not notice a neighbour that it hears less often than this.
const FAINTEST_CHANCE = 0.05;

export interface SurveyedNetwork {
  readonly quality: LinkQuality;
  readonly parent: Int32Array;
  readonly wakeSlots: readonly number[];
  readonly sinks: readonly number[];
  /** Empty for tree traffic. */
  readonly walks: readonly (readonly number[])[];
  /** Whether motes can list only as many neighbours as their tables hold. */
  readonly isOverTheAir: boolean;
}

type Planner = ReturnType<typeof instantiate>;

function planOn(
  module: WebAssembly.Module,
  settings: Int32Array,
  scheduler: Scheduler,
  survey: SurveyedNetwork,
): Planner {
  const { quality, parent, wakeSlots, sinks, walks, isOverTheAir } = survey;
  const links: number[] = [];
  const isCrowded = wakeSlots.map((_, from) => {
    const { start, end, target } = quality.linksOf(from);
    const before = links.length;
    for (const to of target.subarray(start[from], end[from])) {
      const chance = quality.exchangeChance(from, to);
      if (chance >= FAINTEST_CHANCE || to === parent[from])
        links.push(from, to, Math.floor(chance * Chance.Certain + 1e-3));
    }
    return isOverTheAir && (links.length - before) / 3 > AirLimit.Neighbours;
  });
  const planner = instantiate(module, settings);
  planner.beginSurvey(
    wakeSlots.length,
    links.length / 3,
    walks.reduce((stops, walk) => stops + walk.length, 0),
  );
  const isSink = new Set(sinks);
  for (const [node, wakeSlot] of wakeSlots.entries())
    planner.addNode(node, wakeSlot, Number(isSink.has(node)), Number(isCrowded[node]));
  for (let at = 0; at < links.length; at += 3)
    planner.addLink(links[at], links[at + 1], links[at + 2], Number(links[at + 1] === parent[links[at]]));
  for (const walk of walks) for (const node of walk) planner.addStop(walk[0], node);
  planner.planLists(PLANNERS[scheduler]);
  return planner;
}

/** Each mote's list, laid out as firmware/abi/planner.ts says. */
export function planLists(
  module: WebAssembly.Module,
  settings: Int32Array,
  scheduler: Scheduler,
  survey: SurveyedNetwork,
): number[][] {
  const planner = planOn(module, settings, scheduler, survey);
  return survey.wakeSlots.map((_, node) => {
    const address = planner.listOf(node);
    const words = new Int32Array(planner.memory.buffer, address >>> 0);
    return [...words.subarray(1, 1 + words[0])];
  });
}

/** What a round of `tdma` has no room for. */
export function leftOutByTdma(
  module: WebAssembly.Module,
  settings: Int32Array,
  survey: SurveyedNetwork,
): { packets: number; sources: number } {
  const planner = planOn(module, settings, "tdma", survey);
  return { packets: planner.unplacedPackets(), sources: planner.unservedSources() };
}

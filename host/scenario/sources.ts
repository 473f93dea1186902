// The sources that a mean would hide: those that are cut off, and those that starve.

import { FATES, type FateName } from "./metrics/ledger.js";
import type { World } from "./world.js";

const LOSSES = FATES.filter((fate) => fate !== "delivered");

/** Motes that set themselves up may find a path that the start of the run lacked. */
export function cutOffNodesOf({ workload: { cutOff, hasJoined } }: World): number[] {
  return cutOff?.nodes.filter((node) => !hasJoined?.[node]) ?? [];
}

export function connectedSourcesOf(world: World): number[] {
  const cutOff = new Set(cutOffNodesOf(world));
  return world.network.sources.filter((node) => !cutOff.has(node));
}

/** The connected sources that delivered under half of their packets, and the commonest fate of the rest. */
export function starvationOf(world: World): { nodes: number[]; cause: FateName | null } {
  const nodes: number[] = [];
  const lost = LOSSES.map(() => 0);
  for (const node of connectedSourcesOf(world)) {
    const fates = world.metrics.ledger.fatesOf(node);
    if (fates.delivered >= LOSSES.reduce((sum, fate) => sum + fates[fate], 0)) continue;
    nodes.push(node);
    for (const [index, fate] of LOSSES.entries()) lost[index] += fates[fate];
  }
  return { nodes, cause: nodes.length === 0 ? null : LOSSES[lost.indexOf(Math.max(...lost))] };
}

const MOST_NAMED = 20;

/** For a summary. */
export function starvedNamesOf(world: World): string {
  return world.network.directory.name(starvationOf(world).nodes, MOST_NAMED);
}

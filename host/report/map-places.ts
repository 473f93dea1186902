import { NO_NODE, type RouteForest } from "../planning/routes.js";

export interface Place {
  readonly x: number;
  readonly y: number;
}

/** For a network without positions: a ring per hop, each subtree in a wedge of its own, the cut-off outermost. */
export function radialPlaces({ parent, root, hops }: RouteForest): Place[] {
  const nodes = [...parent.keys()];
  const inward = nodes.filter((node) => root[node] !== NO_NODE).sort((a, b) => hops[b] - hops[a] || b - a);
  const leaves = new Float64Array(nodes.length);
  let allLeaves = 0;
  for (const node of inward) {
    leaves[node] ||= 1;
    if (parent[node] === NO_NODE) allLeaves += leaves[node];
    else leaves[parent[node]] += leaves[node];
  }
  const innerRadius = inward.filter((node) => hops[node] === 0).length > 1 ? 0.6 : 0;
  const onRing = (radius: number, turn: number): Place => ({
    x: radius * Math.cos(2 * Math.PI * turn),
    y: radius * Math.sin(2 * Math.PI * turn),
  });

  const places: Place[] = [];
  const nextFree = new Float64Array(nodes.length);
  let nextFreeAtTop = 0;
  for (const node of inward.toReversed()) {
    const start = parent[node] === NO_NODE ? nextFreeAtTop : nextFree[parent[node]];
    if (parent[node] === NO_NODE) nextFreeAtTop += leaves[node];
    else nextFree[parent[node]] += leaves[node];
    nextFree[node] = start;
    places[node] = onRing(innerRadius + hops[node], (start + leaves[node] / 2) / allLeaves);
  }
  const cutOff = nodes.filter((node) => root[node] === NO_NODE);
  for (const [index, node] of cutOff.entries())
    places[node] = onRing(innerRadius + hops[inward[0]] + 1, (index + 0.25) / cutOff.length);
  return places;
}

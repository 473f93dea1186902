import { NO_NODE } from "../planning/routes.js";
import type { Network } from "../scenario/network.js";
import { radialPlaces } from "./map-places.js";
import type { MapData } from "./run/detail.js";

// More than this only greys the page.
const MAX_FAINT_LINKS = 6000;

function usableLinksOf({ labels, quality }: Network): [number, number][] {
  const links: [number, number][] = [];
  for (const node of labels.keys()) {
    for (const to of quality.usableNextHops(node)) if (to > node) links.push([node, to]);
    if (links.length > MAX_FAINT_LINKS) return [];
  }
  return links;
}

export function mapDataOf(network: Network, withUsableLinks: boolean): MapData {
  const { labels, roles, routes, layout } = network;
  const { positions } = layout;
  const places = positions ?? radialPlaces(routes);
  return {
    view: positions === undefined ? "rings" : positions.some(({ z }) => z !== positions[0].z) ? "above" : "flat",
    nodes: labels.map((label, node) => ({
      label,
      x: places[node].x,
      y: places[node].y,
      kind: roles[node].isSink
        ? "sink"
        : !roles[node].takesPart
          ? "background"
          : routes.root[node] === NO_NODE
            ? "cutOff"
            : "node",
      parent: routes.parent[node],
    })),
    usableLinks: withUsableLinks ? usableLinksOf(network) : [],
  };
}

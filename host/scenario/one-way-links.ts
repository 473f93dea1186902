// Nodes that are cut off only because links lead one way, where an ack needs the other.

import { quote, withCommas } from "../kernel/errors.js";
import { USABLE_CHANCE, WEAK_CHANCE } from "../planning/link-quality.js";
import { NO_NODE } from "../planning/routes.js";
import { NO_LINK } from "../topology/link-table.js";
import type { Network } from "./network.js";

type Link = readonly [from: number, to: number];

/** By node, its links that would carry packets if each had a way back, and whether each lacks one. */
function linksAtCutOffNodes({ quality, routes, labels }: Network): Map<number, { link: Link; isOneWay: boolean }[]> {
  const isCutOff = (node: number): boolean => routes.root[node] === NO_NODE;
  const deliveryOf = (from: number, to: number): number => {
    const links = quality.linksOf(from);
    const link = links.find(from, to);
    return link === NO_LINK ? 0 : links.delivery[link];
  };
  const linksByNode = new Map<number, { link: Link; isOneWay: boolean }[]>();
  for (const from of labels.keys()) {
    const clearHearers = new Set(quality.hearersOf(from, USABLE_CHANCE));
    for (const to of quality.hearersOf(from, WEAK_CHANCE)) {
      if (!(isCutOff(from) || isCutOff(to)) || deliveryOf(from, to) < WEAK_CHANCE) continue;
      const works = Math.max(quality.exchangeChance(from, to), quality.exchangeChance(to, from)) >= WEAK_CHANCE;
      // A link that is poor both ways has another fault.
      const isClear = clearHearers.has(to) && deliveryOf(from, to) >= USABLE_CHANCE;
      if (!works && !isClear && deliveryOf(to, from) > 0) continue;
      for (const end of [from, to]) {
        if (!linksByNode.has(end)) linksByNode.set(end, []);
        linksByNode.get(end)?.push({ link: [from, to], isOneWay: !works });
      }
    }
  }
  return linksByNode;
}

/** A warning, if any of those nodes would reach a sink once every link held both ways. */
export function aboutOneWayLinks(network: Network, cutOff: readonly number[]): string[] {
  if (cutOff.length === 0) return [];
  const { routes, labels, roles } = network;
  const linksByNode = linksAtCutOffNodes(network);
  const reached = new Set([...labels.keys()].filter((node) => routes.root[node] !== NO_NODE));
  let example: Link | undefined;
  for (const node of reached) {
    for (const { link, isOneWay } of linksByNode.get(node) ?? []) {
      const other = link[0] === node ? link[1] : link[0];
      if (reached.has(other) || !roles[other].takesPart) continue;
      reached.add(other);
      if (isOneWay) example ??= link;
    }
  }
  const { length } = cutOff.filter((node) => routes.root[node] === NO_NODE && reached.has(node));
  if (length === 0 || example === undefined) return [];
  const [from, to] = example.map((node) => quote(labels[node]));
  const mend =
    network.terrain === undefined
      ? "list each link in both directions"
      : "raise the power of the end that is not heard, or move it nearer";
  return [
    `${length === 1 ? "1 node is" : `${withCommas(length)} nodes are`} cut off by links with no way back, which acks need: ${from} reaches ${to}, but ${to} does not reach ${from}; ${mend}`,
  ];
}

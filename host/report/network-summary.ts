import { withCommas } from "../kernel/errors.js";
import { NO_NODE } from "../planning/routes.js";
import type { Network } from "../scenario/network.js";
import { alignedLines, figure } from "./format.js";

export interface NetworkFacts {
  nodes: number;
  sinks: string[];
  /** Directed, down to the cut-off. */
  links: number;
  usable_links: number;
  /** A node's degree counts its usable links to others. */
  degree_min: number;
  degree_mean: number;
  degree_max: number;
  /** Hops to a sink along the least-ETX tree. */
  depth_max: number;
  depth_mean: number | null;
  nodes_by_depth: number[];
  cut_off: string[];
}

export function factsOf(network: Network): NetworkFacts {
  const { labels, routes, quality } = network;
  const degrees = labels.map((_, node) => quality.usableNextHops(node).length);
  const usableLinks = degrees.reduce((a, b) => a + b);
  const depths = network.sources.filter((node) => routes.root[node] !== NO_NODE).map((node) => routes.hops[node]);
  const nodesByDepth = [network.sinks.length];
  for (const depth of depths) nodesByDepth[depth] = (nodesByDepth[depth] ?? 0) + 1;
  return {
    nodes: labels.length,
    sinks: network.sinks.map((node) => labels[node]),
    links: network.links.linkCount,
    usable_links: usableLinks,
    degree_min: degrees.reduce((a, b) => Math.min(a, b)),
    degree_mean: usableLinks / labels.length,
    degree_max: degrees.reduce((a, b) => Math.max(a, b)),
    depth_max: nodesByDepth.length - 1,
    depth_mean: depths.length === 0 ? null : depths.reduce((a, b) => a + b) / depths.length,
    nodes_by_depth: nodesByDepth,
    cut_off: network.cutOffSources().map((node) => labels[node]),
  };
}

export function networkSummary(network: Network): string {
  const facts = factsOf(network);
  const byDepth = facts.nodes_by_depth.slice(1, 21).join(", ") + (facts.depth_max > 20 ? ", ..." : "");
  return alignedLines([
    ["Nodes", withCommas(facts.nodes)],
    [facts.sinks.length > 1 ? "Sinks" : "Sink", network.directory.name(network.sinks)],
    ["Links", `${withCommas(facts.links)} directed, of which ${withCommas(facts.usable_links)} usable`],
    ["Degree", `mean ${figure(facts.degree_mean)}, from ${facts.degree_min} to ${facts.degree_max}`],
    [
      "Depth",
      facts.depth_mean === null
        ? "no node reaches a sink"
        : `mean ${figure(facts.depth_mean)} hops, at most ${facts.depth_max}; nodes per hop: ${byDepth}`,
    ],
    [
      "Cut off",
      facts.cut_off.length === 0
        ? "none"
        : `${withCommas(facts.cut_off.length)}: ${network.directory.name(network.cutOffSources())}`,
    ],
  ]);
}

// Several readings of one link, on one channel and at one time, become one.

import { withCommas } from "../../kernel/errors.js";
import type { LinkList } from "../link-table.js";
import type { Source } from "./source.js";

/** Of the values that are numbers. NaN if none is. */
export function median(values: readonly number[]): number {
  const sorted = Float64Array.from(values.filter((value) => !Number.isNaN(value))).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Readings that are all 0 or 1 are single frames, whose median would be all or nothing. */
function deliveryOf(readings: readonly number[]): number {
  const shares = readings.filter((share) => !Number.isNaN(share));
  const areFrames = shares.every((share) => share === 0 || share === 1);
  return areFrames ? shares.filter(Boolean).length / shares.length : median(shares);
}

/** Puts the median in the first of a link's readings. Returns the indexes of the links that remain, in order. */
export function mergeRepeats(
  source: Source,
  links: LinkList,
  nodeCount: number,
  occasionOf: (link: number) => number | string,
): Int32Array {
  const { from, to, gainDb, delivery, count } = links;
  const order = links.orderByEnds(nodeCount);
  const isMerged = new Uint8Array(count);
  let repeatedCount = 0;
  for (let start = 0, end = 1; start < count; start = end++) {
    while (end < count && from[order[end]] === from[order[start]] && to[order[end]] === to[order[start]]) end++;
    if (end - start === 1) continue;
    const groups = new Map<number | string, number[]>();
    for (const link of order.subarray(start, end)) {
      const occasion = occasionOf(link);
      if (groups.get(occasion)?.push(link) === undefined) groups.set(occasion, [link]);
    }
    for (const group of groups.values()) {
      if (group.length === 1) continue;
      repeatedCount++;
      gainDb[group[0]] = median(group.map((link) => gainDb[link]));
      delivery[group[0]] = deliveryOf(group.map((link) => delivery[link]));
      for (const link of group.slice(1)) isMerged[link] = 1;
    }
  }
  if (repeatedCount > 0)
    source.warn(`${withCommas(repeatedCount)} of its links had several readings, of which the median is taken`);
  return order.filter((link) => isMerged[link] === 0).sort();
}

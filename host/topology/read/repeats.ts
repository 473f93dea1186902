// Several readings of one link, on one channel and at one time, become one.

import { withCommas } from "../../kernel/errors.js";
import type { LinkList } from "../link-table.js";
import type { Source } from "./source.js";

/** Of the values that are numbers. NaN if none is. */
export function median(values: readonly number[]): number {
  const sorted = Float64Array.from(values.filter((value) => !Number.isNaN(value))).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

interface Share {
  readonly delivery: number;
  /** NaN if the file does not say. */
  readonly sent: number;
}

/** Counted frames are pooled. So are shares that are all 0 or 1, whose median would be all or nothing. */
function deliveryOf(readings: readonly Share[]): number {
  const known = readings.filter(({ delivery, sent }) => !Number.isNaN(delivery) && sent !== 0);
  const sumOf = (value: (share: Share) => number): number => known.reduce((sum, share) => sum + value(share), 0);
  if (known.length > 0 && known.every(({ sent }) => sent > 0))
    return sumOf(({ delivery, sent }) => delivery * sent) / sumOf(({ sent }) => sent);
  const shares = readings.map(({ delivery }) => delivery).filter((share) => !Number.isNaN(share));
  const areFrames = shares.every((share) => share === 0 || share === 1);
  return areFrames ? shares.filter(Boolean).length / shares.length : median(shares);
}

/** Puts the result in the first of a link's readings. Returns the indexes of the links that remain, in order. */
export function mergeRepeats(
  source: Source,
  { links, sentCounts, ids }: { links: LinkList; sentCounts: readonly number[]; ids: { count: number } },
  occasionOf: (link: number) => number | string,
): Int32Array {
  const { from, to, gainDb, delivery, count } = links;
  const order = links.orderByEnds(ids.count);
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
      delivery[group[0]] = deliveryOf(group.map((link) => ({ delivery: delivery[link], sent: sentCounts[link] })));
      for (const link of group.slice(1)) isMerged[link] = 1;
    }
  }
  const pooling = sentCounts.some((sent) => sent > 0) ? "; counts of frames are pooled" : "";
  if (repeatedCount > 0)
    source.warn(
      `${withCommas(repeatedCount)} of its links had several readings, of which the median is taken${pooling}`,
    );
  return order.filter((link) => isMerged[link] === 0).sort();
}

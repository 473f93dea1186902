// What readers of links with a known delivery share: tables by channel, and a noise floor that adds no loss.

import { EVERY_CHANNEL, FIRST_CHANNEL, LAST_CHANNEL, type LogisticLoss, type Medium } from "../layout.js";
import { LinkList } from "../link-table.js";

/** For a link whose delivery was measured and whose strength was not. */
export const UNKNOWN_GAIN_DB = -80;
export const LOWEST_FLOOR_DBM = -130;
/** A frame this far above the noise always arrives. */
export const NOISE_MARGIN_DB = 10;
const USUAL_NOISE_DBM = -105;

export interface ChannelLink {
  readonly from: number;
  readonly to: number;
  readonly channel: number;
  readonly gainDb: number;
  readonly delivery: number;
}

/** A measured delivery already holds the site's noise, so ours must be low enough to lose nothing more. */
export function quietFloorDbm(weakestDb: number): number {
  return Math.max(LOWEST_FLOOR_DBM, Math.min(USUAL_NOISE_DBM, weakestDb - NOISE_MARGIN_DB));
}

export function weakestDbOf(links: Iterable<ChannelLink>): number {
  let weakestDb = 0;
  for (const { gainDb, delivery } of links) if (delivery > 0) weakestDb = Math.min(weakestDb, gainDb);
  return weakestDb;
}

/** A table for each of `channels`. A link given for its own channel overrides one given for all. */
export function linksByChannel(
  links: () => Iterable<ChannelLink>,
  channels: ReadonlySet<number>,
): Map<number, LinkList> {
  const common = new LinkList();
  for (const { from, to, channel, gainDb, delivery } of links())
    if (channel === EVERY_CHANNEL) common.add(from, to, gainDb, delivery);
  const lists = new Map<number, LinkList>();
  for (let channel = FIRST_CHANNEL; channel <= LAST_CHANNEL; channel++) {
    if (channels.has(channel)) lists.set(channel, common.copy());
    else if (channels.has(EVERY_CHANNEL)) lists.set(channel, common);
  }
  for (const { from, to, channel, gainDb, delivery } of links()) lists.get(channel)?.add(from, to, gainDb, delivery);
  return lists;
}

export function quietFloorsDbm(nodeCount: number, weakestDb: number): Float64Array {
  return new Float64Array(nodeCount).fill(quietFloorDbm(weakestDb));
}

/** In other simulators a link's ratio alone decides, so its strength is kept where our radio loses nothing. */
export function losslessGainDb(signalDbm: number): number {
  return Math.max(LOWEST_FLOOR_DBM + NOISE_MARGIN_DB, Math.min(0, signalDbm));
}

export function logisticMedium(model: LogisticLoss, nodeCount: number): Medium {
  const weakestDb = Math.min(model.edgeDbm, model.halfDbm - 3 * model.sigmaDb);
  return { logisticLoss: model, noiseFloorDbm: quietFloorsDbm(nodeCount, weakestDb) };
}

/** Links that never change. `channels` are those that any of them has. */
export function fixedLinks(links: () => Iterable<ChannelLink>, channels: ReadonlySet<number>): Medium {
  const firstLinks = linksByChannel(links, channels);
  const hasChannels = [...channels].some((channel) => channel !== EVERY_CHANNEL);
  return hasChannels
    ? { trace: { firstLinks, updates: [] } }
    : { links: firstLinks.get(LAST_CHANNEL) ?? new LinkList() };
}

// Links that hold for the whole run: surveys of strength and delivery, and edge lists.

import { withCommas } from "../../kernel/errors.js";
import type { Layout } from "../layout.js";
import type { LinkList } from "../link-table.js";
import { CLEAR_GAIN_DB } from "../propagation.js";
import { type Header, warnOfUnusedColumns } from "./header.js";
import { type ChannelLink, fixedLinks, NOISE_MARGIN_DB, quietFloorDbm, UNKNOWN_GAIN_DB } from "./measured.js";
import { Readings } from "./readings.js";
import { mergeRepeats } from "./repeats.js";
import { listed, type Source } from "./source.js";
import { numericCount } from "./table.js";

/** Of the pairs of nodes that have a link. */
function countDirections({ from, to, count }: LinkList): { oneWay: number; bothWays: number } {
  const seen = new Set<number>();
  let bothWays = 0;
  for (let link = 0; link < count; link++) {
    const key = (from[link] << 16) | to[link];
    if (!seen.has(key) && seen.has((to[link] << 16) | from[link])) bothWays++;
    seen.add(key);
  }
  return { oneWay: seen.size - 2 * bothWays, bothWays };
}

/** An edge list does not say whether its rows have a direction, so the user hears which was chosen. */
function holdsBothWays(source: Source, links: LinkList): boolean {
  const { oneWay, bothWays } = countDirections(links);
  if (bothWays === 0) source.warn("no link is listed in both directions, so each is taken to hold both ways");
  else if (oneWay > 0)
    source.warn(
      `it lists ${withCommas(bothWays)} of its links in both directions, so each row is one direction, and ${withCommas(oneWay)} of them lack the way back; for links that all hold both ways, list each once or each twice`,
    );
  return bothWays === 0;
}

/** A column of numbers that we do not know may be the one that tells good links from bad. */
function checkIsPlainEdgeList(source: Source, header: Header, readings: Readings): void {
  const holdsNumbers = (column: number): boolean =>
    source.table.sample.some(
      ({ line, cells }) => line >= header.firstDataLine && numericCount([cells[column] ?? ""]) > 0,
    );
  const unused = header.names.filter(
    (name, column) => name !== "" && !readings.usedColumns.includes(column) && holdsNumbers(column),
  );
  if (readings.hasStrength || readings.hasDelivery || unused.length === 0 || source.format === "edges") return;
  throw source.error(
    header.row.line,
    `no column gives the links' strength or delivery: name one of ${listed(unused)} gain_db, rssi or pdr, or give --format edges for links that lose nothing`,
  );
}

function warnOfDoubleLoss(source: Source, { gainDb, delivery }: LinkList, kept: Int32Array): void {
  const weakestDb = kept.reduce(
    (weakest, link) => (delivery[link] > 0 && gainDb[link] < weakest ? gainDb[link] : weakest),
    0,
  );
  if (quietFloorDbm(weakestDb) === quietFloorDbm(0)) return;
  source.warn(
    `links less than ${NOISE_MARGIN_DB} dB above the noise lose frames on top of their measured delivery; under --noise ${Math.floor(quietFloorDbm(weakestDb))} none does`,
  );
}

function warnOfGaps(
  source: Source,
  { links: { gainDb, delivery }, hasStrength, hasDelivery }: Readings,
  kept: Int32Array,
): void {
  const warnOf = (lacks: (link: number) => boolean, what: string): void => {
    const { length } = kept.filter(lacks);
    if (length > 0) source.warn(`${withCommas(length)} of its links have no ${what}`);
  };
  if (hasStrength)
    warnOf((link) => Number.isNaN(gainDb[link]) && delivery[link] !== 0, `strength, and get ${UNKNOWN_GAIN_DB} dB`);
  if (hasDelivery) warnOf((link) => Number.isNaN(delivery[link]), "delivery, so their strength alone decides");
}

export function readSurvey(source: Source, header: Header, kind: "survey" | "graph" = "survey"): Layout {
  const readings = new Readings(source, header, kind);
  checkIsPlainEdgeList(source, header, readings);
  readings.readRows();
  warnOfUnusedColumns(source, header, readings.usedColumns);
  const { channels, hasStrength, hasDelivery } = readings;
  const { labels, links, noiseFloorDbm } = readings.toLayout();
  const kept = mergeRepeats(source, readings, (link) => channels[link]);
  warnOfGaps(source, readings, kept);
  const isUndirected = (kind === "graph" || !hasStrength) && holdsBothWays(source, links);
  if (hasDelivery && noiseFloorDbm.every(Number.isNaN)) warnOfDoubleLoss(source, links, kept);

  function* eachLink(): Generator<ChannelLink> {
    for (const link of kept) {
      const [from, to, channel] = [links.from[link], links.to[link], channels[link]];
      const delivery = Number.isNaN(links.delivery[link]) ? 1 : links.delivery[link];
      const isMeasured = !Number.isNaN(links.gainDb[link]);
      if (!isMeasured && delivery === 0) continue;
      const gainDb = isMeasured ? links.gainDb[link] : hasStrength ? UNKNOWN_GAIN_DB : CLEAR_GAIN_DB;
      yield { from, to, channel, gainDb, delivery };
      if (isUndirected) yield { from: to, to: from, channel, gainDb, delivery };
    }
  }
  return { labels, ...fixedLinks(eachLink, new Set(channels)), noiseFloorDbm };
}

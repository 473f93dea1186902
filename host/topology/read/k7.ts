// Links measured over time. K7 traces are a line of JSON, then `datetime,src,dst,channel,mean_rssi,pdr,tx_count`.

import { withCommas } from "../../kernel/errors.js";
import type { Layout, LinkUpdate } from "../layout.js";
import { findHeader, type Header, hasColumns, namesPlaces, warnOfUnusedColumns } from "./header.js";
import { linksByChannel, quietFloorDbm, UNKNOWN_GAIN_DB, weakestDbOf } from "./measured.js";
import { isWholeNumber } from "./node-ids.js";
import { Readings } from "./readings.js";
import { mergeRepeats } from "./repeats.js";
import type { Source } from "./source.js";
import { TimeColumn } from "./times.js";

type Measurement = { -readonly [Key in keyof LinkUpdate]: LinkUpdate[Key] };

export function recognises({ table }: Source): boolean {
  const header = findHeader(table);
  return (
    header !== undefined &&
    hasColumns(header, "time", "from", "to") &&
    !(namesPlaces(header) && hasColumns(header, "id"))
  );
}

function jsonLineOf({ text }: Source): string | undefined {
  return /^.*\{.*/m.exec(text.slice(0, 4096))?.[0];
}

/** A spreadsheet leaves the JSON line in pieces, so its few useful values are picked out by name. */
function metadataOf(source: Source, name: string): string | undefined {
  return new RegExp(`${name}"*\\s*:\\s*"*([^",;}\\t]+)`, "i").exec(jsonLineOf(source) ?? "")?.[1];
}

const keyOf = ({ from, to, channel }: LinkUpdate): number => (from * 65_536 + to) * 32 + channel;

/** A row without a strength keeps the link's last one, or else takes its next. */
function fillInGains(measurements: Measurement[]): void {
  const lacksGain = (one: Measurement): boolean => Number.isNaN(one.gainDb);
  for (const inOrder of measurements.some(lacksGain) ? [measurements, measurements.toReversed()] : []) {
    const known = new Map<number, number>();
    for (const one of inOrder) {
      if (lacksGain(one)) one.gainDb = known.get(keyOf(one)) ?? Number.NaN;
      else if (one.gainDb > Number.NEGATIVE_INFINITY) known.set(keyOf(one), one.gainDb);
    }
  }
  for (const one of measurements) if (lacksGain(one)) one.gainDb = UNKNOWN_GAIN_DB;
}

/**
 * The measurements that hold from time 0. A K7 trace goes over all its links again and again, so as in the 6TiSCH
 * simulator they are those before the first repeat. Another survey may well finish one link before it starts the next.
 */
function backdatedOf(source: Source, header: Header, updates: readonly LinkUpdate[]): LinkUpdate[] {
  const isK7 = jsonLineOf(source) !== undefined || header.names.some((name) => /^tx_count$/i.test(name));
  const firsts = new Map<number, LinkUpdate>();
  let [hasRepeated, lateCount] = [false, 0];
  for (const update of updates) {
    const isRepeat = firsts.has(keyOf(update));
    hasRepeated ||= isRepeat;
    if (hasRepeated && isK7) break;
    if (isRepeat) continue;
    firsts.set(keyOf(update), update);
    if (hasRepeated) lateCount++;
  }
  if (lateCount > 0)
    source.warn(`${withCommas(lateCount)} of its links are first measured late, and are taken to be there from time 0`);
  return [...firsts.values()];
}

/** A node that heard nobody, and that nobody heard, has no rows. It is still part of the network. */
function addSilentNodes(source: Source, { ids }: Readings): void {
  const nodeCount = Number(metadataOf(source, "node_count"));
  if (ids.count > 0 && ids.sorted().labels.every((label) => isWholeNumber(label) && Number(label) < nodeCount))
    for (let id = 0; id < nodeCount; id++) ids.indexOf(String(id), 1);
}

export function read(source: Source): Layout {
  const header = findHeader(source.table);
  const readings = header && new Readings(source, header, "trace");
  if (!header || !hasColumns(header, "time", "from", "to") || !(readings?.hasStrength || readings?.hasDelivery))
    throw source.error(header?.row.line, "a trace of links needs the columns datetime, src, dst, and mean_rssi or pdr");
  const times = new TimeColumn(source, header);
  const rowIsLink: boolean[] = [];
  readings.readRows((row, isLink) => {
    times.add(row);
    rowIsLink.push(isLink);
  });
  const timesS = times.seconds(metadataOf(source, "start_date")).filter((_, row) => rowIsLink[row]);
  if (times.lacksUnit)
    source.warn(
      "its times have no unit, and are read as seconds from the start; a header such as time (ms) gives another",
    );
  warnOfUnusedColumns(source, header, [...readings.usedColumns, header.columns.time, header.columns.date]);
  addSilentNodes(source, readings);

  const { channels } = readings;
  const { labels, links, noiseFloorDbm } = readings.toLayout();
  const kept = mergeRepeats(source, readings, (link) => `${timesS[link]} ${channels[link]}`);
  const updates = Array.from(kept, (link): Measurement => {
    const delivery = Number.isNaN(links.delivery[link]) ? 1 : links.delivery[link];
    const gainDb = Number.isNaN(links.gainDb[link]) && delivery === 0 ? Number.NEGATIVE_INFINITY : links.gainDb[link];
    return {
      timeS: timesS[link],
      from: links.from[link],
      to: links.to[link],
      channel: channels[link],
      gainDb,
      delivery,
    };
  }).sort((a, b) => a.timeS - b.timeS);
  fillInGains(updates);
  const backdated = backdatedOf(source, header, updates);
  const quietDbm = quietFloorDbm(readings.hasDelivery ? weakestDbOf(updates) : 0);
  return {
    labels,
    trace: { firstLinks: linksByChannel(() => backdated, new Set(channels)), updates },
    noiseFloorDbm: noiseFloorDbm.map((floorDbm) => (Number.isNaN(floorDbm) ? quietDbm : floorDbm)),
  };
}

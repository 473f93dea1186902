// K7 connectivity traces: a line of JSON, then `datetime,src,dst,channel,mean_rssi,pdr,tx_count`.

import { quote, withCommas } from "../../kernel/errors.js";
import { EVERY_CHANNEL, FIRST_CHANNEL, LAST_CHANNEL, type Layout, type LinkTrace, type LinkUpdate } from "../layout.js";
import { LinkList } from "../link-table.js";
import { type DateOrder, readDate } from "./dates.js";
import { checkWidth, findHeader, hasColumns } from "./header.js";
import { isWholeNumber, NodeIds } from "./node-ids.js";
import type { Source } from "./source.js";
import type { Row, Table } from "./table.js";

// For a link whose delivery was measured and whose strength was not.
const UNKNOWN_GAIN_DB = -80;
// The measured delivery already holds the site's noise, so ours must be low enough to lose nothing more.
const NOISE_MARGIN_DB = 10;
const USUAL_NOISE_DBM = -105;

type Measurement = { -readonly [Key in keyof LinkUpdate]: LinkUpdate[Key] };

export function recognises({ table }: Source): boolean {
  return hasColumns(findHeader(table), "time", "from", "to");
}

/** A spreadsheet leaves the JSON line in pieces, so its few useful values are picked out by name. */
function metadataOf(text: string, name: string): string | undefined {
  return new RegExp(`${name}"*\\s*:\\s*"*([^",;}\\t]+)`, "i").exec(
    /^.*\{.*/m.exec(text.slice(0, 4096))?.[0] ?? "",
  )?.[1];
}

/** By date as written, its seconds from the trace's start. */
function secondsByDate(
  table: Table,
  firstRowByDate: ReadonlyMap<string, Row>,
  startText: string | undefined,
): Map<string, number> {
  const dates = [...firstRowByDate.keys()];
  const startS = readDate(startText ?? "", "day first");
  const earliestOf = (times: number[]): number => times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const readings = (["day first", "month first"] satisfies DateOrder[]).map((order) =>
    dates.map((date) => readDate(date, order)),
  );
  const whole = readings.filter((times) => !times.some(Number.isNaN));
  if (whole.length === 0) {
    const date = dates[Math.max(...readings.map((times) => times.findIndex(Number.isNaN)))];
    throw table.error(firstRowByDate.get(date), `${quote(date)} is not a date: write it as 2018-01-11 16:32:22`);
  }
  const nearStart = whole.filter((times) => Math.abs(earliestOf(times) - startS) < 86_400);
  const [chosen, other = chosen] = (nearStart.length > 0 ? nearStart : whole).map((times) => {
    const earliestS = earliestOf(times);
    const zeroS = nearStart.length > 0 ? Math.min(startS, earliestS) : earliestS;
    return times.map((timeS) => timeS - zeroS);
  });
  const doubtful = dates.find((_, index) => chosen[index] !== other[index]);
  if (doubtful !== undefined) {
    throw table.error(
      firstRowByDate.get(doubtful),
      `${quote(doubtful)} could be day first or month first: write it as 2018-01-11 16:32:22`,
    );
  }
  return new Map(dates.map((date, index) => [date, chosen[index]]));
}

/** A row without a strength keeps the link's last one, or else takes its next. */
function fillInGains(measurements: Measurement[]): void {
  for (const inOrder of [measurements, measurements.toReversed()]) {
    const known = new Map<number, number>();
    for (const one of inOrder) {
      const link = (one.from * 65_536 + one.to) * 32 + one.channel;
      if (Number.isNaN(one.gainDb)) one.gainDb = known.get(link) ?? Number.NaN;
      else if (one.gainDb > Number.NEGATIVE_INFINITY) known.set(link, one.gainDb);
    }
  }
  for (const one of measurements) if (Number.isNaN(one.gainDb)) one.gainDb = UNKNOWN_GAIN_DB;
}

function traceOf(updates: readonly LinkUpdate[]): LinkTrace {
  const firstLinks = new Map<number, LinkList>();
  for (let channel = FIRST_CHANNEL; channel <= LAST_CHANNEL; channel++) {
    const links = new LinkList();
    const seen = new Set<number>();
    for (const update of updates) {
      const link = (update.from << 16) | update.to;
      if ((update.channel !== channel && update.channel !== EVERY_CHANNEL) || seen.has(link)) continue;
      seen.add(link);
      links.add(update.from, update.to, update.gainDb, update.delivery);
    }
    if (links.count > 0) firstLinks.set(channel, links);
  }
  return { firstLinks, updates };
}

export function read({ table, text }: Source): Layout {
  const header = findHeader(table);
  const { time, from, to, channel, gain, delivery } = header?.columns ?? {};
  if (
    header === undefined ||
    time === undefined ||
    from === undefined ||
    to === undefined ||
    (gain ?? delivery) === undefined
  ) {
    throw table.error(header?.row, "a K7 trace needs the columns datetime, src, dst, and mean_rssi or pdr");
  }
  const ids = new NodeIds(table.fileName);
  const measurements: Measurement[] = [];
  const dates: string[] = [];
  const firstRowByDate = new Map<string, Row>();
  let skipped = 0;
  table.forEachRow(header.row.line + 1, (row) => {
    checkWidth(table, row, header.row.cells.length);
    const has = (column: number | undefined): column is number =>
      !/^(?:|nan?|n\/a|null|none)$/i.test(row.cells[column ?? -1] ?? "");
    if (!has(from) || !has(to) || !(has(gain) || has(delivery))) {
      if (!firstRowByDate.has(row.cells[time])) firstRowByDate.set(row.cells[time], row);
      skipped++;
      return;
    }
    const share = has(delivery) ? table.share(row, delivery, "pdr") : 1;
    const unmeasuredDb = share === 0 ? Number.NEGATIVE_INFINITY : Number.NaN;
    const measurement = {
      timeS: 0,
      from: ids.indexOf(row.cells[from], row.line),
      to: ids.indexOf(row.cells[to], row.line),
      channel: has(channel)
        ? table.numberWithin(row, channel, "the channel", FIRST_CHANNEL, LAST_CHANNEL)
        : EVERY_CHANNEL,
      gainDb: has(gain) ? table.numberWithin(row, gain, "mean_rssi", -1000, 0) : unmeasuredDb,
      delivery: share,
    };
    if (!Number.isInteger(measurement.channel)) throw table.error(row, "the channel must be a whole number");
    if (measurement.from === measurement.to) return;
    measurements.push(measurement);
    dates.push(row.cells[time]);
    if (!firstRowByDate.has(row.cells[time])) firstRowByDate.set(row.cells[time], row);
  });

  // A node that heard nobody, and that nobody heard, has no rows. It is still part of the network.
  const nodeCount = Number(metadataOf(text, "node_count"));
  if (ids.sorted().labels.every((label) => isWholeNumber(label) && Number(label) < nodeCount) && ids.count > 0) {
    for (let id = 0; id < nodeCount; id++) ids.indexOf(String(id), 1);
  }
  const { labels, addressOf } = ids.sorted();
  const seconds = secondsByDate(table, firstRowByDate, metadataOf(text, "start_date"));
  for (const [index, one] of measurements.entries()) {
    one.timeS = seconds.get(dates[index]) ?? 0;
    one.from = addressOf[one.from];
    one.to = addressOf[one.to];
  }
  fillInGains(measurements.sort((a, b) => a.timeS - b.timeS));
  const weakestDb = measurements.reduce(
    (weakest, one) => (one.delivery > 0 ? Math.min(weakest, one.gainDb) : weakest),
    0,
  );
  const quietDbm =
    delivery === undefined ? USUAL_NOISE_DBM : Math.max(-130, Math.min(USUAL_NOISE_DBM, weakestDb - NOISE_MARGIN_DB));
  return {
    labels,
    trace: traceOf(measurements),
    noiseFloorDbm: new Float64Array(labels.length).fill(quietDbm),
    warnings:
      skipped === 0
        ? []
        : [`${table.fileName}: ${withCommas(skipped)} of its rows measure no single link, and are left out`],
  };
}

// The rows of a survey, a trace or an edge list: what each says of one link.

import { quote, withCommas } from "../../kernel/errors.js";
import { convert } from "../../kernel/units.js";
import { EVERY_CHANNEL, FIRST_CHANNEL, isChannel, LAST_CHANNEL } from "../layout.js";
import { forEachDataRow, type Header } from "./header.js";
import { LinkRows } from "./link-rows.js";
import { standsForNoValue } from "./node-ids.js";
import { median } from "./repeats.js";
import type { Source } from "./source.js";
import type { Row } from "./table.js";

type Column = number | undefined;

const [FIRST_CHANNEL_MHZ, CHANNEL_SPACING_MHZ] = [2405, 5];
const isPerCent = (unit = ""): boolean => convert(1, unit, "%") === 1;

/** Links whose gain or delivery is NaN where it was not measured. */
export class Readings extends LinkRows {
  /** By link. */
  readonly channels: number[] = [];
  readonly hasStrength: boolean;
  readonly hasDelivery: boolean;
  readonly usedColumns: readonly Column[];
  private readonly strength: Column;
  private readonly power: Column;
  private readonly share: Column;
  private readonly channel: Column;
  private readonly isPathLoss: boolean;
  private readonly hasCounts: boolean;

  /** In a trace, a row may be about no single link. */
  constructor(
    private readonly source: Source,
    private readonly header: Header,
    private readonly isTrace: boolean,
  ) {
    super(source.table);
    const { from, to, noise, gain, rssi, power, loss, delivery, failure, sent, received } = header.columns;
    const lossIsShare = isPerCent(header.units.loss);
    const barePower = /^power/i.test(header.names[power ?? -1] ?? "") ? power : undefined;
    this.strength = gain ?? rssi ?? (lossIsShare ? undefined : loss) ?? barePower;
    this.isPathLoss = loss !== undefined && this.strength === loss;
    this.power = rssi !== undefined && this.strength === rssi ? power : undefined;
    if (this.power !== undefined && !/^dbm?$/.test(header.units.power ?? "dbm"))
      throw source.error(header.row.line, `the transmit power is in ${quote(header.units.power)}: give dBm`);
    this.share = delivery ?? failure ?? (lossIsShare ? loss : undefined);
    this.channel = header.columns.channel ?? header.columns.frequency;
    this.hasCounts = sent !== undefined && received !== undefined;
    this.hasStrength = this.strength !== undefined;
    this.hasDelivery = this.share !== undefined || this.hasCounts;
    this.usedColumns = [
      from,
      to,
      this.channel,
      noise,
      this.strength,
      this.power,
      this.share,
      ...(this.hasDelivery ? [sent, received] : []),
    ];
  }

  /** `afterRow` hears whether the row became a link. */
  readRows(afterRow?: (row: Row, isLink: boolean) => void): void {
    const { header, source, isTrace } = this;
    const { from = 0, to = 1, noise } = header.columns;
    const floorsDbm = new Map<number, number[]>();
    let [skippedCount, firstSkippedLine] = [0, 0];
    forEachDataRow(this.table, header, (row) => {
      const delivery = this.deliveryIn(row);
      const gainDb = this.gainDbIn(row, delivery);
      const isUnmeasured = Number.isNaN(gainDb) && Number.isNaN(delivery) && (this.hasStrength || this.hasDelivery);
      const isSkipped = isUnmeasured || (isTrace && !(this.has(row, from) && this.has(row, to)));
      if (isSkipped && skippedCount++ === 0) firstSkippedLine = row.line;
      // A node whose every reading is missing is still one of the network.
      if (isSkipped && !isTrace) for (const end of [from, to]) this.ids.indexOf(row.cells[end], row.line);
      const isLink = !isSkipped && this.addLink(row, from, to, gainDb, delivery);
      if (isLink) this.channels.push(this.channelIn(row));
      if (!isSkipped && this.has(row, noise)) {
        const node = this.ids.indexOf(row.cells[to], row.line);
        if (!floorsDbm.has(node)) floorsDbm.set(node, []);
        floorsDbm.get(node)?.push(this.noiseFloorIn(row, noise));
      }
      afterRow?.(row, isLink);
    });
    for (const [node, levelsDbm] of floorsDbm) this.floorsDbm.set(node, median(levelsDbm));
    const { gainDb, count } = this.links;
    if (this.isPathLoss && count > 0 && !gainDb.subarray(0, count).some((db) => db < -1))
      throw source.error(
        header.row.line,
        "no loss is above 1, so these are no path losses in dB: for shares of frames lost, name the column packet_loss",
      );
    if (skippedCount > 0 && count === 0)
      throw source.error(firstSkippedLine, "no row has both ends of a link and a strength or a delivery");
    if (skippedCount > 0)
      source.warn(
        `${withCommas(skippedCount)} of its rows measure no single link, and are left out; the first is on line ${firstSkippedLine}`,
      );
  }

  /** Without a header nothing may be missing, since it could as well be another column. */
  private has(row: Row, column: Column): column is number {
    return column !== undefined && (this.header.names.length === 0 || !standsForNoValue(row.cells[column] ?? ""));
  }

  private gainDbIn(row: Row, delivery: number): number {
    const { table, strength, power } = this;
    if (!this.has(row, strength)) return Number.NaN;
    const db = table.level(row, strength, this.isPathLoss ? "the loss" : "the gain");
    // Loggers write 0 for the strength of frames that never came.
    if (db === 0 && delivery === 0) return Number.NaN;
    if (this.isPathLoss) return -Math.abs(db);
    return power === undefined ? db : db - table.numberWithin(row, power, "the transmit power in dBm", -40, 20);
  }

  private deliveryIn(row: Row): number {
    const { table, share } = this;
    const { columns, units } = this.header;
    if (this.has(row, share)) {
      const name = share === columns.delivery ? "delivery" : share === columns.failure ? "failure" : "loss";
      const value = table.share(row, share, `the ${name} ratio`, isPerCent(units[name]));
      return name === "delivery" ? value : 1 - value;
    }
    if (!this.hasCounts || !this.has(row, columns.sent) || !this.has(row, columns.received)) return Number.NaN;
    const sent = table.numberWithin(row, columns.sent, "the number sent", 0, Number.MAX_SAFE_INTEGER);
    return table.numberWithin(row, columns.received, "the number received", 0, sent) / sent;
  }

  private channelIn(row: Row): number {
    const column = this.channel;
    if (!this.has(row, column)) return EVERY_CHANNEL;
    if (column === this.header.columns.frequency) return this.channelOfFrequencyIn(row, column);
    const channel = this.table.numberWithin(row, column, "the channel", FIRST_CHANNEL, LAST_CHANNEL);
    if (!Number.isInteger(channel)) throw this.table.error(row, "the channel must be a whole number");
    return channel;
  }

  /** The ranges of channels, GHz, MHz and Hz are far apart, so the size tells the unit. */
  private channelOfFrequencyIn(row: Row, column: number): number {
    const value = this.table.number(row, column, "the frequency");
    const candidates = [1e3, 1, 1e-3, 1e-6].map(
      (mhzPerUnit) => FIRST_CHANNEL + Number((value * mhzPerUnit - FIRST_CHANNEL_MHZ).toFixed(3)) / CHANNEL_SPACING_MHZ,
    );
    const channel = [value, ...candidates].find(isChannel);
    if (channel !== undefined) return channel;
    throw this.table.error(
      row,
      `the frequency ${value} is that of no channel from 2405 to 2480 MHz: rename the column to have it left out`,
    );
  }
}

// A table's column of times: dates, Unix times, or seconds from the start.

import { quote } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { looksNumeric } from "../../kernel/numbers.js";
import { convert } from "../../kernel/units.js";
import { type DateOrder, readDate } from "./dates.js";
import type { Header } from "./header.js";
import type { Source } from "./source.js";
import type { Row } from "./table.js";

// From 1995 to 2100. Within these, a Unix time's size tells whether it counts s, ms, µs or ns.
const [EARLIEST_UNIX_S, LATEST_UNIX_S] = [7.9e8, 4.1e9];
const SECONDS_PER_TICK = [1, 1e-3, 1e-6, 1e-9];
const DAY_S = 86_400;
// A spreadsheet counts days from 1900, and may save a date as that number.
const [EARLIEST_SERIAL, LATEST_SERIAL] = [34_700, 73_000];

const earliestOf = (times: readonly number[]): number =>
  times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);

/** Time 0 is the earliest time, or the stated start if that is shortly before it. */
function fromZero(timesS: readonly number[], startS: number): number[] {
  const earliestS = earliestOf(timesS);
  const zeroS = Math.abs(earliestS - startS) < DAY_S ? Math.min(startS, earliestS) : earliestS;
  return timesS.map((timeS) => timeS - zeroS);
}

export class TimeColumn {
  /** True once a row has shown that the times count from the start, in a unit that the header does not give. */
  lacksUnit = false;
  /** By row: its seconds, or the index of its date. */
  private readonly values: number[] = [];
  private readonly dates = new Map<string, { index: number; line: number }>();
  private kind?: "dates" | "unix" | "elapsed";
  private secondsPerTick: number;

  constructor(
    private readonly source: Source,
    private readonly header: Header,
  ) {
    this.secondsPerTick = convert(1, header.units.time ?? "", "s");
  }

  /** Whether they are dates or Unix times, as in a log. */
  get areOfAClock(): boolean {
    return this.kind !== "elapsed";
  }

  add(row: Row): void {
    const { time = 0, date } = this.header.columns;
    const cell = row.cells[time] ?? "";
    this.kind ??= looksNumeric(cell) ? this.kindOfNumber(row, time) : "dates";
    if (this.kind !== "dates") {
      const timeS = this.source.table.number(row, time, "the time") * this.secondsPerTick;
      const [lowS, highS] = this.kind === "unix" ? [EARLIEST_UNIX_S, LATEST_UNIX_S] : [0, LIMITS.runSeconds];
      if (!(timeS >= lowS && timeS <= highS))
        throw this.source.error(
          row.line,
          `the time ${quote(cell)} is no ${this.kind === "unix" ? "Unix time like the first row's" : "Unix time, and lies outside any run: name its unit, as in time (ms), or write a date"}`,
        );
      this.values.push(timeS);
      return;
    }
    const text = date !== undefined && /^\d\d?:\d\d/.test(cell) ? `${row.cells[date]} ${cell}` : cell;
    const known = this.dates.get(text) ?? { index: this.dates.size, line: row.line };
    this.dates.set(text, known);
    this.values.push(known.index);
  }

  /** By row, the seconds from time 0. `startText` is the date on which the file says that it starts. */
  seconds(startText = ""): number[] {
    const startS = readDate(startText, "day first");
    if (this.kind === "elapsed") return this.values;
    // A double holds a Unix time only to a few tenths of a microsecond.
    if (this.kind === "unix") return fromZero(this.values, startS).map((timeS) => Math.round(timeS * 1e6) / 1e6);
    const byDate = this.secondsOfDates(startS);
    return this.values.map((index) => byDate[index]);
  }

  private kindOfNumber(row: Row, column: number): "unix" | "elapsed" {
    const ticks = this.source.table.number(row, column, "the time");
    const hasUnit = !Number.isNaN(this.secondsPerTick);
    const unixTickS = (hasUnit ? [this.secondsPerTick] : SECONDS_PER_TICK).find(
      (tickS) => ticks * tickS >= EARLIEST_UNIX_S && ticks * tickS <= LATEST_UNIX_S,
    );
    this.lacksUnit = !hasUnit && unixTickS === undefined;
    if (this.lacksUnit && ticks >= EARLIEST_SERIAL && ticks <= LATEST_SERIAL)
      throw this.source.error(
        row.line,
        `the time ${ticks} could be seconds or a spreadsheet's date: name the column time (s), or write it as 2018-01-11 16:32:22`,
      );
    if (!hasUnit) this.secondsPerTick = unixTickS ?? 1;
    return unixTickS === undefined ? "elapsed" : "unix";
  }

  private secondsOfDates(startS: number): number[] {
    const dates = [...this.dates.keys()];
    const refuse = (date: string, complaint: string): Error =>
      this.source.error(this.dates.get(date)?.line, `${quote(date)} ${complaint}: write it as 2018-01-11 16:32:22`);
    const readings = (["day first", "month first"] satisfies DateOrder[]).map((order) =>
      dates.map((date) => readDate(date, order)),
    );
    const whole = readings.filter((times) => !times.some(Number.isNaN));
    if (whole.length === 0)
      throw refuse(dates[Math.max(...readings.map((times) => times.findIndex(Number.isNaN)))], "is not a date");
    const nearStart = whole.filter((times) => Math.abs(earliestOf(times) - startS) < DAY_S);
    const [chosen, other = chosen] = (nearStart.length > 0 ? nearStart : whole).map((times) => fromZero(times, startS));
    const doubtful = dates.find((_, index) => chosen[index] !== other[index]);
    if (doubtful !== undefined) throw refuse(doubtful, "could be day first or month first");
    return chosen;
  }
}

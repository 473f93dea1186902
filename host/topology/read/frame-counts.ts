// The columns of a survey that count frames: sent, received and lost, or a yes or no for a single frame.

import { forEachDataRow, type Header } from "./header.js";
import { standsForNoValue } from "./node-ids.js";
import { numericCount, type Row, type Table } from "./table.js";

const YES = /^(?:1(?:[.,]0{1,2})?|true|yes|y)$/i;
const NO = /^(?:0(?:[.,]0+)?|false|no|n)$/i;

export interface Frames {
  readonly sent: number;
  readonly received: number;
}

function holdsOnlyFlags(table: Table, header: Header, column: number): boolean {
  let [hasFlag, hasOther] = [false, false];
  forEachDataRow(table, header, ({ cells }) => {
    const cell = cells[column] ?? "";
    if (YES.test(cell) || NO.test(cell)) hasFlag = true;
    else hasOther ||= !standsForNoValue(cell);
  });
  return hasFlag && !hasOther;
}

export class FrameCounts {
  /** Those that give a delivery. None if the table has too few. */
  readonly columns: readonly number[];
  /** Whether each row is one frame, which came or did not. */
  readonly areSingleFrames: boolean;

  constructor(
    private readonly table: Table,
    private readonly header: Header,
  ) {
    const { sent, received, lost } = header.columns;
    const found = [sent, received, lost].filter((column) => column !== undefined).slice(0, 2);
    this.areSingleFrames = found.length === 1 && sent === undefined && holdsOnlyFlags(table, header, found[0]);
    this.columns = found.length === 2 || this.areSingleFrames ? found : [];
  }

  /** Undefined where a count is missing. */
  framesIn(row: Row): Frames | undefined {
    const { columns } = this;
    if (columns.length === 0 || columns.some((column) => standsForNoValue(row.cells[column] ?? ""))) return undefined;
    const { sent, received } = this.header.columns;
    const [first, second] = columns;
    if (this.areSingleFrames) return { sent: 1, received: Number(YES.test(row.cells[first]) === (first === received)) };
    if (first !== sent) {
      const receivedCount = this.countIn(row, first, "received");
      return { sent: receivedCount + this.countIn(row, second, "lost"), received: receivedCount };
    }
    const sentCount = this.countIn(row, first, "sent");
    const count = this.countIn(row, second, second === received ? "received" : "lost", sentCount);
    return { sent: sentCount, received: second === received ? count : sentCount - count };
  }

  /** For a row that states its delivery: how many frames that is a share of, or NaN. */
  sentIn(row: Row): number {
    const { sent } = this.header.columns;
    const isGiven = sent !== undefined && numericCount([row.cells[sent] ?? ""]) > 0;
    return isGiven ? this.table.number(row, sent, "the number sent") : Number.NaN;
  }

  private countIn(row: Row, column: number, what: string, most: number = Number.MAX_SAFE_INTEGER): number {
    return this.table.numberWithin(row, column, `the number ${what}`, 0, most);
  }
}

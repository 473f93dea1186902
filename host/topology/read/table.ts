import { CsvError, parse } from "csv-parse/sync";
import { type InputError, quote } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { type DecimalMark, looksNumeric, markProvedBy, readNumber } from "../../kernel/numbers.js";
import { errorIn } from "../../kernel/text.js";
import { COMMENT, forEachRecord } from "./lines.js";

export interface Row {
  readonly line: number;
  /** Trimmed, without empty cells at the end. */
  readonly cells: readonly string[];
}

const SPACES = " ";
// Where two split a file equally well, the earlier one wins.
const SEPARATORS = [";", "\t", "|", ",", SPACES];
const SAMPLE_LINES = 200;
// NetworkX ends each line of an edge list with the edge's data.
const EDGE_DATA = /\{(?:'(?:weight|pdr|prr|rssi|gain)': ([^,{}]+))?\}$/;
// Enough of a line to tell its separator by.
const SCORED_CHARACTERS = 4096;

const TOTAL = /^(?:(?:grand )?totals?|sum|mean|average):?$/i;

function split(content: string, separator: string): string[] {
  if (separator === SPACES && !content.includes('"')) return content.trim().split(/\s+/);
  if (!content.includes('"')) return content.split(separator);
  const text = separator === SPACES ? content.trim().replace(/\s+/g, SPACES) : content;
  return (
    parse(text, { delimiter: separator, trim: separator !== SPACES && separator !== "\t", relax_quotes: true })[0] ?? []
  );
}

function cellsOf(content: string, separator: string): string[] {
  const note = content.includes("#") && !content.includes('"') ? content.search(/\s#(?:\s|$)|(?<=\d)\s#[^,;|]*$/) : -1;
  const bare = note < 0 ? content : content.slice(0, note);
  const cells = split(bare.endsWith("}") ? bare.replace(EDGE_DATA, "$1") : bare, separator);
  for (let index = 0; index < cells.length; index++) cells[index] = cells[index].trim();
  while (cells.at(-1) === "") cells.pop();
  return cells;
}

export function numericCount(cells: readonly string[]): number {
  return cells.filter((cell) => looksNumeric(cell.endsWith("%") ? cell.slice(0, -1).trimEnd() : cell)).length;
}

/** A text file of rows and columns, whatever separates them and however its numbers are written. */
export class Table {
  /** The first rows, to tell the format by. */
  readonly sample: readonly Row[];
  /** The comments among them, without their marks: one may be a header. */
  readonly sampleComments: readonly Row[];
  private readonly separator: string;
  private readonly marginCells: number = 0;
  private firstDataLine = 1;
  private mark: DecimalMark | "unknown" | undefined;

  constructor(
    private readonly text: string,
    readonly fileName: string,
    private readonly longestLine: number = LIMITS.lineCharacters,
  ) {
    const lines: [string, number][] = [];
    const comments: [string, number][] = [];
    forEachRecord(text, (whole, line) => {
      this.checkLength(whole, line);
      const content =
        whole.length > LIMITS.lineCharacters ? whole.slice(0, SCORED_CHARACTERS).replace(/"[^"]*$/, "") : whole;
      const trimmed = content.trim();
      if (COMMENT.test(trimmed))
        comments[Math.min(comments.length, SAMPLE_LINES)] = [trimmed.replace(COMMENT, ""), line];
      else if (/[^\s,;|"]/.test(trimmed)) lines.push([content, line]);
      return lines.length < SAMPLE_LINES;
    });
    this.separator = separatorOf(lines.map(([content]) => content));
    // A table that was pasted away from a sheet's first column.
    const margins = lines.map(([content, line]) => this.rowOf(content, line).cells.findIndex((cell) => cell !== ""));
    this.marginCells = Math.max(0, Math.min(...margins.filter((margin) => margin >= 0), SAMPLE_LINES) % SAMPLE_LINES);
    this.sample = lines.map(([content, line]) => this.rowOf(content, line)).filter((row) => row.cells.length > 0);
    this.sampleComments = comments.map(([content, line]) => ({ line, cells: content.trim().split(/[\s,;|]+/) }));
  }

  get isSplitAtWhitespace(): boolean {
    return this.separator === SPACES || this.separator === "\t";
  }

  /** Skips comments and empty rows. */
  forEachRow(fromLine: number, visit: (row: Row) => unknown): void {
    this.firstDataLine = fromLine;
    forEachRecord(this.text, (content, line) => {
      if (line < fromLine || COMMENT.test(content.trimStart())) return true;
      this.checkLength(content, line);
      const row = this.rowOf(content, line);
      if (TOTAL.test(row.cells[0] ?? ""))
        throw this.error(row, `${quote(row.cells[0])} is a row of totals or means: remove it`);
      return row.cells.length === 0 || visit(row) !== false;
    });
  }

  /** `what` names the value in messages. */
  number(row: Row, column: number, what: string): number {
    const cell = row.cells[column] ?? "";
    if (cell === "") throw this.error(row, `${what} is blank`);
    const withPoint = readNumber(cell, ".");
    const hasOneReading = Number.isNaN(withPoint) || !/[.,]\d{3}$/.test(cell) || markProvedBy(cell) !== undefined;
    const value = hasOneReading
      ? Number.isNaN(withPoint)
        ? readNumber(cell, ",")
        : withPoint
      : this.settle(row, cell);
    if (!Number.isFinite(value)) throw this.error(row, `${what} is ${quote(cell)}, which is not a number`);
    return value;
  }

  numberWithin(row: Row, column: number, what: string, low: number, high: number): number {
    const value = this.number(row, column, what);
    if (value < low || value > high) throw this.error(row, `${what} is ${value}; it must be from ${low} to ${high}`);
    return value;
  }

  /** In dB or dBm, which the cell may say itself. */
  level(row: Row, column: number, what: string): number {
    const cell = row.cells[column] ?? "";
    return /dbm?$/i.test(cell)
      ? this.number({ line: row.line, cells: [cell.replace(/\s*dbm?$/i, "")] }, 0, what)
      : this.number(row, column, what);
  }

  /** From 0 to 1, or a percentage if the cell or its column says so. */
  share(row: Row, column: number, what: string, isPerCent: boolean): number {
    const hasSign = row.cells[column]?.endsWith("%");
    if (isPerCent && !hasSign) return this.numberWithin(row, column, `${what} in per cent`, 0, 100) / 100;
    const value = this.numberOrPercentage(row, column, what);
    if (value >= 0 && value <= 1) return value;
    const hint = value > 1 && !hasSign ? "; for per cent, say so in a header, as in src,dst,pdr (%)" : "";
    throw this.error(row, `${what} is ${value}; it must be from 0 to 1${hint}`);
  }

  numberOrPercentage(row: Row, column: number, what: string): number {
    const cell = row.cells[column] ?? "";
    if (!cell.endsWith("%")) return this.number(row, column, what);
    return this.number({ line: row.line, cells: [cell.slice(0, -1).trim()] }, 0, what) / 100;
  }

  error(row: Row | undefined, message: string): InputError {
    return errorIn(this.fileName, row?.line, message);
  }

  /** 1,234 and 1.234 each have two readings; the file's other numbers decide. */
  private settle(row: Row, cell: string): number {
    if (this.mark === undefined) {
      let proved: DecimalMark | undefined;
      this.forEachRow(this.firstDataLine, ({ cells }) => {
        for (const other of cells) proved ??= markProvedBy(other);
        return proved === undefined;
      });
      this.mark = proved ?? "unknown";
    }
    if (this.mark === "unknown" && cell.includes(",")) {
      throw this.error(
        row,
        `${cell} could be ${cell.replace(",", "")} or ${cell.replace(",", ".")}: write it as one of those`,
      );
    }
    return readNumber(cell, this.mark === "," ? "," : ".");
  }

  private checkLength(content: string, line: number): void {
    if (content.length > this.longestLine)
      throw errorIn(
        this.fileName,
        line,
        `the line is longer than ${LIMITS.lineCharacters} characters, which is the limit`,
      );
  }

  private rowOf(content: string, line: number): Row {
    try {
      // Files that mix tabs and spaces are common, and a line without a tab can only mean spaces.
      const separator = this.separator === "\t" && !content.includes("\t") ? SPACES : this.separator;
      const cells = cellsOf(content, separator);
      return { line, cells: this.marginCells === 0 ? cells : cells.slice(this.marginCells) };
    } catch (error) {
      throw error instanceof CsvError
        ? errorIn(this.fileName, line, "a quotation mark is out of place or not closed")
        : error;
    }
  }
}

function separatorOf(lines: readonly string[]): string {
  const scores = SEPARATORS.map((separator) => lines.reduce((sum, line) => sum + separatorScore(line, separator), 0));
  const best = Math.max(...scores);
  // In a table of names alone, all that tells is that most lines have it.
  const isUsual = (separator: string): boolean =>
    lines.filter((line) => line.trim().includes(separator)).length > Math.max(best, lines.length / 2);
  return SEPARATORS.find(isUsual) ?? SEPARATORS[scores.indexOf(best)];
}

/** The right separator leaves numbers, and few cells that are neither a number nor one word. */
function separatorScore(content: string, separator: string): number {
  try {
    const cells = cellsOf(content, separator).slice(0, 32);
    const numeric = numericCount(cells);
    // Split at commas, "1 21,5 23,5" leaves the number 5; what gives it away is "1 21" and "5 23".
    const unsplit = cells.filter((cell) => /\d[\s;|]+[-+]?\d/.test(cell) && !looksNumeric(cell)).length;
    return numeric > unsplit ? Math.min(cells.length, 2) : 0;
  } catch {
    return 0;
  }
}

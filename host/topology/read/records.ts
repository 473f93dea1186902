// Any CSV file with a header, as rows for a job. Unlike a `Table` it may hold any text, so it has no comments.

import { CsvError, parse } from "csv-parse/sync";
import { quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { type DecimalMark, looksNumeric, markProvedBy, readNumber } from "../../kernel/numbers.js";
import { columnKey, decodeText, errorIn } from "../../kernel/text.js";
import { type DateOrder, readDate } from "./dates.js";

type Cell = string | number | null;

interface Line {
  readonly cells: string[];
  readonly line: number;
}

const SEPARATORS = [";", "\t", "|", ","];
const SAMPLE_ROWS = 100;
const ORDERS: DateOrder[] = ["day first", "month first"];
const TOTAL = /^(?:grand )?totals?:?$/i;
// Such as a postcode, or an id with more digits than a number keeps.
const CODE = /^0\d|^\d{16,}$/;

function linesOf(text: string, delimiter: string, most: number): Line[] {
  const lines: Line[] = [];
  parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_empty_values: true,
    skip_empty_lines: true,
    to: most,
    on_record(record: string[], { lines: line }) {
      lines.push({ cells: record.map((cell) => cell.trim().replaceAll("\r\n", "\n")), line });
      return record;
    },
  });
  return lines;
}

const filledCount = ({ cells }: Line): number => cells.filter((cell) => cell !== "").length;

/** How many of the first rows it splits into the commonest number of cells. */
function scoreOf(text: string, delimiter: string): number {
  try {
    const counts = new Map<number, number>();
    for (const { cells } of linesOf(text, delimiter, SAMPLE_ROWS))
      if (cells.length > 1) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
    return Math.max(0, ...counts.values());
  } catch {
    return 0;
  }
}

function numbersOf(
  cells: readonly string[],
  fileMark: DecimalMark | undefined,
  refuse: (cell: string, reason: string) => never,
): Cell[] {
  const mark = cells.map(markProvedBy).find((proved) => proved !== undefined) ?? fileMark;
  return cells.map((cell) => {
    if (cell === "") return null;
    if (mark === undefined && cell.includes(","))
      refuse(cell, "could be a fraction or thousands: write it without a comma");
    const value = readNumber(cell, mark ?? ".");
    return Number.isFinite(value) ? value : refuse(cell, "is written unlike the column's other numbers");
  });
}

/** As ISO 8601 in UTC. Undefined unless every cell is a date. */
function datesOf(cells: readonly string[], refuse: (cell: string, reason: string) => never): Cell[] | undefined {
  const orders = ORDERS.filter((order) => cells.every((cell) => cell === "" || !Number.isNaN(readDate(cell, order))));
  if (orders.length === 0) return undefined;
  return cells.map((cell) => {
    if (cell === "") return null;
    const seconds = readDate(cell, orders[0]);
    if (orders.length > 1 && seconds !== readDate(cell, orders[1]))
      refuse(cell, "could have its day or its month first: write the year first");
    return new Date(Math.round(seconds * 1000))
      .toISOString()
      .replace(/(T00:00:00)?\.000Z$/, (_, midnight) => (midnight ? "" : "Z"));
  });
}

/** Columns are named in snake_case. One of numbers gives numbers, one of dates gives ISO dates, and a blank is null. */
export function readRecords(bytes: Uint8Array, fileName: string): Record<string, Cell>[] {
  const text = decodeText(bytes, fileName).replace(/^sep=.(?=\r?\n)/, "");
  const scores = SEPARATORS.map((separator) => scoreOf(text, separator));
  const best = Math.max(...scores);
  let lines: Line[];
  try {
    lines = linesOf(text, best > 0 ? SEPARATORS[scores.indexOf(best)] : ",", LIMITS.tableRows + SAMPLE_ROWS);
  } catch (error) {
    throw error instanceof CsvError ? errorIn(fileName, undefined, `this is not valid CSV: ${error.message}`) : error;
  }
  // A title above the header fills fewer cells.
  const widest = Math.max(0, ...lines.slice(0, SAMPLE_ROWS).map(filledCount));
  const [header, ...body] = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => filledCount(line) >= Math.min(widest, Math.max(2, widest / 2 + 0.5))),
    ),
  );
  if (body.length === 0 || header.cells.every((cell) => cell === "" || looksNumeric(cell)))
    throw errorIn(fileName, header?.line, "it needs a header row that names the columns, then the rows");
  if (body.length > LIMITS.tableRows)
    throw errorIn(fileName, undefined, `it has more than ${withCommas(LIMITS.tableRows)} rows, which is the limit`);
  const names = header.cells.map(columnKey);
  const repeated = names.find((name, place) => name !== "" && names.indexOf(name) < place);
  if (repeated !== undefined) throw errorIn(fileName, header.line, `two columns are named ${quote(repeated)}`);
  // Files joined with `cat` repeat their header.
  const rows = body.filter(({ cells }) => cells[0] !== header.cells[0] || cells.join() !== header.cells.join());
  for (const { cells, line } of rows) {
    const stray = cells.find((cell, place) => cell !== "" && !names[place]);
    if (stray !== undefined) throw errorIn(fileName, line, `${quote(stray)} is in a column that has no name`);
  }
  const last = rows[rows.length - 1];
  if (TOTAL.test(last?.cells.find((cell) => cell !== "") ?? ""))
    throw errorIn(fileName, last.line, "this is a row of totals: remove it");

  const columns = names.flatMap((name, place) =>
    name === "" ? [] : { name, cells: rows.map(({ cells }) => cells[place] ?? "") },
  );
  const numeric = columns.filter(({ cells }) =>
    cells.every((cell) => cell === "" || (looksNumeric(cell) && !CODE.test(cell))),
  );
  const fileMark = numeric
    .map(({ cells }) => markProvedBy(cells.find(markProvedBy) ?? ""))
    .find((mark) => mark !== undefined);
  const typed = columns.map((column) => {
    const { name, cells } = column;
    const refuse = (cell: string, reason: string): never => {
      throw errorIn(fileName, rows[cells.indexOf(cell)].line, `${name} ${quote(cell)} ${reason}`);
    };
    return numeric.includes(column)
      ? numbersOf(cells, fileMark, refuse)
      : (datesOf(cells, refuse) ?? cells.map((cell) => cell || null));
  });
  return rows.map((_, row) => Object.fromEntries(columns.map(({ name }, column) => [name, typed[column][row]])));
}

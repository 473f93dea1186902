// What the columns of a table hold, by the names in its header.

import { quote } from "../../kernel/errors.js";
import { convert, type Unit } from "../../kernel/units.js";
import type { Source } from "./source.js";
import { numericCount, type Row, type Table } from "./table.js";

const axis = (letter: string, others: string): RegExp =>
  new RegExp(`^(?:(?:pos|position|coord|loc|location|point)?${letter}(?:pos|position|coord|coordinate)?|${others})$`);
const angle = (names: string): RegExp =>
  new RegExp(`^(?:gps|geo|location|position|decimal|sensor|node|site|station)?(?:${names})(?:dd|wgs84)?$`);
const averaged = (names: string): RegExp =>
  new RegExp(`^(?:mean|avg|average|median)?(?:${names})(?:mean|avg|average|median)?$`);

/** For each kind of column: its names, without spaces or marks, and the unit of its bare numbers. */
const COLUMNS = {
  id: [
    /^(?:(?:node|mote|sensor|device|station)?(?:id|name|label|number|no)|node|mote|sensor|device|station|mac|(?:dev)?eui(?:64)?|(?:mac|network)?address|uid)$/,
  ],
  x: [axis("x", "easting"), "m"],
  y: [axis("y", "northing"), "m"],
  z: [axis("z", "height|elevation|elev|altitude|alt"), "m"],
  latitude: [angle("lat|latitude"), "deg"],
  longitude: [angle("lon|long|lng|longitude"), "deg"],
  point: [/^(?:wkt|(?:the)?geom|geometry)$/],
  from: [/^(?:src|source|from|sender|tx|transmitter)(?:(?:node|mote)?id|node|mote|mac|addr|address)?$/],
  to: [/^(?:dst|dest|destination|target|to|receiver|rx)(?:(?:node|mote)?id|node|mote|mac|addr|address)?$/],
  gain: [averaged("gain|db"), "dB"],
  rssi: [averaged("rssi?|dbm|rxpower|signal|signalstrength"), "dBm"],
  power: [/^(?:tx|transmit)?power$/, "dBm"],
  loss: [/^(?:path)?loss$|^attenuation$/, "dB"],
  delivery: [
    averaged(
      "pdr|prr|psr|prob|probability|reliability|(?:packet)?(?:delivery|success|reception)(?:ratio|rate|probability)?",
    ),
    "share",
  ],
  failure: [/^(?:per|plr|packetloss|(?:packet)?(?:loss|error)(?:ratio|rate))$/, "share"],
  sent: [/^(?:(?:packets|frames|num)?sent|tx(?:count|packets))$/],
  received: [/^(?:(?:packets|frames|num)?(?:received|recv|rcvd)|rx(?:count|packets))$/],
  noise: [/^noise(?:floor)?$/, "dBm"],
  time: [/^(?:datetime|(?:unix|epoch)?time(?:stamp)?(?:utc|unix)?|epoch|unix|ts|t)$/, "s"],
  date: [/^date$/],
  channel: [/^(?:rf|radio)?(?:channel|chan|ch)(?:id|no|nr|num|number)?$/],
  frequency: [/^(?:freq|frequency)$/, "MHz"],
} satisfies Record<string, [RegExp, Unit?]>;

export type ColumnName = keyof typeof COLUMNS;
const KINDS = Object.entries(COLUMNS) as [ColumnName, [RegExp, Unit?]][];

/** Names that are the ends of a link only side by side. */
const LINK_ENDS =
  /^(?:(?:node|mote|id)(?:1|a) (?:node|mote|id)(?:2|b)|(?:id|node|mote|child) (?:parent|neighbou?r)|parent child)$/;

export interface Header {
  /** The header's own row, or the first row of a table without one. */
  readonly row: Row;
  readonly firstDataLine: number;
  readonly width: number;
  /** As written. */
  readonly names: readonly string[];
  readonly columns: Partial<Record<ColumnName, number>>;
  /** What followed a column's name, such as the `m` of `x (m)`. */
  readonly units: Partial<Record<ColumnName, string>>;
}

const squeeze = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, "");

/** What a column or a field of that name holds. */
export function columnNamed(written: string): { name: ColumnName; unit?: string } | undefined {
  const cell = written.slice(0, 200).toLowerCase();
  const bracketed = /[([]([^)\]]{0,20})[)\]]$/.exec(cell);
  const bare = squeeze(cell.slice(0, bracketed?.index));
  const [plain] = KINDS.find(([, [pattern]]) => pattern.test(bare)) ?? [];
  const stated = bracketed?.[1].trim().replace(/^in /, "") ?? /^%|%$/.exec(cell)?.[0];
  if (plain !== undefined) return { name: plain === "received" && stated === "%" ? "delivery" : plain, unit: stated };
  // The min of time_min is a unit, and that of rssi_min is not.
  const [, stem = "", suffix = ""] = /^(.+)[_\s/]([a-z]+)$/.exec(cell) ?? [];
  const fits = (unit: Unit): boolean => !Number.isNaN(convert(1, suffix, unit));
  const suffixed = KINDS.find(
    ([name, [pattern, unit]]) =>
      unit !== undefined &&
      pattern.test(squeeze(stem)) &&
      (fits(unit) || (unit.startsWith("dB") && /^dbm?$/.test(suffix)) || (name === "loss" && fits("share"))),
  );
  return suffixed && { name: suffixed[0], unit: suffix };
}

export function headerOf(table: Table, row: Row): Header {
  // Split at spaces, "x (m)" arrives as two cells.
  const names = table.isSplitAtWhitespace
    ? row.cells
        .join("\n")
        .replace(/\n(?=[([]|%$)/gm, " ")
        .split("\n")
    : row.cells;
  const columns: Header["columns"] = {};
  const units: Header["units"] = {};
  for (const [column, written] of names.entries()) {
    const { name, unit } = columnNamed(written) ?? {};
    if (name === undefined) continue;
    if (columns[name] === undefined) {
      columns[name] = column;
      units[name] = unit;
    } else if ("xyz".includes(name) && columns.y !== undefined) {
      throw table.error(row, `two columns give ${name}: keep one`);
    }
  }
  if (columns.point !== undefined && (columns.x ?? columns.latitude) === undefined)
    Object.assign(columns, { longitude: columns.point, latitude: columns.point });
  if (columns.time === undefined) [columns.time, columns.date] = [columns.date, undefined];
  return { row, firstDataLine: row.line + 1, width: row.cells.length, names, columns, units };
}

/** For a table without a header, whose columns are known to be these. */
export function assumedHeader(first: Row, order: readonly ColumnName[]): Header {
  const columns = Object.fromEntries(order.map((name, column) => [name, column]));
  return { row: first, firstDataLine: first.line, width: order.length, names: [], columns, units: {} };
}

export function hasColumns(header: Header | undefined, ...names: ColumnName[]): boolean {
  return names.every((name) => header?.columns[name] !== undefined);
}

export function namesPlaces(header: Header): boolean {
  return hasColumns(header, "x", "y") || hasColumns(header, "latitude", "longitude");
}

function namesATable(header: Header): boolean {
  return namesPlaces(header) || hasColumns(header, "from", "to");
}

/** The last row above the data that names its columns. A comment counts if it has a name for every column. */
export function findHeader(table: Table): Header | undefined {
  const data = table.sample.find((row) => numericCount(row.cells) * 2 > row.cells.length);
  const isAbove = (row: Row): boolean => row.line < (data?.line ?? Number.MAX_VALUE);
  const candidates = table.sample
    .filter((row) => isAbove(row) && numericCount(row.cells) === 0)
    .map((row) => headerOf(table, row));
  const fitting = candidates.filter(namesATable);
  // Files joined with `cat` repeat their header.
  const last =
    fitting.find(({ row }) => isSameRow(row, fitting[fitting.length - 1].row)) ?? withLinkEnds(table, candidates);
  if (last !== undefined || data === undefined) return last;
  const comment = table.sampleComments
    .filter(isAbove)
    .map((row) => headerOf(table, row))
    .findLast((header) => namesATable(header) && isNameForEveryColumn(header, data));
  return comment && { ...comment, names: comment.names.slice(0, data.cells.length) };
}

/** Unless those names come again, as the ids of nodes. */
function withLinkEnds(table: Table, candidates: readonly Header[]): Header | undefined {
  for (const header of candidates) {
    const { names, row, columns } = header;
    const from = names.findIndex((name, column) =>
      LINK_ENDS.test(`${squeeze(name)} ${squeeze(names[column + 1] ?? "")}`),
    );
    const isEnd = (cell: string): boolean => cell === names[from] || cell === names[from + 1];
    if (from >= 0 && !table.sample.some((other) => other !== row && other.cells.some(isEnd)))
      return { ...header, columns: { ...columns, from, to: from + 1 } };
  }
  return undefined;
}

function isSameRow(a: Row, b: Row): boolean {
  return a.cells[0] === b.cells[0] && a.cells.join() === b.cells.join();
}

function isNameForEveryColumn({ columns }: Header, data: Row): boolean {
  const named = Object.values(columns).filter((column) => column !== undefined && column < data.cells.length);
  return new Set(named).size === data.cells.length;
}

/** A row with more values than the table has columns is the mark of a decimal comma in a comma-separated file. */
export function checkWidth(table: Table, row: Row, width: number): void {
  if (row.cells.length <= width) return;
  throw table.error(row, `${row.cells.length} values where ${width} are expected, in ${quote(row.cells.join(" | "))}`);
}

export function forEachDataRow(table: Table, header: Header, visit: (row: Row) => void): void {
  table.forEachRow(header.firstDataLine, (row) => {
    if (header.names.length > 0 && isSameRow(row, header.row)) return;
    checkWidth(table, row, header.width);
    visit(row);
  });
}

export function warnOfUnusedColumns(source: Source, header: Header, used: readonly (number | undefined)[]): void {
  source.warnLeftOut(
    "columns",
    header.names.filter((name, column) => name !== "" && !used.includes(column)),
  );
}

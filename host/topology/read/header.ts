import { quote } from "../../kernel/errors.js";
import { looksNumeric } from "../../kernel/numbers.js";
import { numericCount, type Row, type Table } from "./table.js";

const NAMES = {
  id: /^(?:(?:node|mote|sensor|device)?(?:id|name|label|number|no)|node|mote|sensor|mac|eui(?:64)?|address|uid)$/,
  x: /^(?:(?:pos|position|coord|loc)?x(?:pos|position|coord|coordinate)?|easting)$/,
  y: /^(?:(?:pos|position|coord|loc)?y(?:pos|position|coord|coordinate)?|northing)$/,
  z: /^(?:(?:pos|position|coord|loc)?z(?:pos|position|coord|coordinate)?|height|elevation|altitude)$/,
  latitude: /^(?:lat|latitude|lon|long|lng|longitude)$/,
  from: /^(?:src|source|from|sender|tx|transmitter)(?:id|node)?$/,
  to: /^(?:dst|dest|destination|target|to|receiver|rx)(?:id|node)?$/,
  gain: /^(?:gain|db|dbm|(?:mean)?rssi?|power)$/,
  loss: /^(?:path)?loss$|^attenuation$/,
  delivery: /^(?:pdr|prr|delivery)$/,
  noise: /^noise(?:floor)?$/,
  time: /^(?:datetime|date|time|timestamp)$/,
  channel: /^(?:channel|chan|ch)$/,
};

export type ColumnName = keyof typeof NAMES;

export interface Header {
  readonly row: Row;
  readonly columns: Partial<Record<ColumnName, number>>;
  /** What followed a column's name, such as the `m` of `x (m)`. */
  readonly units: Partial<Record<ColumnName, string>>;
}

const UNIT = /[([]([^)\]]{0,20})[)\]]$|[_\s/](m|cm|mm|km|ft|meters?|metres?|feet|dbm?)$/;

function headerOf(table: Table, row: Row): Header {
  const header: Header = { row, columns: {}, units: {} };
  // Split at spaces, "x (m)" arrives as two cells.
  const cells = row.cells
    .join("\n")
    .replace(/\n(?=[([])/g, "")
    .toLowerCase()
    .split("\n");
  for (const [column, cell] of cells.entries()) {
    const unit = UNIT.exec(cell);
    const bare = cell.slice(0, unit?.index).replace(/[^a-z0-9]/g, "");
    const name = (Object.keys(NAMES) as ColumnName[]).find((known) => NAMES[known].test(bare));
    if (name === undefined) continue;
    if (header.columns[name] !== undefined) {
      if ("xyz".includes(name) && header.columns.y !== undefined)
        throw table.error(row, `two columns give ${name}: keep one`);
      continue;
    }
    header.columns[name] = column;
    header.units[name] = (unit?.[1] ?? unit?.[2])?.trim();
  }
  return header;
}

export function hasColumns(header: Header | undefined, ...names: ColumnName[]): header is Header {
  return names.every((name) => header?.columns[name] !== undefined);
}

function namesATable(header: Header): boolean {
  return hasColumns(header, "x", "y") || hasColumns(header, "from", "to") || hasColumns(header, "latitude");
}

/** The last row above the data that names its columns. A comment counts if it has a name for every column. */
export function findHeader(table: Table): Header | undefined {
  const candidates = table.sample.filter((row) => numericCount(row.cells) === 0).map((row) => headerOf(table, row));
  const data = table.sample.find((row) => numericCount(row.cells) * 2 > row.cells.length);
  const fitting = candidates.filter(
    (header) => namesATable(header) && header.row.line < (data?.line ?? Number.MAX_VALUE),
  );
  if (fitting.length > 0 || data === undefined) return fitting.at(-1);
  return table.sampleComments
    .filter((row) => row.line < data.line)
    .map((row) => headerOf(table, row))
    .findLast((header) => namesATable(header) && isNameForEveryColumn(header, data));
}

function isNameForEveryColumn({ columns }: Header, data: Row): boolean {
  return Object.values(columns).filter((column) => column < data.cells.length).length === data.cells.length;
}

/**
 * The first data row of a table with no header. What is above it must be plainly a title,
 * because skipping a mistyped row would quietly lose a node or a link.
 */
export function firstBareRow(table: Table, isData: (cells: readonly string[]) => boolean): Row | undefined {
  const widths = table.sample.filter((row) => isData(row.cells)).map((row) => row.cells.length);
  const usualWidth = widths.toSorted((a, b) => a - b)[widths.length >> 1];
  const usual = table.sample.findLast((row) => isData(row.cells) && row.cells.length === usualWidth);
  if (usual === undefined) return undefined;
  const startsWithNumber = looksNumeric(usual.cells[0]);
  return table.sample.find(({ cells }) => {
    if (startsWithNumber && !looksNumeric(cells[0]) && cells[0] !== "")
      return isData(cells) && cells.length === usualWidth;
    const numeric = numericCount(cells);
    return numeric > 0 && (cells.length === usualWidth || numeric * 2 >= cells.length);
  });
}

/** A row with more values than the table has columns is the mark of a decimal comma in a comma-separated file. */
export function checkWidth(table: Table, row: Row, width: number): void {
  if (row.cells.length <= width) return;
  throw table.error(row, `${row.cells.length} values where ${width} are expected, in ${quote(row.cells.join(" | "))}`);
}

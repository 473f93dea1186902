// Hands a table that has no keywords to the reader of its columns.

import { type InputError, quote } from "../../kernel/errors.js";
import { looksNumeric, readLoneNumber } from "../../kernel/numbers.js";
import type { Layout } from "../layout.js";
import { type BareFormat, formatOfBareRows } from "./bare-reading.js";
import { type BareStart, findBareStart, isMatrix } from "./bare-rows.js";
import {
  assumedHeader,
  type ColumnName,
  findHeader,
  type Header,
  hasColumns,
  headerOf,
  namesPlaces,
} from "./header.js";
import { readPositions } from "./positions.js";
import type { Source } from "./source.js";
import { readSurvey } from "./survey.js";
import { numericCount, type Row, type Table } from "./table.js";

/** By format, its columns in a table of each width that it may have. */
const BARE_COLUMNS: Record<BareFormat, readonly (readonly ColumnName[])[]> = {
  positions: [
    ["x", "y"],
    ["id", "x", "y"],
    ["id", "x", "y", "z"],
  ],
  xyz: [["x", "y", "z"]],
  triples: [["from", "to", "gain"]],
  edges: [
    ["from", "to"],
    ["from", "to", "delivery"],
  ],
  mobility: [["id", "time", "x", "y"]],
};

export const recognises = (): boolean => true;

function holdsLinks(source: Source, header: Header): boolean {
  const { format } = source;
  const [hasLinks, hasPlaces] = [hasColumns(header, "from", "to"), namesPlaces(header)];
  if (format !== undefined) {
    const wantsLinks = format === "triples" || format === "edges";
    if (wantsLinks ? hasLinks : hasPlaces) return wantsLinks;
    throw source.error(header.row.line, `these are not the columns of ${format}`);
  }
  if (!hasLinks || !hasPlaces || hasColumns(header, "id")) return !hasPlaces;
  throw source.error(
    header.row.line,
    "its columns fit both links and positions: say which with --format triples or --format positions",
  );
}

/** Words right above the rows, one for each column, are a header that we do not know. */
function unknownHeaderAbove(table: Table, first: Row, width: number): Row | undefined {
  const above = table.sample.findLast((row) => row.line < first.line);
  return above?.cells.length === width && numericCount(above.cells) === 0 ? above : undefined;
}

const complaintAbout = ({ cells }: Row): string => `the header ${quote(cells.join(" "))} names no positions or links`;
const HEADER_MEND = "name columns x and y, lat and lon, or src and dst";

function checkWordsAbove(source: Source, first: Row, order: readonly ColumnName[]): void {
  const { table } = source;
  const above = unknownHeaderAbove(table, first, order.length);
  if (source.format !== undefined || above === undefined) return;
  const roleOf = (name: string): string => (["id", "from", "to"].includes(name) ? "id" : name.replace("rssi", "gain"));
  const { columns } = headerOf(table, above);
  const isAtOdds = Object.entries(columns).some(
    ([name, column]) => column !== undefined && roleOf(name) !== "id" && roleOf(name) !== roleOf(order[column]),
  );
  // Distances and weights lie between 0 and 1 too. Words split at spaces may be no more than a title.
  const isDeliveryGuessed = order.includes("delivery") && columns.delivery === undefined && !table.isSplitAtWhitespace;
  if (isAtOdds || isDeliveryGuessed) throw source.error(above.line, `${complaintAbout(above)}: ${HEADER_MEND}`);
  source.warn(`${complaintAbout(above)}, so its columns are read as ${order.join(" ")}`);
}

/** For rows that cannot be read without the names of their columns. */
function unnamedColumnsError(table: Table, first: Row, width: number, message: string): InputError {
  const above = unknownHeaderAbove(table, first, width);
  return table.error(above ?? first, above === undefined ? message : `${complaintAbout(above)}: ${HEADER_MEND}`);
}

function bareStartOf({ table, format }: Source): BareStart {
  const start = findBareStart(table);
  if (start !== undefined && format === undefined && isMatrix(table, start))
    throw table.error(
      undefined,
      "it looks like a matrix: write a row for each link, under src, dst, and gain_db or pdr",
    );
  if (start !== undefined && start.width > 4)
    throw unnamedColumnsError(
      table,
      start.first,
      start.width,
      `rows have up to ${start.width} values: add a header that names the columns, such as id, x and y`,
    );
  if (start !== undefined) return start;
  const unnamed = table.sample.find((row) => numericCount(row.cells) >= 2);
  if (unnamed !== undefined)
    throw unnamedColumnsError(
      table,
      unnamed,
      unnamed.cells.length,
      "no header names these columns: add one with x and y, lat and lon, or src and dst",
    );
  const isOneColumn = table.sample.some((row) => row.cells.length === 1 && looksNumeric(row.cells[0]));
  throw table.error(
    undefined,
    isOneColumn
      ? "one number per line is a noise trace: give it to --noise"
      : "it holds no positions or links; docs/files.md lists the formats",
  );
}

/** The columns of a table without a header, under that format. */
export function bareHeaderOf(source: Source, format: BareFormat, { first, width } = bareStartOf(source)): Header {
  const orders = BARE_COLUMNS[format];
  const order = orders.find(({ length }) => length >= width) ?? orders[orders.length - 1];
  checkWordsAbove(source, first, order);
  return assumedHeader(first, order);
}

/** A count that is neither may be a row that has lost its other values. */
function checkCounts({ table }: Source, counts: Row, first: Row, nodeCount: number): void {
  let rowCount = 0;
  table.forEachRow(first.line, () => ++rowCount);
  const [stated, statedRows] = counts.cells.map(readLoneNumber);
  if (
    statedRows === undefined
      ? stated === nodeCount || stated === rowCount
      : stated === nodeCount && statedRows === rowCount
  )
    return;
  throw table.error(
    counts,
    `${quote(counts.cells.join(" "))} is neither a whole row nor a count of the ${nodeCount} nodes and ${rowCount} rows below it`,
  );
}

export async function read(source: Source): Promise<Layout> {
  const named = findHeader(source.table);
  if (named !== undefined) return (holdsLinks(source, named) ? readSurvey : readPositions)(source, named);
  const start = bareStartOf(source);
  const header = bareHeaderOf(
    source,
    (source.format as BareFormat | undefined) ?? formatOfBareRows(source, start),
    start,
  );
  const layout = await (hasColumns(header, "from") ? readSurvey : readPositions)(source, header);
  if (start.counts !== undefined) checkCounts(source, start.counts, start.first, layout.labels.length);
  return layout;
}

// Where the rows of a table without a header begin, below any title and any line that counts them.

import { looksNumeric } from "../../kernel/numbers.js";
import { idKey, isWholeNumber } from "./node-ids.js";
import { numericCount, type Row, type Table } from "./table.js";

export interface BareStart {
  readonly first: Row;
  /** The most cells in any of the first rows. */
  readonly width: number;
  /** A row above `first` with the number of nodes or rows, or both. */
  readonly counts?: Row;
}

const isData = (cells: readonly string[]): boolean => cells.length >= 2 && numericCount(cells.slice(-1)) > 0;

/** A table of two columns may hold only names. Words above it whose ids never come again are its title. */
function firstPair({ sample }: Table): Row | undefined {
  const pairs = sample.filter(({ cells }) => cells.length === 2);
  if (pairs.length * 2 <= sample.filter(({ cells }) => cells.length > 1).length) return undefined;
  const ids = pairs.flatMap(({ cells }) => cells.map(idKey));
  const recurs = (cell: string): boolean => ids.indexOf(idKey(cell)) < ids.lastIndexOf(idKey(cell));
  return pairs.find(
    ({ cells }) => cells.some((cell) => !looksNumeric(cell) && recurs(cell)) || numericCount(cells) > 0,
  );
}

/** What is above it must be plainly a title, because skipping a mistyped row would quietly lose a node or a link. */
function firstRow(table: Table): Row | undefined {
  const widths = table.sample.filter((row) => isData(row.cells)).map((row) => row.cells.length);
  const usualWidth = widths.toSorted((a, b) => a - b)[widths.length >> 1];
  const usual = table.sample.findLast((row) => isData(row.cells) && row.cells.length === usualWidth);
  const pair = firstPair(table);
  if (usual === undefined) return pair;
  const startsWithNumber = looksNumeric(usual.cells[0]);
  return table.sample.find((row) => {
    const { cells } = row;
    if (row === pair) return true;
    const numeric = numericCount(cells);
    if (startsWithNumber && !looksNumeric(cells[0]) && cells[0] !== "")
      return isData(cells) && cells.length === usualWidth && numeric * 2 >= usualWidth - 1;
    return numeric > 0 && (cells.length === usualWidth || numeric * 2 >= cells.length);
  });
}

/** A row and a column for each node: headed by their ids, or with zeros down the diagonal and no ids at all. */
export function isMatrix({ sample }: Table, { first, width }: BareStart): boolean {
  const rows = sample.filter((row) => row.line >= first.line).map((row) => row.cells);
  const ids = rows.map(([id]) => id).filter((id) => id !== "");
  if (sample.some(({ cells: [corner, ...rest] }) => corner === "" && rest.join() === ids.join())) return true;
  const hasNoIds = width > 4 || new Set(ids).size < ids.length;
  return width > 2 && rows.length === width && hasNoIds && rows.every((cells, index) => Number(cells[index]) === 0);
}

export function findBareStart(table: Table): BareStart | undefined {
  const top = firstRow(table);
  if (top === undefined) return undefined;
  const [, next, ...rest] = table.sample.filter((row) => row.line >= top.line);
  const width = Math.max(0, next?.cells.length ?? 0, ...rest.map((row) => row.cells.length));
  if (top.cells.length <= 2 && top.cells.length < (next?.cells.length ?? 0) && top.cells.every(isWholeNumber))
    return { first: next, width, counts: top };
  return { first: top, width: Math.max(width, top.cells.length) };
}

// Positions as rows of `id x y [z]`, bare or under a header.

import { quote } from "../../kernel/errors.js";
import type { Layout, Position } from "../layout.js";
import { checkWidth, type Header } from "./header.js";
import { NodeIds } from "./node-ids.js";
import type { Row, Table } from "./table.js";

const METRES_PER_UNIT = new Map([
  ...["m", "meter", "meters", "metre", "metres"].map((unit) => [unit, 1] as const),
  ["cm", 0.01],
  ["mm", 0.001],
  ["km", 1000],
  ["ft", 0.3048],
  ["feet", 0.3048],
]);
const FARTHEST = 1e9;

function bareColumns(table: Table, first: Row): Header["columns"] {
  const width = Math.max(...table.sample.filter((row) => row.line >= first.line).map((row) => row.cells.length));
  if (width > 4) throw table.error(first, `rows have up to ${width} values: add a header that names id, x and y`);
  return width === 2 ? { x: 0, y: 1 } : { id: 0, x: 1, y: 2, z: width === 4 ? 3 : undefined };
}

/** `first` is the header's row if there is one, and otherwise the first row of data. */
export function readPositions(table: Table, first: Row, header?: Header): Layout {
  const columns = header?.columns ?? bareColumns(table, first);
  const axisColumns = [columns.x, columns.y, columns.z];
  // Under a header without an id, a first column that is nothing else holds the ids.
  const idColumn = columns.id ?? (axisColumns.includes(0) ? undefined : 0);
  const width =
    header === undefined ? Math.max(...axisColumns.map((column) => column ?? 0)) + 1 : header.row.cells.length;
  const coordinate = (row: Row, axis: "x" | "y" | "z"): number => {
    const column = columns[axis];
    const unit = header?.units[axis] ?? "m";
    const scale = METRES_PER_UNIT.get(unit);
    if (scale === undefined) throw table.error(first, `${axis} is in ${quote(unit)}: give m, cm, mm, km or ft`);
    return column === undefined ? 0 : scale * table.numberWithin(row, column, axis, -FARTHEST, FARTHEST);
  };

  const ids = new NodeIds(table.fileName);
  const positions: Position[] = [];
  const lines: number[] = [];
  table.forEachRow(first.line + (header === undefined ? 0 : 1), (row) => {
    checkWidth(table, row, width);
    const label = idColumn === undefined ? String(ids.count) : row.cells[idColumn];
    const position = { x: coordinate(row, "x"), y: coordinate(row, "y"), z: coordinate(row, "z") };
    const index = ids.indexOf(label, row.line);
    if (index < positions.length)
      throw table.error(row, `node ${quote(label)} already has a position, on line ${lines[index]}`);
    positions.push(position);
    lines.push(row.line);
  });
  const { labels, indexAt } = ids.sorted();
  return { labels, positions: indexAt.map((index) => positions[index]) };
}

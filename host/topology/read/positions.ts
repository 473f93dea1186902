// Tables of positions, in metres or in degrees. With a time, a node may have several.

import { quote } from "../../kernel/errors.js";
import { convert } from "../../kernel/units.js";
import type { Layout, Position } from "../layout.js";
import { project, readDegrees } from "./degrees.js";
import { forEachDataRow, type Header, hasColumns, warnOfUnusedColumns } from "./header.js";
import { type Move, playedAsInCooja, playedOnce } from "./moves.js";
import { NodeIds } from "./node-ids.js";
import { checkPlausible, degreeLikeness } from "./plausible.js";
import type { Source } from "./source.js";
import type { Row, Table } from "./table.js";
import { TimeColumn } from "./times.js";

export const FARTHEST_M = 1e9;

const WKT_POINT = /^point\s*\(\s*(?<longitude>\S+)\s+(?<latitude>[^\s)]+)\s*\)$/i;

interface Places {
  readonly ids: NodeIds;
  /** These three go by row. */
  readonly nodes: number[];
  readonly lines: number[];
  readonly positions: Position[];
}

function metresIn(table: Table, header: Header, axis: "x" | "y" | "z"): (row: Row) => number {
  const [column, unit = "m"] = [header.columns[axis], header.units[axis]];
  const scale = convert(1, unit, "m");
  if (Number.isNaN(scale)) throw table.error(header.row, `${axis} is in ${quote(unit)}: give m, cm, mm, km or ft`);
  return (row) => (column === undefined ? 0 : scale * table.numberWithin(row, column, axis, -FARTHEST_M, FARTHEST_M));
}

function degreesIn(table: Table, header: Header, axis: "latitude" | "longitude"): (row: Row) => number {
  const [column = 0, unit = ""] = [header.columns[axis], header.units[axis]];
  if (/^rad/.test(unit)) throw table.error(header.row, `the ${axis} is in radians: give degrees`);
  const sign = /^[°\s]*[sw]$/.test(unit) ? -1 : 1;
  return (row) => {
    const cell = row.cells[column] ?? "";
    const point = column === header.columns.point ? WKT_POINT.exec(cell) : undefined;
    if (point === null) throw table.error(row, `${quote(cell)} is not a point such as POINT (11.5 48.2)`);
    const degrees = readDegrees(point?.groups?.[axis] ?? cell, axis);
    return sign * (Number.isNaN(degrees) ? table.number(row, column, `the ${axis}`) : degrees);
  };
}

/** Under a header without an id, a first column that is nothing else holds the ids. */
function idColumnOf({ columns }: Header): number | undefined {
  const { id, x, y, z, latitude, longitude, time } = columns;
  return id ?? ([x, y, z, latitude, longitude, time].includes(0) ? undefined : 0);
}

function readPlaces({ table, fileName }: Source, header: Header, isInDegrees: boolean): Places {
  const xOf = isInDegrees ? degreesIn(table, header, "longitude") : metresIn(table, header, "x");
  const yOf = isInDegrees ? degreesIn(table, header, "latitude") : metresIn(table, header, "y");
  const zOf = metresIn(table, header, "z");
  const idColumn = idColumnOf(header);
  const places: Places = { ids: new NodeIds(fileName), nodes: [], lines: [], positions: [] };
  const { ids, nodes, lines, positions } = places;
  forEachDataRow(table, header, (row) => {
    const label = idColumn === undefined ? String(ids.count) : row.cells[idColumn];
    positions.push({ x: xOf(row), y: yOf(row), z: zOf(row) });
    const node = ids.indexOf(label, row.line);
    if (node < nodes.length && !hasColumns(header, "time")) {
      const hint = header.names.length > 0 ? "" : "; if the first column is no id, add a header that names the columns";
      throw table.error(row, `node ${quote(label)} already has a position, on line ${lines[node]}${hint}`);
    }
    nodes.push(node);
    lines.push(row.line);
  });
  return places;
}

function timesOf(source: Source, header: Header): TimeColumn {
  const times = new TimeColumn(source, header);
  forEachDataRow(source.table, header, (row) => times.add(row));
  return times;
}

function movesOf(times: TimeColumn, nodes: readonly number[], positions: readonly Position[]): Move[] {
  return times.seconds().map((timeS, index) => ({ node: nodes[index], timeS, position: positions[index] }));
}

/** The rows of a file of Cooja's Mobility plugin, with each node as the file numbers it. */
export function readMoves(source: Source, header: Header): Move[] {
  const { ids, nodes, positions } = readPlaces(source, header, false);
  const numbers = nodes.map((node) => Number(ids.labelAt(node)));
  return movesOf(timesOf(source, header), numbers, positions);
}

/** A column x whose unit is degrees is the longitude. */
function withAnglesNamed(header: Header): Header {
  const { x, y, ...others } = header.columns;
  if (Number.isNaN(convert(1, header.units.x ?? "", "deg"))) return header;
  return { ...header, columns: { ...others, longitude: x, latitude: y } };
}

export async function readPositions(source: Source, written: Header): Promise<Layout> {
  const header = withAnglesNamed(written);
  const { x, y, z, latitude, longitude, time, date } = header.columns;
  const inMetres = hasColumns(header, "x", "y") ? readPlaces(source, header, false) : undefined;
  // A map program may export the same degrees twice, once as X and Y.
  const isInDegrees =
    inMetres === undefined ||
    (hasColumns(header, "latitude", "longitude") && degreeLikeness(inMetres.positions) !== undefined);
  const places = isInDegrees ? readPlaces(source, header, true) : inMetres;
  const { ids, nodes, lines } = places;
  const positions = isInDegrees
    ? await project(
        places.positions,
        (row) => ids.labelAt(nodes[row]),
        (row, message) => source.error(lines[row], message),
      )
    : places.positions;
  checkPlausible(source, positions, !isInDegrees && header.units.x === undefined);

  const isMoving = ids.count < nodes.length;
  const isTimeUsed =
    isMoving ||
    source.table.sample.every(
      ({ line, cells }) => line < header.firstDataLine || /^[0.,]+$/.test(cells[time ?? 0] ?? ""),
    );
  warnOfUnusedColumns(source, header, [
    idColumnOf(header),
    z,
    ...(isInDegrees ? [latitude, longitude] : [x, y]),
    ...(isTimeUsed ? [time, date] : []),
  ]);
  const { labels, addressOf, indexAt } = ids.sorted();
  if (!isMoving) return { labels, positions: indexAt.map((index) => positions[index]) };
  const [times, addresses] = [timesOf(source, header), nodes.map((node) => addressOf[node])];
  const moves = movesOf(times, addresses, positions);
  return { labels, ...(times.areOfAClock ? playedOnce(moves, []) : playedAsInCooja(source, moves, [])) };
}

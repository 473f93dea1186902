// BonnMotion's .movements files: a line for each node, with its waypoints as `time x y` or `time x y z`.

import { readLoneNumber } from "../../kernel/numbers.js";
import { distanceM, type Layout, numberedLabels, type Track } from "../layout.js";
import { findHeader } from "./header.js";
import { checkNodeCount } from "./node-records.js";
import { FARTHEST_M } from "./positions.js";
import type { Source } from "./source.js";
import { numericCount, type Row, Table } from "./table.js";
import { layoutOfTracks } from "./tracks.js";

// The values of one waypoint, without a height and with one.
const STRIDES = [3, 4];

const isNumbers = ({ cells }: Row): boolean =>
  cells.length >= 3 && numericCount(cells.slice(0, 12)) === Math.min(12, cells.length);

function trackOf(values: readonly number[], stride: number): Track | undefined {
  if (values.length % stride !== 0) return undefined;
  const timesS = values.filter((_, index) => index % stride === 0);
  const positions = timesS.map((_, point) => ({
    x: values[point * stride + 1],
    y: values[point * stride + 2],
    z: stride === 4 ? values[point * stride + 3] : 0,
  }));
  const rises = (timeS: number, point: number): boolean =>
    point === 0
      ? timeS >= 0
      : timeS > timesS[point - 1] ||
        (timeS === timesS[point - 1] && distanceM(positions[point], positions[point - 1]) === 0);
  return timesS.every(rises) ? { timesS, positions } : undefined;
}

/** Of its first waypoints only, since a long line is sampled in part. */
function hasRisingTimes({ cells }: Row): boolean {
  const values = cells.slice(0, 24).map(readLoneNumber);
  return STRIDES.some((stride) => trackOf(values, stride) !== undefined);
}

/** Lines start at time 0, where another table has a different id on each, or else they hold many rising times. */
export function recognises(source: Source): boolean {
  const table = tableOf(source);
  const start = table.sample.findIndex(isNumbers);
  const rows = table.sample.slice(Math.max(0, start));
  if (start < 0 || rows.length < 2 || !rows.every(isNumbers) || findHeader(table) !== undefined) return false;
  if (rows.some(({ cells }) => readLoneNumber(cells[0]) !== 0))
    return rows.some(({ cells }) => cells.length >= 9) && rows.every(hasRisingTimes);
  // Short rows may be links from node 0 or its moves. BonnMotion writes every number with a decimal.
  return (
    rows.some(({ cells }) => cells.length > 4) ||
    rows.every(({ cells }) => cells.length === 3 && /^0[.,]0$/.test(cells[0]))
  );
}

/** A long trace has lines of any length. */
function tableOf({ text, fileName }: Source): Table {
  return new Table(text, fileName, Number.POSITIVE_INFINITY);
}

export function read(source: Source): Layout {
  const table = tableOf(source);
  const stated = /^"?#\s*([23])D\b/im.exec(source.text.slice(0, 4096))?.[1];
  const readings = new Map(
    (stated === undefined ? STRIDES : [Number(stated) + 1]).map((stride): [number, Track[]] => [stride, []]),
  );
  table.forEachRow(table.sample.find(isNumbers)?.line ?? 1, (row) => {
    const values = row.cells.map((_, column) =>
      table.numberWithin(row, column, `value ${column + 1}`, -FARTHEST_M, FARTHEST_M),
    );
    for (const [stride, tracks] of readings) {
      const track = trackOf(values, stride);
      if (track === undefined) readings.delete(stride);
      else checkNodeCount(source, tracks.push(track));
    }
    if (readings.size === 0)
      throw table.error(
        row,
        `its ${values.length} values are not BonnMotion's waypoints, time x y or time x y z, with rising times`,
      );
  });
  const [tracks, other] = readings.values();
  if (other !== undefined && tracks.length > 0)
    throw source.error(undefined, "its waypoints fit both time x y and time x y z: add a first line #2D or #3D");
  return layoutOfTracks(source, numberedLabels(tracks.length), tracks);
}

import { line, rect, ruleY } from "@observablehq/plot";
import { withCommas } from "../../kernel/errors.js";
import { SERIES_COLOURS } from "../colours.js";
import type { Markup } from "../markup.js";
import { drawChart, shortened, widthOf } from "../plot.js";
import type { LoadData, RunDetail } from "./detail.js";

const HEAT_COLOURS = ["#fee391", "#fec44f", "#fe9929", "#d95f0e", "#993404", "#4d1a02"];
const WIDE = 1040;

export function drawLoad({ rows, unit, unitsPerColumn, columnCount, loadedNodeCount }: LoadData): Markup {
  const cells = rows.flatMap(({ frames }, row) =>
    frames.flatMap((count, column) => (count === 0 ? [] : { row, column, count })),
  );
  const most = cells.reduce((top, cell) => Math.max(top, cell.count), 1);
  // Each colour stands for the same factor in load.
  const tops = [...new Set(HEAT_COLOURS.map((_, step) => Math.round(most ** ((step + 1) / HEAT_COLOURS.length))))];
  const colours = HEAT_COLOURS.slice(0, tops.length);
  const labels = rows.map((row) => shortened(row.label, 24));
  // Slot n is drawn around n, and second n from n - 1 to n.
  const edgeOf = (column: number): number => column * unitsPerColumn + (unit === "slot" ? 0.5 : 0);
  const span = unitsPerColumn === 1 ? unit : `${withCommas(unitsPerColumn)} ${unit}s`;
  return drawChart({
    heading: `Load by node and ${unit}`,
    note: `Frames aimed at the node per ${span}, retries included.${loadedNodeCount > rows.length ? ` The busiest ${rows.length} of ${withCommas(loadedNodeCount)} nodes.` : ""}`,
    key: tops.map((top, step) => [`up to ${withCommas(top)}`, colours[step]]),
    width: WIDE,
    height: 52 + 14 * rows.length,
    marginLeft: 40 + widthOf(labels),
    marginTop: 6,
    marginBottom: 44,
    x: { domain: [edgeOf(0), edgeOf(columnCount)], label: unit, labelAnchor: "center", labelArrow: false },
    y: {
      domain: [rows.length - 0.5, -0.5],
      ticks: [...rows.keys()],
      tickFormat: (row: number) => labels[row],
      label: "node",
      labelAnchor: "center",
      labelArrow: false,
      grid: true,
    },
    color: { type: "identity" },
    marks: [
      rect(cells, {
        x1: (cell) => edgeOf(cell.column),
        x2: (cell) => edgeOf(cell.column + 1),
        y1: (cell) => cell.row - 0.45,
        y2: (cell) => cell.row + 0.45,
        fill: (cell) => colours[tops.findIndex((top) => cell.count <= top)],
        title: (cell) => withCommas(cell.count),
      }),
    ],
  });
}

export function drawSyncError(history: RunDetail["syncError"]): Markup {
  const worst = history.map(([, , worstUs]) => worstUs);
  const floorUs = 0.1;
  // The first pulses take the error down by orders of magnitude.
  const isLogarithmic = Math.max(...worst) > 100 * Math.max(floorUs, worst[worst.length - 1]);
  const curve = (column: number, colour: string): ReturnType<typeof line> =>
    line(history, {
      x: (sample) => sample[0],
      y: (sample) => Math.max(isLogarithmic ? floorUs : 0, sample[column]),
      stroke: colour,
    });
  return drawChart({
    heading: "Sync error over time",
    note: "Distance of each mote's network time from the root's.",
    key: [
      ["mean", SERIES_COLOURS[0]],
      ["worst mote", SERIES_COLOURS[1]],
    ],
    width: 720,
    height: 260,
    marginLeft: 76,
    marginTop: 10,
    marginBottom: 44,
    x: { label: "time (s)", labelAnchor: "center", labelArrow: false, zero: true },
    y: {
      label: "error (µs)",
      labelAnchor: "center",
      labelArrow: false,
      grid: true,
      nice: true,
      ticks: 5,
      ...(isLogarithmic ? { type: "log", tickFormat: ",~r" } : { zero: true }),
    },
    marks: [isLogarithmic ? null : ruleY([0]), curve(2, SERIES_COLOURS[1]), curve(1, SERIES_COLOURS[0])],
  });
}

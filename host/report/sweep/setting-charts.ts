import { axisX, dot, line, ruleX, ruleY } from "@observablehq/plot";
import { SERIES_COLOURS } from "../colours.js";
import { figure } from "../format.js";
import { CHART_WIDTH, drawChart, type Figure, shortened, widthOf } from "../plot.js";
import {
  CHARTED,
  decadesAround,
  groupPoints,
  INTERVAL_END,
  isNumeric,
  methodOf,
  SYMBOLS,
  splitOthers,
  WIDEST_LINEAR_RATIO,
} from "./chart-parts.js";
import { describePoint, type Point, type Summary } from "./summary.js";

const CEILING_COLOUR = "#8c8c8c";
const MAX_PANELS = 6;
const MAX_LAB_METRICS = 12;
const MAX_CATEGORIES = 40;

const UNITS: Record<string, string> = { _per_s: " (per s)", _s: " (s)", _ms: " (ms)", _mj: " (mJ)" };

function labelOf(metric: string): string {
  return Object.hasOwn(CHARTED, metric)
    ? CHARTED[metric as keyof typeof CHARTED]
    : metric.replace(/_(per_s|s|ms|mj)$/, (unit) => UNITS[unit]).replaceAll("_", " ");
}

interface Mark {
  readonly x: number;
  readonly mean: number;
  low?: number;
  readonly high?: number;
  readonly series: number;
  readonly colour: string;
}

function drawPanel(
  summary: Summary,
  setting: string,
  metric: string,
  points: readonly Point[],
  split: ReturnType<typeof splitOthers>,
): Figure["svg"] {
  const series = groupPoints(points, split.seriesBy).filter((own) =>
    own.some((point) => point.samples.get(metric)?.count),
  );
  const values = summary.valuesOf(setting).filter((value) => value !== "");
  const numeric = isNumeric(summary, setting);
  const categories = values.slice(0, MAX_CATEGORIES);
  const marksOf = (column: string): Mark[] =>
    series.flatMap((own, index) =>
      own.flatMap((point) => {
        const sample = point.samples.get(column);
        const place = categories.indexOf(point.settings[setting]);
        if (!sample?.count || point.settings[setting] === "" || (!numeric && place < 0)) return [];
        const x = numeric
          ? Number(point.settings[setting])
          : place + (0.5 * (index - (series.length - 1) / 2)) / series.length;
        return { x, mean: sample.mean, ...sample.interval(), series: index, colour: SERIES_COLOURS[index] };
      }),
    );
  const marks = marksOf(metric);
  const ceilings = metric === "yield" ? marksOf("ceiling") : [];
  // Where the series do not differ in it, one grey line stands for all.
  const isOneCeiling = ceilings.every((one) =>
    ceilings.every((other) => Math.abs(one.x - other.x) > (numeric ? 0 : 0.5) || one.mean === other.mean),
  );
  const ceilingColour = isOneCeiling ? CEILING_COLOUR : "colour";
  const shownCeilings = ceilings.filter((mark) => !isOneCeiling || !numeric || mark.series === ceilings[0].series);
  const means = marks.map((mark) => mark.mean).sort((a, b) => a - b);
  const spansDecades = metric !== "yield" && means[0] > 0 && means[means.length - 1] / means[0] > WIDEST_LINEAR_RATIO;
  // An interval that reaches 0 ends at the foot of a logarithmic axis.
  for (const mark of spansDecades ? marks : []) mark.low &&= Math.max(mark.low, means[0] / 2);
  const numbers = values.map(Number).sort((a, b) => a - b);
  const isLogarithmic = numbers[0] > 0 && numbers.length > 2 && numbers[numbers.length - 1] / numbers[0] >= 50;
  const names = categories.map((value) => shortened(value, 28));
  const isCrowded = !numeric && widthOf(names) * names.length > CHART_WIDTH - 100;
  const method = methodOf(points);

  return drawChart({
    heading: `${labelOf(metric)
      .replace(/ \(.*/, "")
      .replace(/^./, (letter) => letter.toUpperCase())} by ${setting}`,
    note: split.panelsBy.length > 0 ? `${describePoint(points[0], split.panelsBy)}. ${method}` : method,
    key: [
      ...(split.seriesBy.length === 0 ? [] : series).map((own, index): [string, string] => [
        describePoint(own[0], split.seriesBy),
        SERIES_COLOURS[index],
      ]),
      ...(ceilings.length === 0 ? [] : [["ceiling (dashed)", CEILING_COLOUR] as const]),
    ],
    height: 290 + (isCrowded ? widthOf(names) / 2 : 0),
    marginLeft: 80,
    marginTop: 10,
    marginBottom: 44 + (isCrowded ? widthOf(names) / 2 : 0),
    x: {
      label: setting,
      labelAnchor: "center",
      labelArrow: false,
      ...(numeric
        ? {
            type: isLogarithmic ? "log" : "linear",
            inset: 16,
          }
        : {
            domain: [-0.5, categories.length - 0.5],
            ticks: [...categories.keys()],
            tickFormat: (place: number) => names[place],
            tickRotate: isCrowded ? -30 : 0,
          }),
    },
    y: {
      label: labelOf(metric),
      labelAnchor: "center",
      labelArrow: false,
      grid: true,
      type: spansDecades ? "log" : "linear",
      zero: !spansDecades,

      nice: true,
      ticks: spansDecades ? decadesAround(means) : 6,
      tickFormat: spansDecades ? figure : undefined,
    },
    color: { type: "identity" },
    symbol: { domain: [...SYMBOLS.keys()], range: SYMBOLS },
    marks: [
      // A logarithmic scale would drop the labels of ticks that are no round numbers.
      numeric && numbers.length <= 8
        ? axisX(numbers, { text: String, label: setting, labelAnchor: "center", labelArrow: false })
        : null,
      spansDecades ? null : ruleY([0]),
      numeric
        ? line(shownCeilings, {
            x: "x",
            y: "mean",
            z: "series",
            stroke: ceilingColour,
            strokeDasharray: "5 4",
            sort: "x",
          })
        : ruleY(shownCeilings, {
            x1: (mark) => mark.x - 0.2 / series.length,
            x2: (mark) => mark.x + 0.2 / series.length,
            y: "mean",
            stroke: ceilingColour,
            strokeDasharray: "5 4",
          }),
      numeric ? line(marks, { x: "x", y: "mean", z: "series", stroke: "colour", sort: "x" }) : null,
      ruleX(marks, { x: "x", y1: "low", y2: "high", stroke: "colour" }),
      ["low", "high"].map((y) => dot(marks, { x: "x", y, stroke: "colour", strokeWidth: 1, symbol: INTERVAL_END })),
      dot(marks, {
        x: "x",
        y: "mean",
        fill: "colour",
        symbol: "series",
        r: numbers.length > 40 ? 1.5 : 3.5,
        title: (mark) => figure(mark.mean),
      }),
    ],
  });
}

/** A setting's charts, and how many panels did not get one. */
export function settingCharts(summary: Summary, setting: string): { figures: Figure[]; panelsLeftOut: number } {
  const split = splitOthers(summary, setting);
  const panels = groupPoints(
    summary.points.filter((point) => point.settings[setting] !== ""),
    split.panelsBy,
  );
  const metrics = (summary.isOfLabs ? summary.metrics.slice(0, MAX_LAB_METRICS) : Object.keys(CHARTED)).filter(
    (metric) =>
      summary.points.some(
        (point) => point.samples.get(metric)?.mean || (metric === "yield" && point.samples.get(metric)?.count),
      ),
  );
  const figures = metrics.flatMap((metric) =>
    panels.slice(0, MAX_PANELS).flatMap((points, index) =>
      !points.some((point) => point.samples.get(metric)?.count)
        ? []
        : {
            // A lab names its own columns, and a file may have been edited.
            name: `${metric}-by-${setting}${panels.length > 1 ? `-${index + 1}` : ""}`.replace(/[^\w.-]/g, "_"),
            svg: drawPanel(summary, setting, metric, points, split),
          },
    ),
  );
  return { figures, panelsLeftOut: Math.max(0, panels.length - MAX_PANELS) };
}

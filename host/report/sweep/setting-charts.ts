import { dot, line, ruleX, ruleY } from "@observablehq/plot";
import { figure } from "../format.js";
import { CHART_WIDTH, drawChart, type Figure, SERIES_COLOURS, shortened, widthOf } from "../plot.js";
import { describePoint, type Point, type Summary } from "./summary.js";

/** The metrics that get charts, with their axis labels. */
const CHARTED = {
  yield: "yield (delivered / generated)",
  throughput_pps: "throughput (packets/s)",
  delay_slots: "mean delay (slots)",
  latency_p50_s: "median latency (s)",
  link_loss: "losses on the air (packets)",
  overflow: "buffer overflows (packets)",
  buffer_mean: "buffer use (packets)",
  energy_mj: "total energy (mJ)",
  energy_per_packet_mj: "energy per delivered packet (mJ)",
  sync_error_us: "mean sync error (µs)",
};
const CEILING_COLOUR = "#8c8c8c";
// Values that span more than this need a logarithmic axis.
const WIDEST_LINEAR_RATIO = 100;
const SYMBOLS = ["circle", "square", "triangle", "diamond", "wye", "cross", "star", "hexagon"];
// Plot's own markers get ids from a counter, which would make a figure depend on those drawn before it.
const INTERVAL_END = {
  draw(path: Pick<CanvasPath, "moveTo" | "lineTo">): void {
    path.moveTo(-3, 0);
    path.lineTo(3, 0);
  },
};
const MAX_PANELS = 6;
const MAX_CATEGORIES = 40;

interface Mark {
  readonly x: number;
  readonly mean: number;
  low?: number;
  readonly high?: number;
  readonly series: number;
  readonly colour: string;
}

function decadesAround(rising: readonly number[]): number[] {
  const first = Math.floor(Math.log10(rising[0]));
  return Array.from(
    { length: Math.ceil(Math.log10(rising[rising.length - 1])) - first + 1 },
    (_, step) => 10 ** (first + step),
  );
}

function groupPoints(points: readonly Point[], inputs: readonly string[]): Point[][] {
  const groups = new Map<string, Point[]>();
  for (const point of points) {
    const key = JSON.stringify(inputs.map((input) => point.settings[input]));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(point);
  }
  return [...groups.values()];
}

function isNumeric(summary: Summary, input: string): boolean {
  return input !== "sink" && summary.valuesOf(input).every((value) => value === "" || Number.isFinite(Number(value)));
}

/** As many of the other settings as there are colours for become series, names before numbers. The rest make panels. */
function splitOthers(summary: Summary, setting: string): { seriesBy: string[]; panelsBy: string[] } {
  const others = summary.varied
    .filter((input) => input !== setting)
    .sort((a, b) => Number(isNumeric(summary, a)) - Number(isNumeric(summary, b)));
  const seriesBy: string[] = [];
  for (const input of others)
    if (groupPoints(summary.points, [...seriesBy, input]).length <= SERIES_COLOURS.length) seriesBy.push(input);
  return { seriesBy, panelsBy: others.filter((input) => !seriesBy.includes(input)) };
}

function drawPanel(
  summary: Summary,
  setting: string,
  metric: keyof typeof CHARTED,
  points: readonly Point[],
  split: ReturnType<typeof splitOthers>,
): Figure["svg"] {
  const series = groupPoints(points, split.seriesBy);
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
  const runs = points.reduce((fewest, point) => Math.min(fewest, point.runs), Infinity);
  const method = runs > 1 ? `Mean and 95% interval over ${runs} seeds` : "One seed, so no intervals";
  return drawChart({
    heading: `${CHARTED[metric].replace(/ \(.*/, "").replace(/^./, (letter) => letter.toUpperCase())} by ${setting}`,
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
            ticks: numbers.length <= 8 ? numbers : undefined,
            tickFormat: numbers.length <= 8 ? String : undefined,
          }
        : {
            domain: [-0.5, categories.length - 0.5],
            ticks: [...categories.keys()],
            tickFormat: (place: number) => names[place],
            tickRotate: isCrowded ? -30 : 0,
          }),
    },
    y: {
      label: CHARTED[metric],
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
  const metrics = (Object.keys(CHARTED) as (keyof typeof CHARTED)[]).filter((metric) =>
    summary.points.some(
      (point) => point.samples.get(metric)?.mean || (metric === "yield" && point.samples.get(metric)?.count),
    ),
  );
  const figures = metrics.flatMap((metric) =>
    panels.slice(0, MAX_PANELS).map((points, index) => ({
      name: `${metric}-by-${setting}${panels.length > 1 ? `-${index + 1}` : ""}`,
      svg: drawPanel(summary, setting, metric, points, split),
    })),
  );
  return { figures, panelsLeftOut: Math.max(0, panels.length - MAX_PANELS) };
}

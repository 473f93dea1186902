// Power against latency and against yield, as one numeric setting varies.

import { dot, line, ruleX, ruleY, type ScaleOptions, text } from "@observablehq/plot";
import { SERIES_COLOURS } from "../colours.js";
import { figure } from "../format.js";
import { drawChart, type Figure } from "../plot.js";
import { CHARTED, decadesAround, groupPoints, isNumeric, methodOf, SYMBOLS, splitOthers } from "./chart-parts.js";
import { describePoint, type Point, type Summary } from "./summary.js";

const COST = "battery_power_mw";
const GAINS = { latency_p50_s: "latency", yield: "yield" } as const;
const MOST_LABELLED_POINTS = 8;

function axisOf(metric: keyof typeof CHARTED, means: readonly number[]): ScaleOptions {
  const rising = means.toSorted((a, b) => a - b);
  const common = {
    label: CHARTED[metric],
    labelAnchor: "center",
    labelArrow: false,
    grid: true,
    inset: 14,
    clamp: true,
  } as const;
  if (metric === "yield" || !(rising[0] > 0) || rising[rising.length - 1] / rising[0] < 10)
    return { ...common, domain: [0, metric === "yield" ? 1 : 1.1 * rising[rising.length - 1] || 1] };
  const ticks = decadesAround(rising);
  return { ...common, type: "log", ticks, tickFormat: figure, domain: [ticks[0], ticks[ticks.length - 1]] };
}

function drawTradeoff(
  points: readonly Point[],
  setting: string,
  seriesBy: readonly string[],
  gain: keyof typeof GAINS,
): Figure["svg"] {
  const series = groupPoints(points, seriesBy);
  const marks = series.flatMap((own, index) =>
    own
      .toSorted((a, b) => Number(a.settings[setting]) - Number(b.settings[setting]))
      .flatMap(({ samples, settings }, place) => {
        const [x, y] = [samples.get(gain), samples.get(COST)];
        if (!x?.count || !y?.count) return [];
        const [across, up] = [x.interval(), y.interval()];
        const isFirst = place === 0;
        return {
          x: x.mean,
          y: y.mean,
          left: across && Math.max(across.low, x.mean / 100),
          right: across?.high,
          low: up && Math.max(up.low, y.mean / 100),
          high: up?.high,
          // Labels would pile up where the lines meet, so few points get one.
          label: (gain === "yield" ? x.mean < 0.95 && own.length <= MOST_LABELLED_POINTS : isFirst)
            ? settings[setting]
            : "",
          series: index,
          colour: SERIES_COLOURS[index],
        };
      }),
  );
  return drawChart({
    heading: `Power against ${GAINS[gain]}, as ${setting} varies`,
    note: `${methodOf(points)}. Labels give ${setting}`,
    key: (seriesBy.length === 0 ? [] : series).map((own, index) => [
      describePoint(own[0], seriesBy),
      SERIES_COLOURS[index],
    ]),
    height: 320,
    marginLeft: 80,
    marginTop: 10,
    marginBottom: 44,
    x: axisOf(
      gain,
      marks.map((mark) => mark.x),
    ),
    y: axisOf(
      COST,
      marks.map((mark) => mark.y),
    ),
    color: { type: "identity" },
    symbol: { domain: [...SYMBOLS.keys()], range: SYMBOLS },
    marks: [
      line(marks, { x: "x", y: "y", z: "series", stroke: "colour" }),
      ruleX(marks, { x: "x", y1: "low", y2: "high", stroke: "colour" }),
      ruleY(marks, { y: "y", x1: "left", x2: "right", stroke: "colour" }),
      dot(marks, { x: "x", y: "y", fill: "colour", symbol: "series", r: 3.5 }),
      text(marks, { x: "x", y: "y", text: "label", fill: "colour", dx: -8, dy: -9 }),
    ],
  });
}

/** For steady traffic, along each numeric setting for which one chart can hold all the others. */
export function tradeoffCharts(summary: Summary): Figure[] {
  const points = summary.points.filter(({ samples }) =>
    ["drain_s", COST, ...Object.keys(GAINS)].every((metric) => samples.get(metric)?.count),
  );
  if (points.length === 0) return [];
  return summary.varied.flatMap((setting) => {
    const { seriesBy, panelsBy } = splitOthers(summary, setting);
    if (!isNumeric(summary, setting) || panelsBy.length > 0) return [];
    return (Object.keys(GAINS) as (keyof typeof GAINS)[]).map((gain) => ({
      name: `power-against-${GAINS[gain]}-by-${setting}`,
      svg: drawTradeoff(points, setting, seriesBy, gain),
    }));
  });
}

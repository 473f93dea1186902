import { withCommas } from "../../kernel/errors.js";
import { FATES } from "../../scenario/metrics/ledger.js";
import { drawFates } from "../fates-chart.js";
import { markup } from "../markup.js";
import { figureRow, htmlPage, htmlTable, type Report, section } from "../page.js";
import type { Figure } from "../plot.js";
import { settingCharts } from "./setting-charts.js";
import { describePoint, type Summary } from "./summary.js";
import { starvationNote, summaryRows } from "./summary-table.js";
import { tradeoffCharts } from "./tradeoff-charts.js";

const MAX_FATE_BARS = 80;
const MAX_TABLE_ROWS = 500;
const TABLE_METRICS = [
  "yield",
  "throughput_pps",
  "delay_slots",
  "latency_p95_s",
  "energy_mj",
  "lifetime_days",
  "sync_error_us",
];

function fatesFigures({ points, varied, metrics }: Summary): Figure[] {
  if (!FATES.every((fate) => metrics.includes(fate)) || !points.some((point) => point.samples.get("generated")?.mean))
    return [];
  const bars = points.slice(0, MAX_FATE_BARS).map((point) => ({
    label: describePoint(point, varied) || "all runs",
    packets: (fate: string): number => point.samples.get(fate)?.mean ?? 0,
  }));
  return [{ name: "packet-fates", svg: drawFates(bars) }];
}

/** `failedRuns` are missing from the summary. */
export function sweepReport(summary: Summary, failedRuns: number): Report {
  const { points, varied, inputs } = summary;
  const runs = points.reduce((count, point) => count + point.runs, 0);
  const fixed = inputs.filter((input) => summary.valuesOf(input).length === 1);
  // Numbers first: a line over a range says more than dots over names.
  const isNamed = (input: string): number =>
    Number(summary.valuesOf(input).some((value) => Number.isNaN(Number(value))));
  const charts = varied
    .toSorted((a, b) => isNamed(a) - isNamed(b))
    .map((setting) => ({ setting, ...settingCharts(summary, setting) }));
  const tradeoffs = tradeoffCharts(summary);
  const fates = fatesFigures(summary);
  const starvation = starvationNote(summary);
  const firstOf = (count: number): string | false =>
    points.length > count && `The first ${count} of ${withCommas(points.length)} points; summary.csv has all.`;

  const html = htmlPage(`Sweep of ${varied.join(", ") || "seeds"}`, [
    markup`<p>${withCommas(runs)} runs at ${withCommas(points.length)} ${points.length === 1 ? "point" : "points"}. ${fixed.length > 0 && `Fixed: ${describePoint(points[0], fixed)}.`} experiment.yaml has every setting.</p>`,
    failedRuns > 0 &&
      markup`<p class="warning">${withCommas(failedRuns)} runs failed and are left out, which may bias these means; see failures.txt.</p>`,
    starvation !== undefined && markup`<p class="warning">${starvation}</p>`,
    tradeoffs.length > 0 && section("Trade-offs", false, figureRow(tradeoffs)),
    charts.map(({ setting, figures, panelsLeftOut }) =>
      section(
        `By ${setting}`,
        panelsLeftOut > 0 &&
          `${withCommas(panelsLeftOut)} more combinations of the other settings are only in summary.csv.`,
        figureRow(figures),
      ),
    ),
    fates.length > 0 && section("Packets", firstOf(MAX_FATE_BARS), figureRow(fates)),
    section(
      "Means and 95% intervals",
      firstOf(MAX_TABLE_ROWS),
      htmlTable(summaryRows(summary, summary.isOfLabs ? summary.metrics : TABLE_METRICS, MAX_TABLE_ROWS), true),
    ),
  ]);
  return { html, figures: [...charts.flatMap((chart) => chart.figures), ...tradeoffs, ...fates] };
}

import { csvLines } from "../csv.js";
import { alignedLines, figure, markdownTable } from "../format.js";
import type { Comparison } from "./compare.js";

function pointColumns(comparisons: readonly Comparison[]): string[] {
  return [...new Set(comparisons.flatMap(({ point }) => Object.keys(point)))];
}

/** Enough places to tell the ends of the interval apart, and a small one from zero. */
function ratioCells({ ratio, ratio_low: low, ratio_high: high }: Comparison): string[] {
  const width = low === null || high === null ? 1 : high - low;
  const places = width > 1e-6 ? Math.max(2, Math.min(5, 1 - Math.floor(Math.log10(width)))) : 2;
  const shown = (value: number): string =>
    value !== 0 && (Math.abs(value) < 10 ** (1 - places) || Math.abs(value) >= 1e6)
      ? value.toPrecision(2)
      : value.toFixed(places);
  return [ratio === null ? "-" : shown(ratio), low === null || high === null ? "-" : `${shown(low)} to ${shown(high)}`];
}

function readableRows(comparisons: readonly Comparison[]): string[][] {
  const columns = pointColumns(comparisons);
  const rows = comparisons.map((one) => [
    one.metric,
    ...columns.map((column) => one.point[column] ?? ""),
    one.baseline,
    figure(one.baseline_mean),
    one.candidate,
    figure(one.candidate_mean),
    ...ratioCells(one),
    one.paired ? `${one.baseline_runs} paired` : `${one.baseline_runs} and ${one.candidate_runs}`,
    one.verdict,
  ]);
  return [
    ["metric", ...columns, "baseline", "mean", "candidate", "mean", "ratio", "95% interval", "runs", "verdict"],
    ...rows,
  ];
}

export const COMPARISON_WRITERS = {
  table: (comparisons: readonly Comparison[]): string => `${alignedLines(readableRows(comparisons))}\n`,
  markdown: (comparisons: readonly Comparison[]): string => `${markdownTable(readableRows(comparisons))}\n`,
  json: (comparisons: readonly Comparison[]): string => `${JSON.stringify(comparisons)}\n`,
  csv(comparisons: readonly Comparison[]): string {
    const columns = pointColumns(comparisons);
    const rows = comparisons.map(({ point, ...figures }) => [
      ...columns.map((column) => point[column]),
      ...Object.values(figures),
    ]);
    return csvLines([[...columns, ...Object.keys(comparisons[0]).filter((name) => name !== "point")], ...rows]);
  },
};

/** What a regression gate has against each row, if anything. A ratio with nothing to divide by counts as endless. */
export function gateFailures(comparisons: readonly Comparison[], below = -Infinity, above = Infinity): string[] {
  return comparisons.flatMap((one) => {
    const ratio = one.verdict === "same" || one.difference === 0 ? 1 : (one.ratio ?? one.difference * Infinity);
    if (ratio >= below && ratio <= above) return [];
    const where = Object.entries(one.point)
      .map(([setting, value]) => ` at ${setting}=${value}`)
      .join("");
    return `${one.metric} of ${one.candidate}${where} is ${Number(ratio.toPrecision(4))} times the baseline's, ${ratio < below ? `below ${below}` : `above ${above}`}`;
  });
}

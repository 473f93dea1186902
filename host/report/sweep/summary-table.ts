import { withCommas } from "../../kernel/errors.js";
import { figure } from "../format.js";
import type { Sample } from "../statistics.js";
import { describePoint, type Point, type Summary } from "./summary.js";

const starvedAt = ({ samples }: Point): number => samples.get("starved_nodes")?.mean || 0;

function meanWithReach(sample: Sample | undefined): string {
  if (!sample?.count) return "";
  const interval = sample.interval();
  return interval === undefined
    ? figure(sample.mean)
    : `${figure(sample.mean)} ± ${figure(Number((interval.high - sample.mean).toPrecision(2)))}`;
}

/**
 * A header, then the first points, each with the mean and 95% interval of those metrics that have values.
 * A mean yield hides starvation, so that gets a column wherever there is any.
 */
export function summaryRows({ varied, points }: Summary, metrics: readonly string[], maxPoints: number): string[][] {
  const wanted = new Set([...metrics, ...(points.some(starvedAt) ? ["starved_nodes"] : [])]);
  const shown = [...wanted].filter((metric) => points.some((point) => point.samples.get(metric)?.count));
  const rows = points
    .slice(0, maxPoints)
    .map(({ settings, runs, samples }) => [
      ...varied.map((input) => settings[input]),
      String(runs),
      ...shown.map((metric) => meanWithReach(samples.get(metric))),
    ]);
  return [[...varied, "runs", ...shown], ...rows];
}

/** Of all points, since a table may stop short of those that starve. Undefined if none does. */
export function starvationNote({ points, varied }: Summary): string | undefined {
  const starving = points.filter(starvedAt);
  if (starving.length === 0) return undefined;
  const worst = starving.reduce((most, point) => (starvedAt(point) > starvedAt(most) ? point : most));
  const count = `${figure(starvedAt(worst))} in a run on average`;
  const where =
    points.length === 1
      ? `: ${count}`
      : ` at ${withCommas(starving.length)} of ${withCommas(points.length)} points; most at ${describePoint(worst, varied)}, with ${count}`;
  return `Sources starve${where}. They deliver under half of their packets; starved_cause in runs.csv says why.`;
}

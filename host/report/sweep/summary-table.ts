import { figure } from "../format.js";
import type { Sample } from "../statistics.js";
import type { Summary } from "./summary.js";

function meanWithReach(sample: Sample | undefined): string {
  if (!sample?.count) return "";
  const interval = sample.interval();
  return interval === undefined
    ? figure(sample.mean)
    : `${figure(sample.mean)} ± ${figure(Number((interval.high - sample.mean).toPrecision(2)))}`;
}

/** A header, then the first points, each with the mean and 95% interval of those metrics that have values. */
export function summaryRows({ varied, points }: Summary, metrics: readonly string[], maxPoints: number): string[][] {
  const shown = metrics.filter((metric) => points.some((point) => point.samples.get(metric)?.count));
  const rows = points
    .slice(0, maxPoints)
    .map(({ settings, runs, samples }) => [
      ...varied.map((input) => settings[input]),
      String(runs),
      ...shown.map((metric) => meanWithReach(samples.get(metric))),
    ]);
  return [[...varied, "runs", ...shown], ...rows];
}

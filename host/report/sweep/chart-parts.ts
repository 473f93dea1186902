// What a sweep's charts share.

import { SERIES_COLOURS } from "../colours.js";
import type { Point, Summary } from "./summary.js";

/** The metrics that get charts, with their axis labels. */
export const CHARTED = {
  yield: "yield (delivered / generated)",
  throughput_pps: "throughput (packets/s)",
  delay_slots: "mean delay (slots)",
  latency_p50_s: "median latency (s)",
  link_loss: "losses on the air (packets)",
  overflow: "buffer overflows (packets)",
  buffer_mean: "buffer use (packets)",
  energy_mj: "total energy (mJ)",
  energy_per_packet_mj: "energy per delivered packet (mJ)",
  battery_power_mw: "mean power on batteries (mW)",
  lifetime_days: "lifetime (days)",
  sync_error_us: "mean sync error (µs)",
};
// Values that span more than this need a logarithmic axis.
export const WIDEST_LINEAR_RATIO = 100;
export const SYMBOLS = ["circle", "square", "triangle", "diamond", "wye", "cross", "star", "hexagon"];
// Plot's own markers get ids from a counter, which would make a figure depend on those drawn before it.
export const INTERVAL_END = {
  draw(path: Pick<CanvasPath, "moveTo" | "lineTo">): void {
    path.moveTo(-3, 0);
    path.lineTo(3, 0);
  },
};

export function decadesAround(rising: readonly number[]): number[] {
  const first = Math.floor(Math.log10(rising[0]));
  return Array.from(
    { length: Math.ceil(Math.log10(rising[rising.length - 1])) - first + 1 },
    (_, step) => 10 ** (first + step),
  );
}

export function groupPoints(points: readonly Point[], inputs: readonly string[]): Point[][] {
  const groups = new Map<string, Point[]>();
  for (const point of points) {
    const key = JSON.stringify(inputs.map((input) => point.settings[input]));
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(point);
  }
  return [...groups.values()];
}

export function isNumeric(summary: Summary, input: string): boolean {
  return input !== "sink" && summary.valuesOf(input).every((value) => value === "" || Number.isFinite(Number(value)));
}

/** As many of the other settings as there are colours for become series, names before numbers. The rest make panels. */
export function splitOthers(summary: Summary, setting: string): { seriesBy: string[]; panelsBy: string[] } {
  const others = summary.varied
    .filter((input) => input !== setting)
    .sort((a, b) => Number(isNumeric(summary, a)) - Number(isNumeric(summary, b)));
  const seriesBy: string[] = [];
  for (const input of others)
    if (groupPoints(summary.points, [...seriesBy, input]).length <= SERIES_COLOURS.length) seriesBy.push(input);
  return { seriesBy, panelsBy: others.filter((input) => !seriesBy.includes(input)) };
}

export function methodOf(points: readonly Point[]): string {
  const runs = points.reduce((fewest, point) => Math.min(fewest, point.runs), Infinity);
  return runs > 1 ? `Mean and 95% interval over ${runs} seeds` : "One seed, so no intervals";
}

import { withCommas } from "../kernel/errors.js";
import { FATES } from "../scenario/metrics/ledger.js";
import type { Row } from "../scenario/row.js";

export function figure(value: number): string {
  return Math.abs(value) >= 1000 ? withCommas(value) : String(Number(value.toPrecision(3)));
}

/** Lines up rows of cells in columns. */
export function alignedLines(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** A result row for reading. */
export function runSummary(row: Row): string {
  const lines: [string, string][] = [];
  const add = (label: string, value: number | null, describe: (shown: string) => string): void => {
    if (value !== null) lines.push([label, describe(figure(value))]);
  };
  const lost = FATES.filter((fate) => fate !== "delivered" && row[fate] > 0).map(
    (fate) => `${withCommas(row[fate])} ${fate}`,
  );
  add("Delivered", row.generated, (shown) => `${withCommas(row.delivered)} of ${shown} packets`);
  if (lost.length > 0) lines.push(["Not delivered", lost.join(", ")]);
  add("Yield", row.yield, (shown) => `${shown} (worst node ${figure(row.worst_node_yield ?? 0)})`);
  add("Throughput", row.throughput_pps, (shown) => `${shown} packets/s`);
  add("Latency", row.latency_p50_s, (shown) => `median ${shown} s, 95% within ${figure(row.latency_p95_s ?? 0)} s`);
  add("Mean delay", row.delay_slots, (shown) => `${shown} slots`);
  add("Peak load", row.peak_load, (shown) => `${shown} tasks at one node in one slot`);
  add("Buffers", row.buffer_mean, (shown) => `${shown} packets on average`);
  add("Frames", row.frames_sent, (shown) => `${shown} sent, ${withCommas(row.frames_received)} received`);
  add("Radio on", row.duty_cycle * 100, (shown) => `${shown}% of the time`);
  add("Energy", row.energy_mj, (shown) => `${shown} mJ`);
  add(
    "Lifetime",
    row.lifetime_days,
    (shown) => `${shown} days, until the battery of node ${JSON.stringify(row.lifetime_node).slice(1, -1)} is empty`,
  );
  add("Sync error", row.sync_error_us, (shown) => `${shown} µs`);
  lines.push(["Trace hash", row.trace_hash]);
  const scheduled = row.scheduler === null ? "" : ` with ${row.scheduler}`;
  return `${row.app}${scheduled} on ${withCommas(row.nodes)} nodes, seed ${row.seed}\n\n${alignedLines(lines)}`;
}

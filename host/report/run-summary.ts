import { withCommas } from "../kernel/errors.js";
import { FATES, type FateName } from "../scenario/metrics/ledger.js";
import type { Row } from "../scenario/row.js";
import { alignedLines, figure } from "./format.js";

export function runTitle(row: Row): string {
  return `${row.app}${row.scheduler === null ? "" : ` with ${row.scheduler}`} on ${withCommas(row.nodes)} nodes, seed ${row.seed}`;
}

const CAUSES: Partial<Record<FateName, string>> = {
  late: "their packets came after the deadline",
  overflow: "their packets met full buffers",
  link_loss: "their packets ran out of retries",
  crash_loss: "a node was down",
  stranded: "their packets were still waiting at the end",
  unroutable: "their packets had no route",
};

/** A result row for reading, as [label, text] pairs. */
export function runFacts(row: Row, starvedNames: string | undefined): [string, string][] {
  const lines: [string, string][] = [];
  const add = (label: string, value: number | null, describe: (shown: string) => string): void => {
    // A row that an earlier release stored lacks the newer columns.
    if (typeof value === "number") lines.push([label, describe(figure(value))]);
  };
  const lost = FATES.filter((fate) => fate !== "delivered" && row[fate] > 0).map(
    (fate) => `${withCommas(row[fate])} ${fate}`,
  );
  const joined =
    row.joined === null ? "no mote is connected" : `${figure(100 * row.joined)}% of the connected motes joined`;
  add("Set-up", row.setup_s, (shown) => `${shown} s and ${figure(row.setup_energy_mj ?? 0)} mJ; ${joined}`);
  add(
    "Delivered",
    row.app === "sync" ? null : row.generated,
    (shown) => `${withCommas(row.delivered)} of ${shown} packets`,
  );
  if (lost.length > 0) lines.push(["Not delivered", lost.join(", ")]);
  const worst = `${figure(row.worst_node_yield ?? 0)}${row.worst_node ? `, at node ${row.worst_node}` : ""}`;
  add("Yield", row.yield, (shown) => (row.worst_node_yield === 1 ? shown : `${shown}; the lowest is ${worst}`));
  if (row.starved_cause) {
    const subject = row.starved_nodes === 1 ? "1 source" : `${withCommas(row.starved_nodes)} sources`;
    lines.push(["Starved", `${subject} delivered under half: ${starvedNames}`]);
    lines.push(["Commonest cause", `${row.starved_cause}: ${CAUSES[row.starved_cause]}`]);
  }
  add("Ceiling", row.ceiling, (shown) => `${shown}, the most that any scheduler could yield under the slot MAC`);
  add("Throughput", row.app === "sync" ? null : row.throughput_pps, (shown) => `${shown} packets/s`);
  add("Latency", row.latency_p50_s, (shown) => `median ${shown} s, 95% within ${figure(row.latency_p95_s ?? 0)} s`);
  add("Mean delay", row.delay_slots, (shown) => `${shown} slots`);
  add(
    "Peak load",
    row.peak_load,
    (shown) => `${shown} tasks at one node in one slot${row.proved_optimal === 1 ? ", proved optimal" : ""}`,
  );
  add("Buffers", row.buffer_mean, (shown) => `${shown} packets on average`);
  add("Frames", row.frames_sent, (shown) => `${shown} sent, ${withCommas(row.frames_received)} received`);
  add("Wakes", row.wake_interval_s, (shown) => `every ${shown} s`);
  add("Radio on", row.duty_cycle * 100, (shown) => `${shown}% of the time`);
  add(
    "On batteries",
    row.battery_power_mw,
    (shown) => `${shown} mW a mote, with the radio on ${figure(100 * (row.battery_duty_cycle ?? 0))}% of the time`,
  );
  add(
    "Energy",
    row.energy_mj,
    (shown) =>
      `${shown} mJ${row.energy_per_packet_mj ? `, ${figure(row.energy_per_packet_mj)} per delivered packet` : ""}`,
  );
  add(
    "Lifetime",
    row.lifetime_days,
    (shown) => `${shown} days, until the battery of node ${row.lifetime_node} is empty`,
  );
  add("Sync error", row.sync_error_us, (shown) => `${shown} µs`);
  add("Worst pair", row.sync_worst_pair_us, (shown) => `${shown} µs apart`);
  add("Converged", row.sync_converge_s, (shown) => `after ${shown} s`);
  for (const [column, value] of Object.entries(row))
    if (/^own[._]/.test(column)) add(column, value, () => String(value));
  lines.push(["Trace hash", row.trace_hash]);
  return lines;
}

export function runSummary(row: Row, starvedNames: string): string {
  return `${runTitle(row)}\n\n${alignedLines(runFacts(row, starvedNames))}`;
}

import { FATES, type FateName } from "./metrics/ledger.js";
import type { World } from "./world.js";

/** One run's result; docs/results.md defines each column. Null means that it does not apply. */
export interface Row extends Record<FateName, number> {
  app: string;
  scheduler: string | null;
  nodes: number;
  packets: number | null;
  deadline: number | null;
  buffer: number | null;
  seed: number;
  version: string;
  firmware_hash: string;
  generated: number;
  yield: number | null;
  throughput_pps: number;
  delay_slots: number | null;
  peak_load: number | null;
  buffer_mean: number | null;
  latency_p50_s: number | null;
  latency_p95_s: number | null;
  worst_node_yield: number | null;
  cut_off_nodes: number;
  frames_sent: number;
  frames_received: number;
  duty_cycle: number;
  sync_error_us: number | null;
  trace_hash: string;
}

function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function rowOf({ scenario, network, workload, metrics, version, firmwareHash }: World): Row {
  const { ledger, latencies, radioTime, air } = metrics;
  const { slots } = workload;
  const ifSlotted = <Value>(value: Value): Value | null => (slots === undefined ? null : value);
  const fatesByNode = network.labels.map((_, node) => ledger.fatesOf(node));
  const fates = Object.fromEntries(FATES.map((fate) => [fate, sum(fatesByNode.map((own) => own[fate]))])) as Record<
    FateName,
    number
  >;
  const generated = sum(Object.values(fates));
  const nodeYields = fatesByNode.map((own) => own.delivered / sum(Object.values(own))).filter(Number.isFinite);

  return {
    app: scenario.app,
    scheduler: ifSlotted(scenario.scheduler),
    nodes: network.nodeCount,
    packets: ifSlotted(scenario.packets),
    deadline: ifSlotted(scenario.deadline),
    buffer: ifSlotted(scenario.buffer),
    seed: scenario.seed,
    version,
    firmware_hash: firmwareHash,
    generated,
    ...fates,
    yield: generated === 0 ? null : fates.delivered / generated,
    throughput_pps: fates.delivered / workload.workingS,
    delay_slots: fates.delivered === 0 ? null : ifSlotted(metrics.arrivalSlotSum / fates.delivered),
    peak_load: slots?.peakLoad ?? null,
    buffer_mean: ifSlotted(ledger.meanBuffered() / (network.nodeCount - 1)),
    latency_p50_s: latencies.percentileS(50),
    latency_p95_s: latencies.percentileS(95),
    worst_node_yield: nodeYields.length === 0 ? null : nodeYields.reduce((a, b) => Math.min(a, b)),
    cut_off_nodes: workload.cutOff?.nodes.length ?? 0,
    frames_sent: sum(air.sentBy),
    frames_received: air.framesReceived,
    duty_cycle: sum(network.labels.map((_, node) => radioTime.dutyCycle(node))) / network.nodeCount,
    sync_error_us: metrics.syncError?.meanUs() ?? null,
    trace_hash: air.traceHash(),
  };
}

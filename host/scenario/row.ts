import { NS_PER_SECOND } from "../kernel/kernel.js";
import { FATES, type FateName } from "./metrics/ledger.js";
import type { WatchedColumns } from "./metrics/watchers.js";
import { type NodeRow, nodeRowsOf } from "./node-rows.js";
import type { OwnColumns } from "./own-firmware.js";
import { connectedSourcesOf, cutOffNodesOf, starvationOf } from "./sources.js";
import { isSteady, isUsedBy } from "./traits.js";
import type { World } from "./world.js";

/** One run's result; docs/results.md defines each column. Null means that it does not apply. */
export interface Row extends Record<FateName, number>, WatchedColumns, OwnColumns {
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
  ceiling: number | null;
  delay_slots: number | null;
  peak_load: number | null;
  proved_optimal: number | null;
  buffer_mean: number | null;
  latency_mean_s: number | null;
  latency_p50_s: number | null;
  latency_p95_s: number | null;
  worst_node_yield: number | null;
  worst_node: string | null;
  starved_nodes: number;
  starved_cause: FateName | null;
  cut_off_nodes: number;
  wake_interval_s: number | null;
  drain_s: number | null;
  joined: number | null;
  setup_s: number | null;
  setup_energy_mj: number | null;
  frames_sent: number;
  frames_received: number;
  duty_cycle: number;
  battery_duty_cycle: number | null;
  battery_power_mw: number | null;
  energy_mj: number;
  energy_per_packet_mj: number | null;
  lifetime_days: number | null;
  lifetime_node: string | null;
  sync_error_us: number | null;
  sync_worst_pair_us: number | null;
  sync_converge_s: number | null;
}

export function rowOf(world: World): Row {
  const { scenario, network, workload, metrics, kernel } = world;
  const { ledger, latencies } = metrics;
  const { slotS, plan, span, hasJoined } = workload;
  const ifUsed = <Value>(key: string, value: Value): Value | null => (isUsedBy(key, scenario) ? value : null);
  const nodes = nodeRowsOf(world);
  const total = (
    column: FateName | "generated" | "frames_sent" | "frames_received" | "duty_cycle" | "power_mw" | "energy_mj",
    among = nodes,
  ): number => among.reduce((sum, node) => sum + node[column], 0);
  const takingPart = nodes.filter((node) => node.role !== "background");
  const onBatteries = takingPart.filter((node) => Number.isFinite(network.roles[node.address].batteryMah));
  const meanOnBatteries = (column: "duty_cycle" | "power_mw"): number | null =>
    onBatteries.length === 0 ? null : total(column, onBatteries) / onBatteries.length;
  const leastBy = (column: "yield" | "lifetime_days"): NodeRow | undefined =>
    takingPart.reduce<NodeRow | undefined>(
      (least, node) => ((node[column] ?? Infinity) < (least?.[column] ?? Infinity) ? node : least),
      undefined,
    );
  const [generated, delivered, firstEmpty] = [total("generated"), total("delivered"), leastBy("lifetime_days")];
  // A script may ask before the run's end, or after it.
  const workedS = kernel.nowNs === span.endNs ? span.workingS : (kernel.nowNs - span.startNs) / NS_PER_SECOND;
  const [connected, starvation, worst] = [connectedSourcesOf(world), starvationOf(world), leastBy("yield")];
  const ifAir = (value: number): number | null => (hasJoined === undefined ? null : value);

  return {
    app: scenario.app,
    scheduler: ifUsed("scheduler", scenario.scheduler),
    nodes: network.nodeCount,
    packets: ifUsed("packets", scenario.packets),
    deadline: isSteady(scenario) ? null : ifUsed("deadline", scenario.deadline),
    buffer: ifUsed("buffer", scenario.buffer),
    seed: scenario.seed,
    version: world.version,
    firmware_hash: [...new Set(nodes.map((node) => node.firmware_hash))].join("+"),
    generated,
    ...(Object.fromEntries(FATES.map((fate) => [fate, total(fate)])) as Record<FateName, number>),
    yield: generated === 0 ? null : delivered / generated,
    throughput_pps:
      delivered === 0 ? 0 : delivered / Math.min(workedS, isSteady(scenario) ? scenario.duration : workedS),
    ceiling: world.links.hasImproved ? null : (workload.ceiling ?? null),
    delay_slots: delivered === 0 || slotS === undefined ? null : metrics.arrivalSlotSum / delivered,
    peak_load: plan?.peakLoad ?? null,
    proved_optimal: plan?.isProved === undefined ? null : Number(plan.isProved),
    buffer_mean: ifUsed("buffer", ledger.meanBuffered(span.startNs) / Math.max(1, network.sources.length)),
    latency_mean_s: latencies.count === 0 ? null : latencies.sumS / latencies.count,
    latency_p50_s: latencies.percentileS(50),
    latency_p95_s: latencies.percentileS(95),
    worst_node_yield: worst?.yield ?? null,
    worst_node: worst?.node ?? null,
    starved_nodes: starvation.nodes.length,
    starved_cause: starvation.cause,
    cut_off_nodes: cutOffNodesOf(world).length,
    wake_interval_s: ifUsed("wake", scenario.mac === "slot" ? scenario.period * (slotS ?? 0) : (scenario.wake ?? null)),
    drain_s: ifUsed("drain", scenario.drain ?? null),
    joined:
      connected.length === 0 ? null : ifAir(connected.filter((node) => hasJoined?.[node]).length / connected.length),
    setup_s: ifAir(Math.min(span.startNs, kernel.nowNs) / NS_PER_SECOND),
    setup_energy_mj: ifAir(takingPart.reduce((sum, node) => sum + (node.setup_energy_mj ?? 0), 0)),
    frames_sent: total("frames_sent"),
    frames_received: total("frames_received"),
    duty_cycle: total("duty_cycle", takingPart) / takingPart.length,
    battery_duty_cycle: meanOnBatteries("duty_cycle"),
    battery_power_mw: meanOnBatteries("power_mw"),
    energy_mj: total("energy_mj", takingPart),
    energy_per_packet_mj: delivered === 0 ? null : total("energy_mj", takingPart) / delivered,
    lifetime_days: firstEmpty?.lifetime_days ?? null,
    lifetime_node: firstEmpty?.node ?? null,
    sync_error_us: metrics.syncError?.meanUs() ?? null,
    sync_worst_pair_us: metrics.syncError?.worstPairUs ?? null,
    sync_converge_s: metrics.syncError?.convergedS ?? null,
    ...metrics.watchedColumns(),
    ...world.ownMetrics.columns(scenario),
  };
}

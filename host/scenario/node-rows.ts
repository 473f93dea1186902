import { NS_PER_SECOND } from "../kernel/kernel.js";
import { NO_NODE } from "../planning/routes.js";
import type { FateName } from "./metrics/ledger.js";
import type { World } from "./world.js";

const SECONDS_PER_DAY = 86_400;

/** One node's part in a run; docs/results.md defines each column. The fates are those of its own packets. */
export interface NodeRow extends Record<FateName, number> {
  node: string;
  address: number;
  role: "sink" | "source" | "background";
  x_m: number | null;
  y_m: number | null;
  z_m: number | null;
  parent: string | null;
  hops: number | null;
  generated: number;
  yield: number | null;
  frames_sent: number;
  frames_received: number;
  duty_cycle: number;
  power_mw: number;
  off_s: number;
  sleep_s: number;
  idle_s: number;
  listen_s: number;
  send_s: number;
  sleep_mj: number;
  idle_mj: number;
  listen_mj: number;
  send_mj: number;
  processor_mj: number;
  energy_mj: number;
  setup_energy_mj: number | null;
  lifetime_days: number | null;
  sync_error_us: number | null;
  firmware_hash: string;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 16);
}

export function nodeRowOf(
  { kernel, network, motes, workload, metrics, meter, batteries, images }: World,
  node: number,
): NodeRow {
  const { isSink, takesPart } = network.roles[node];
  const position = (network.terrain?.positions ?? network.layout.positions)?.[node];
  const routes = workload.routes !== undefined && workload.routes.root[node] !== NO_NODE ? workload.routes : undefined;
  const fates = metrics.ledger.fatesOf(node);
  const generated = Object.values(fates).reduce((a, b) => a + b);
  const times = meter.timesNs(node);
  const charges = meter.chargesMc(node);
  const { volts } = meter.hardware;
  const hasWorked = kernel.nowNs > workload.span.startNs;
  const workingMc = hasWorked ? meter.workingUsageOf(node).chargeMc : 0;
  const steady = meter.steadyUsageOf(node);
  const perSteadyNs = (amount: number): number => (hasWorked && steady.elapsedNs > 0 ? amount / steady.elapsedNs : 0);
  const lifetimeS = batteries.lifetimeS(node, metrics.longRun.drainOf(node));
  return {
    node: network.labels[node],
    address: node,
    role: isSink ? "sink" : takesPart ? "source" : "background",
    x_m: position?.x ?? null,
    y_m: position?.y ?? null,
    z_m: position?.z ?? null,
    parent: network.labels[routes?.parent[node] ?? NO_NODE] ?? null,
    hops: routes?.hops[node] ?? null,
    generated,
    ...fates,
    yield: generated === 0 ? null : fates.delivered / generated,
    frames_sent: motes.radios.sentCount[node],
    frames_received: motes.radios.receivedCount[node],
    duty_cycle: perSteadyNs(steady.radioOnNs),
    power_mw: perSteadyNs(steady.chargeMc * volts) * NS_PER_SECOND,
    off_s: times.off / NS_PER_SECOND,
    sleep_s: times.sleep / NS_PER_SECOND,
    idle_s: times.idle / NS_PER_SECOND,
    listen_s: times.listen / NS_PER_SECOND,
    send_s: times.send / NS_PER_SECOND,
    sleep_mj: charges.sleep * volts,
    idle_mj: charges.idle * volts,
    listen_mj: charges.listen * volts,
    send_mj: charges.send * volts,
    processor_mj: charges.processor * volts,
    energy_mj: workingMc * volts,
    setup_energy_mj: workload.hasJoined === undefined ? null : (meter.totalMc(node) - workingMc) * volts,
    lifetime_days: lifetimeS === undefined ? null : lifetimeS / SECONDS_PER_DAY,
    sync_error_us: metrics.syncError?.meanUs(node) ?? null,
    firmware_hash: shortHash(images[node].hash),
  };
}

export function nodeRowsOf(world: World): NodeRow[] {
  return world.network.labels.map((_, node) => nodeRowOf(world, node));
}

export interface RoundRow {
  /** From 1. */
  round: number;
  generated: number;
  delivered: number;
  yield: number | null;
}

/** Empty for an app that has no rounds. */
export function roundRowsOf({ workload, metrics }: World): RoundRow[] {
  const { sources, rounds } = workload.offer;
  if (sources === undefined || rounds === undefined) return [];
  const generated = (sources.withPath.length + sources.withoutPath.length) * rounds.packetsEach;
  return Array.from({ length: rounds.count }, (_, round) => {
    const delivered = metrics.deliveredByRound[round] ?? 0;
    return { round: round + 1, generated, delivered, yield: generated === 0 ? null : delivered / generated };
  });
}

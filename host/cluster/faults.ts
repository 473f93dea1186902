// What can go wrong in a cluster, and how each fault begins and heals.

import type { Cluster } from "./cluster.js";
import type { Cut } from "./network.js";

/** What a protocol bears if its safety assumes no bound on any delay. */
export const FAULT_KINDS = [
  "loss",
  "duplication",
  "reordering",
  "partitions",
  "crashes",
  "pauses",
  "slow-disks",
] as const;
/** No lease survives a clock that jumps, so a lab has to ask for that by name. */
export type FaultKind = (typeof FAULT_KINDS)[number] | "clock-jumps";

export const EVERY_FAULT: readonly FaultKind[] = [...FAULT_KINDS, "clock-jumps"];

export const KIND_OF_FAULT = {
  crash: "crashes",
  partition: "partitions",
  hold: "reordering",
  echo: "duplication",
  pause: "pauses",
  "slow-disk": "slow-disks",
  "clock-jump": "clock-jumps",
} as const satisfies Record<string, FaultKind>;
export type FaultType = keyof typeof KIND_OF_FAULT;

/** These fall on the messages between some processes and the rest. */
export const CUTS: readonly FaultType[] = ["partition", "hold", "echo"];
/** These have a size, `by_s`. */
export const SIZED: readonly FaultType[] = ["slow-disk", "clock-jump"];

export interface Fault {
  readonly type: FaultType;
  readonly node: number | readonly number[];
  readonly one_way?: boolean;
  /** What each sync takes longer, or how far the clock jumps ahead. */
  readonly by_s?: number;
}

export interface FaultEvent extends Fault {
  readonly at: number;
  /** For ever, if it is left out. */
  readonly duration?: number;
}

/** Returns what heals it. */
export function beginFault(cluster: Cluster, { type, node, one_way = false, by_s = 0 }: Fault): () => void {
  const { counts, network } = cluster;
  const machines = [node].flat().map((id) => cluster.machineOf(id));
  const forEach = (heals: (() => void)[]) => (): void => {
    for (const heal of heals) heal();
  };
  if (CUTS.includes(type)) {
    const side = new Set(machines.map(({ id }) => id));
    const cut: Cut = { side, isOneWay: one_way, passes: type === "echo", kept: type === "partition" ? undefined : [] };
    counts[type === "partition" ? "partitions" : "holds"]++;
    return network.cut(cut);
  }
  if (type === "crash") {
    const up = machines.filter(({ isUp }) => isUp);
    for (const { id } of up) cluster.crash(id);
    return forEach(up.map(({ id }) => cluster.restart.bind(cluster, id)));
  }
  if (type === "pause") return forEach(machines.map(({ id }) => cluster.pause(id)));
  if (type === "clock-jump") {
    counts.clockJumps += machines.length;
    for (const machine of machines) machine.jumpClock(by_s);
    return (): void => {};
  }
  const trouble = { extraS: by_s };
  counts.slowDisks += machines.length;
  for (const { diskTroubles } of machines) diskTroubles.add(trouble);
  return (): void => {
    for (const { diskTroubles } of machines) diskTroubles.delete(trouble);
  };
}

export function injectNow(cluster: Cluster, { duration, ...fault }: Omit<FaultEvent, "at">): void {
  const heal = beginFault(cluster, fault);
  if (duration !== undefined) cluster.after(duration, heal);
}

export function scheduleFaults(cluster: Cluster, events: readonly FaultEvent[]): void {
  for (const event of events) {
    cluster.after(event.at, () => injectNow(cluster, event));
    cluster.calmFromS = Math.max(cluster.calmFromS, event.at + (event.duration ?? 0));
  }
}

// Faults that a user names, and those that a seed picks.

import { Random } from "../kernel/random.js";
import type { Cluster } from "./cluster.js";
import type { Trial } from "./lab.js";
import { pick } from "./port.js";

export const FAULT_KINDS = ["loss", "duplication", "reordering", "partitions", "crashes"] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

export interface FaultEvent {
  readonly type: "crash" | "partition";
  readonly at: number;
  /** Those that crash, or that are cut off from the rest. */
  readonly node: number | readonly number[];
  /** For ever, if it is left out. */
  readonly duration?: number;
  readonly one_way?: boolean;
}

const HIGHEST_CHANCE = { loss: 0.3, duplication: 0.2, reordering: 0.3 };
const MOST_EPISODES = 10;

export function injectNow(cluster: Cluster, { type, node, duration, one_way = false }: Omit<FaultEvent, "at">): void {
  const ids = [node].flat();
  const partition = { side: new Set(ids), isOneWay: one_way };
  const crashed = type === "crash" ? ids.filter((id) => cluster.isUp(id)) : [];
  for (const id of crashed) cluster.crash(id);
  if (type === "partition") {
    cluster.network.partitions.add(partition);
    cluster.counts.partitions++;
  }
  if (duration === undefined) return;
  cluster.after(duration, () => {
    cluster.network.partitions.delete(partition);
    for (const id of crashed) cluster.restart(id);
  });
}

export function scheduleFaults(cluster: Cluster, events: readonly FaultEvent[]): void {
  for (const event of events) {
    cluster.after(event.at, () => injectNow(cluster, event));
    cluster.calmFromS = Math.max(cluster.calmFromS, event.at + (event.duration ?? 0));
  }
}

/** A mix of the tolerated kinds, all healed by the end of the trial's busy time. */
export class RandomFaults {
  private readonly stream: Random;
  private readonly endS: number;

  constructor(
    private readonly cluster: Cluster,
    private readonly trial: Trial,
    tolerated: readonly FaultKind[],
  ) {
    this.stream = new Random(cluster.seed, "fault mix");
    this.endS = trial.busyS;
    cluster.calmFromS = Math.max(cluster.calmFromS, this.endS);
    const some = tolerated.filter(() => this.random() < 0.65);
    const kinds = some.length > 0 ? some : tolerated;

    const { network } = cluster;
    const calm = network.noise;
    for (const kind of kinds)
      if (kind !== "crashes" && kind !== "partitions")
        network.noise = { ...network.noise, [kind]: Math.max(calm[kind], HIGHEST_CHANCE[kind] * this.random() ** 2) };
    cluster.after(this.endS, () => {
      network.noise = calm;
    });

    const episodes = kinds.filter((kind) => kind === "crashes" || kind === "partitions");
    for (let left = episodes.length * (1 + this.stream.below(MOST_EPISODES)); left > 0; left--) {
      const strike = pick(this, episodes) === "crashes" ? this.crashSome : this.cutSome;
      cluster.after(this.random() * this.endS, () => strike.call(this));
    }
  }

  random(): number {
    return this.stream.unit();
  }

  /** Half are long. The others are anything from a blink up. */
  private durationS(): number {
    const [shortestS, longestS] = [this.cluster.delayS, this.endS / 4];
    const drawnS = this.random() < 0.5 ? longestS * this.random() : shortestS * (longestS / shortestS) ** this.random();
    return Math.min(drawnS, this.endS - this.cluster.nowS);
  }

  private victimAmong(ids: readonly number[]): number {
    const leader = this.trial.leader?.();
    return leader !== undefined && ids.includes(leader) && this.random() < 0.5 ? leader : pick(this, ids);
  }

  private crashSome(): void {
    const { cluster, trial } = this;
    const crashable = trial.crashable ?? cluster.ids;
    const victim = this.victimAmong(crashable);
    const share = pick(this, [0, 0, 0, 0.3, 1]);
    const strike = (): void => {
      const group = crashable.filter((id) => id === victim || this.random() < share);
      const node = trial.mayCrash === undefined ? group : trial.mayCrash(group);
      if (cluster.nowS < this.endS) injectNow(cluster, { type: "crash", node, duration: this.durationS() });
    };
    if (this.random() < 0.5) {
      strike();
      return;
    }
    // The time between a write and its sync is short, and it is where protocols go wrong.
    const disk = cluster.diskOf(victim);
    disk.onWrite = (): void => {
      disk.onWrite = undefined;
      cluster.after(this.random() * (cluster.syncS + 2 * cluster.delayS), strike);
    };
  }

  private cutSome(): void {
    const { ids } = this.cluster;
    const victim = this.victimAmong(ids);
    const share = pick(this, [0, 0.2, 0.5, 0.9]);
    const node = ids.filter((id) => id === victim || this.random() < share);
    injectNow(this.cluster, { type: "partition", node, duration: this.durationS(), one_way: this.random() < 0.3 });
  }
}

// Slots follow a crystal or a consensus, not true time: at 40 ppm the two part by more than a slot in a day.
// So deadlines, and the end of a run, are judged by the time that the network keeps.

import { NS_PER_SECOND } from "../../kernel/kernel.js";
import type { Motes } from "../../mote/motes.js";

export interface NetworkTime {
  /** The present, by the clock that the node's slots should follow. */
  ticksAt(node: number): number;
  /** Keeps `onEstimate` told of when all those nodes' clocks will read `ticks`, and calls `action` then. */
  await(ticks: number, nodes: readonly number[], onEstimate: (timeNs: number) => void, action?: () => void): void;
}

/** Where each node should follow one crystal. */
export class CrystalTime implements NetworkTime {
  constructor(
    private readonly motes: Motes,
    private readonly timekeeperOf: (node: number) => number,
  ) {}

  ticksAt(node: number): number {
    const [{ crystals, world }, keeper] = [this.motes, this.timekeeperOf(node)];
    return crystals.ticksAt(keeper, world.kernel.nowNs) - crystals.ticksAt(keeper, 0);
  }

  await(ticks: number, nodes: readonly number[], onEstimate: (timeNs: number) => void, action?: () => void): void {
    const { crystals } = this.motes;
    const timeNs = [...new Set(nodes.map(this.timekeeperOf))].reduce(
      (last, keeper) => Math.max(last, crystals.timeOfNs(keeper, crystals.ticksAt(keeper, 0) + ticks)),
      0,
    );
    onEstimate(timeNs);
    if (action !== undefined) this.motes.world.kernel.at(timeNs, action);
  }
}

// No crystal is further off than this, so firmware whose clock is cannot stretch a run or its deadlines.
const MOST_DRIFT = 0.002;
const SETTLED_NS = 1e6;

/** Where the motes agree on a time among themselves, it has to be read from them. */
export class AgreedTime implements NetworkTime {
  /** By island, how far its time was ahead of true time when it was last read. */
  private readonly leadTicks = new Map<number, number>();

  constructor(
    private readonly motes: Motes,
    private readonly island: Int32Array,
    private readonly tickHz: number,
  ) {}

  ticksAt(node: number): number {
    const trueTicks = (this.motes.world.kernel.nowNs * this.tickHz) / NS_PER_SECOND;
    let ticks = this.read(node);
    for (let other = 0; ticks < 0 && other < this.island.length; other++)
      if (this.island[other] === this.island[node]) ticks = this.read(other);
    const mostTicks = MOST_DRIFT * trueTicks + this.tickHz;
    if (ticks >= 0) this.leadTicks.set(this.island[node], Math.max(-mostTicks, Math.min(mostTicks, ticks - trueTicks)));
    return Math.round(trueTicks + (this.leadTicks.get(this.island[node]) ?? 0));
  }

  await(ticks: number, nodes: readonly number[], onEstimate: (timeNs: number) => void, action?: () => void): void {
    const { kernel } = this.motes.world;
    const oneEach = [...new Map(nodes.toReversed().map((node) => [this.island[node], node])).values()];
    const look = (): void => {
      const leftTicks = oneEach.reduce((most, node) => Math.max(most, ticks - this.ticksAt(node)), 0);
      const leftNs = Math.ceil((leftTicks * NS_PER_SECOND) / this.tickHz);
      onEstimate(kernel.nowNs + leftNs);
      if (leftNs > SETTLED_NS) kernel.at(kernel.nowNs + Math.floor(leftNs * (1 - 2 * MOST_DRIFT)), look);
      else if (action !== undefined) kernel.at(kernel.nowNs + leftNs, action);
    };
    look();
  }

  private read(node: number): number {
    return this.motes.all[node].isPowered ? Number(this.motes.read(node, "networkTicks") ?? -1) : -1;
  }
}

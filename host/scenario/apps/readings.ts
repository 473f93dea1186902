import { Gap, gapBefore } from "../../../firmware/abi/readings.js";
import { Setting } from "../../../firmware/abi/settings.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { RandomField } from "../../kernel/random.js";
import type { MoteConfig } from "../mote-config.js";
import type { Scenario } from "../scenario.js";

export function checkReadingCount({ duration, interval }: Scenario, nodeCount: number): void {
  const count = ((nodeCount - 1) * duration) / interval;
  if (count <= LIMITS.readings) return;
  throw new InputError(
    `nodes × duration / interval is ${withCommas(count)} readings, and the limit is ${withCommas(LIMITS.readings)}`,
  );
}

/** The readings of steady traffic. They depend on the seed alone, so every MAC gets the same. */
export class Readings {
  private readonly intervalTicks: number;
  private readonly isPoisson: boolean;
  private readonly seeds: Int32Array;
  private readonly counts: Int32Array;
  /** By node: how many gaps have been added up so far, and their sum. */
  private readonly gapCounts: Int32Array;
  private readonly gapSums: Float64Array;

  constructor({ seed, traffic, interval, duration, clock }: Scenario, nodeCount: number) {
    const field = new RandomField(seed, "readings");
    this.intervalTicks = Math.round(interval * clock.tick_hz);
    this.isPoisson = traffic === "poisson";
    this.seeds = Int32Array.from({ length: nodeCount }, (_, node) => field.int32(node, 0));
    this.gapCounts = new Int32Array(nodeCount);
    this.gapSums = new Float64Array(nodeCount);
    this.counts = this.seeds.map((_, node) => {
      let count = 0;
      while (this.ticksOf(node, count) < duration * clock.tick_hz) count++;
      return count;
    });
  }

  countOf(node: number): number {
    return this.counts[node];
  }

  /** Since the start, by the node's clock. Cheap while the readings are asked for in order. */
  ticksOf(node: number, reading: number): number {
    const { gapCounts, gapSums } = this;
    if (gapCounts[node] > reading + 1) [gapCounts[node], gapSums[node]] = [0, 0];
    while (gapCounts[node] <= reading) gapSums[node] += gapBefore(this.seeds[node], gapCounts[node]++, this.isPoisson);
    return (gapSums[node] / Gap.WholeInterval) * this.intervalTicks;
  }

  configure(node: number, config: MoteConfig): void {
    config.set(Setting.ReadingCount, this.counts[node]);
    config.set(Setting.ReadingSeed, this.seeds[node]);
    config.set(Setting.IsPoisson, Number(this.isPoisson));
    config.set(Setting.IntervalTicksLow, this.intervalTicks);
    config.set(Setting.IntervalTicksHigh, Math.floor(this.intervalTicks / 2 ** 32));
  }
}

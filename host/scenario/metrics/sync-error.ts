import { NS_PER_SECOND } from "../../kernel/kernel.js";
import type { Motes } from "../../mote/motes.js";

// A prime, so that the samples do not fall in step with the sync interval.
const SAMPLES_PER_RUN = 61;

/** Samples how far each mote's network time is from that of the lowest synchronised mote of its island. */
export class SyncError {
  /** [seconds, mean µs, worst µs]. */
  readonly history: [number, number, number][] = [];
  private readonly sumTicks: Float64Array;
  private readonly samples: Int32Array;

  constructor(
    private readonly motes: Motes,
    private readonly island: Int32Array,
    private readonly tickHz: number,
    endNs: number,
  ) {
    this.sumTicks = new Float64Array(island.length);
    this.samples = new Int32Array(island.length);
    for (let sample = 0.5; sample < SAMPLES_PER_RUN; sample++) {
      motes.world.kernel.at(Math.round((sample / SAMPLES_PER_RUN) * endNs), () => this.sample());
    }
  }

  /** The mean absolute error of one node, or of all. Null where there was nothing to compare. */
  meanUs(node?: number): number | null {
    const total = (values: Float64Array | Int32Array): number =>
      node === undefined ? (values as Float64Array).reduce((a, b) => a + b, 0) : values[node];
    return total(this.samples) === 0 ? null : (total(this.sumTicks) / total(this.samples)) * (1e6 / this.tickHz);
  }

  private sample(): void {
    const referenceTicks = new Map<number, number>();
    let [sumTicks, worstTicks, count] = [0, 0, 0];
    for (const { address, isPowered } of this.motes.all) {
      const ticks = isPowered ? Number(this.motes.read(address, "networkTicks") ?? -1) : -1;
      if (ticks < 0) continue;
      const reference = referenceTicks.get(this.island[address]);
      if (reference === undefined) {
        referenceTicks.set(this.island[address], ticks);
      } else {
        const errorTicks = Math.abs(ticks - reference);
        this.sumTicks[address] += errorTicks;
        this.samples[address]++;
        [sumTicks, worstTicks, count] = [sumTicks + errorTicks, Math.max(worstTicks, errorTicks), count + 1];
      }
    }
    const usPerTick = 1e6 / this.tickHz;
    if (count > 0)
      this.history.push([
        this.motes.world.kernel.nowNs / NS_PER_SECOND,
        (sumTicks / count) * usPerTick,
        worstTicks * usPerTick,
      ]);
  }
}

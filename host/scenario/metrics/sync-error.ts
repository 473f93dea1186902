import { NS_PER_SECOND } from "../../kernel/kernel.js";
import type { Motes } from "../../mote/motes.js";
import type { Span } from "../apps/span.js";

// Primes, so that the samples do not fall in step with the sync interval.
const SAMPLES_PER_RUN = 61;
const SAMPLES_TO_SEE_CONVERGENCE = 601;

export interface ClockWatch {
  /** By node, the island whose members try to share a clock. */
  readonly island: Int32Array;
  readonly followsUtc: boolean;
  /** Where clocks start apart: how close counts as converged. Only the run's second half is then averaged. */
  readonly convergedUs?: number;
}

interface IslandSample {
  readonly reference: number;
  earliest: number;
  latest: number;
}

/** Samples how far each mote's network time is from UTC, or else from the lowest synchronised mote of its island. */
export class SyncError {
  /** [seconds, mean µs, worst µs]. */
  readonly history: [number, number, number][] = [];
  /** The largest difference between two clocks of one island, in the samples that count. */
  worstPairUs: number | null = null;
  /** Since when every running mote has been synchronised and close; null if they are not now. */
  convergedS: number | null = null;
  /** Those that were running without the time at a sample that counts. */
  readonly unsynchronised = new Set<number>();
  private readonly sumUs: Float64Array;
  private readonly samples: Int32Array;

  constructor(
    private readonly motes: Motes,
    private readonly watch: ClockWatch,
    private readonly tickHz: number,
    span: Span,
  ) {
    this.sumUs = new Float64Array(watch.island.length);
    this.samples = new Int32Array(watch.island.length);
    const count = watch.convergedUs === undefined ? SAMPLES_PER_RUN : SAMPLES_TO_SEE_CONVERGENCE;
    span.whenStarted(() => {
      for (let sample = 0.5; sample < count; sample++) {
        const counts = watch.convergedUs === undefined || 2 * sample >= count;
        motes.world.kernel.at(Math.round(span.startNs + (sample / count) * (span.endNs - span.startNs)), () =>
          this.sample(counts),
        );
      }
    });
  }

  /** The mean absolute error of one node, or of all. Null where there was nothing to compare. */
  meanUs(node?: number): number | null {
    const total = (values: Float64Array | Int32Array): number =>
      node === undefined ? (values as Float64Array).reduce((a, b) => a + b, 0) : values[node];
    return total(this.samples) === 0 ? null : total(this.sumUs) / total(this.samples);
  }

  private sample(counts: boolean): void {
    const { island, followsUtc, convergedUs } = this.watch;
    const nowS = this.motes.world.kernel.nowNs / NS_PER_SECOND;
    const islands = new Map<number, IslandSample>();
    let [sumUs, worstUs, count, areAllSynchronised] = [0, 0, 0, true];
    for (const { address, isPowered } of this.motes.all) {
      const ticks = isPowered ? this.motes.read(address, "networkTicks") : undefined;
      if (ticks === undefined) continue;
      if (ticks < 0) {
        areAllSynchronised = false;
        if (counts) this.unsynchronised.add(address);
        continue;
      }
      const timeUs = (Number(ticks) * 1e6) / this.tickHz;
      const isFirst = !islands.has(island[address]);
      const own = islands.get(island[address]) ?? {
        reference: followsUtc ? nowS * 1e6 : timeUs,
        earliest: timeUs,
        latest: timeUs,
      };
      islands.set(island[address], own);
      [own.earliest, own.latest] = [Math.min(own.earliest, timeUs), Math.max(own.latest, timeUs)];
      if (isFirst && !followsUtc) continue;
      const errorUs = Math.abs(timeUs - own.reference);
      [sumUs, worstUs, count] = [sumUs + errorUs, Math.max(worstUs, errorUs), count + 1];
      if (!counts) continue;
      this.sumUs[address] += errorUs;
      this.samples[address]++;
      this.worstPairUs = Math.max(this.worstPairUs ?? 0, own.latest - own.earliest);
    }
    if (count > 0) this.history.push([nowS, sumUs / count, worstUs]);
    const isClose = areAllSynchronised && count > 0 && worstUs <= (convergedUs ?? -1);
    this.convergedS = isClose ? (this.convergedS ?? nowS) : null;
  }
}

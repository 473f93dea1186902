import { LIMITS } from "../../kernel/limits.js";

const SHORTEST_S = 1e-6;
// Each bucket is 0.1% wider than the one before.
const BUCKETS_PER_E_FOLD = 1000;

const bucketOf = (seconds: number): number =>
  Math.round(Math.log(Math.max(seconds, SHORTEST_S)) * BUCKETS_PER_E_FOLD) | 0;
const FIRST_BUCKET = bucketOf(0);

/** Latencies in buckets, so that memory stays flat however many packets arrive. */
export class Latencies {
  count = 0;
  sumS = 0;
  // With room for clocks that run fast.
  private readonly counts = new Float64Array(bucketOf(2 * LIMITS.runSeconds) - FIRST_BUCKET);
  private longestS = 0;

  add(latencyS: number): void {
    this.counts[bucketOf(latencyS) - FIRST_BUCKET]++;
    this.longestS = Math.max(this.longestS, latencyS);
    this.count++;
    this.sumS += latencyS;
  }

  /** By nearest rank, to four figures. Null if nothing arrived. */
  percentileS(percent: number): number | null {
    if (this.count === 0) return null;
    let above = this.count - Math.ceil((percent / 100) * this.count);
    let bucket = bucketOf(this.longestS);
    while (above >= this.counts[bucket - FIRST_BUCKET]) above -= this.counts[bucket-- - FIRST_BUCKET];
    return Number(Math.min(this.longestS, Math.exp(bucket / BUCKETS_PER_E_FOLD)).toPrecision(4));
  }
}

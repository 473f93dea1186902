const SHORTEST_S = 1e-6;
// Each bucket is 0.1% wider than the one before.
const BUCKETS_PER_E_FOLD = 1000;

/** Latencies in buckets, so that memory stays flat however many packets arrive. */
export class Latencies {
  count = 0;
  sumS = 0;
  private readonly countByBucket = new Map<number, number>();
  private longestS = 0;

  add(latencyS: number): void {
    const bucket = Math.round(Math.log(Math.max(latencyS, SHORTEST_S)) * BUCKETS_PER_E_FOLD) | 0;
    this.countByBucket.set(bucket, (this.countByBucket.get(bucket) ?? 0) + 1);
    this.longestS = Math.max(this.longestS, latencyS);
    this.count++;
    this.sumS += latencyS;
  }

  /** By nearest rank, to four figures. Null if nothing arrived. */
  percentileS(percent: number): number | null {
    let remaining = Math.ceil((percent / 100) * this.count);
    for (const [bucket, count] of [...this.countByBucket].sort(([a], [b]) => a - b)) {
      remaining -= count;
      if (remaining <= 0) return Number(Math.min(this.longestS, Math.exp(bucket / BUCKETS_PER_E_FOLD)).toPrecision(4));
    }
    return null;
  }
}

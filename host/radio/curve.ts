const POINTS = 2048;

/** A function too slow for the hot path, tabulated between two ends and taken as flat beyond them. */
export class Curve {
  /** NaN until first needed: a small run needs few. */
  private readonly values: Float64Array = new Float64Array(POINTS + 1).fill(Number.NaN);
  private readonly pointsPerUnit: number;

  constructor(
    private readonly low: number,
    high: number,
    private readonly exact: (at: number) => number,
  ) {
    this.pointsPerUnit = POINTS / (high - low);
  }

  at(where: number): number {
    const place = (where - this.low) * this.pointsPerUnit;
    if (!(place > 0)) return this.valueAt(0);
    if (place >= POINTS) return this.valueAt(POINTS);
    const point = place | 0;
    const before = this.valueAt(point);
    return before + (place - point) * (this.valueAt(point + 1) - before);
  }

  private valueAt(point: number): number {
    if (Number.isNaN(this.values[point])) this.values[point] = this.exact(this.low + point / this.pointsPerUnit);
    return this.values[point];
  }
}

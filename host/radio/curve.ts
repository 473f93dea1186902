const POINTS = 2048;

/** A function too slow for the hot path, tabulated between two ends and taken as flat beyond them. */
export class Curve {
  private readonly values: Float64Array;
  private readonly pointsPerUnit: number;

  constructor(
    private readonly low: number,
    high: number,
    exact: (at: number) => number,
  ) {
    this.pointsPerUnit = POINTS / (high - low);
    this.values = Float64Array.from({ length: POINTS + 1 }, (_, point) => exact(low + point / this.pointsPerUnit));
  }

  at(where: number): number {
    const place = (where - this.low) * this.pointsPerUnit;
    if (!(place > 0)) return this.values[0];
    if (place >= POINTS) return this.values[POINTS];
    const point = place | 0;
    return this.values[point] + (place - point) * (this.values[point + 1] - this.values[point]);
  }
}

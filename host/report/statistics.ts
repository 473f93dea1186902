import { studentt } from "jstat";

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** The t that a two-sided 95% interval needs. */
function criticalT(degreesOfFreedom: number): number {
  return studentt.inv(0.975, degreesOfFreedom);
}

/** A running mean and variance (Welford), so that a summary holds no samples. */
export class Sample {
  count = 0;
  mean = 0;
  private squares = 0;

  static of(values: Iterable<number>): Sample {
    const sample = new Sample();
    for (const value of values) sample.add(value);
    return sample;
  }

  add(value: number): void {
    const step = value - this.mean;
    this.mean += step / ++this.count;
    this.squares += step * (value - this.mean);
  }

  /** The square of the mean's standard error. */
  get varianceOfMean(): number {
    return this.squares / (this.count - 1) / this.count;
  }

  /** Student's 95% interval for the mean. It takes two values. */
  interval(): Interval | undefined {
    if (this.count < 2) return undefined;
    const reach = this.squares === 0 ? 0 : criticalT(this.count - 1) * Math.sqrt(this.varianceOfMean);
    return { low: this.mean - reach, high: this.mean + reach };
  }
}

export interface Contrast {
  readonly baseline: Sample;
  readonly candidate: Sample;
  /** Of candidate minus baseline. Missing with fewer than two values on a side. */
  readonly difference?: Interval;
  /** Of candidate over baseline. Also missing where the baseline's mean could be zero. */
  readonly ratio?: Interval;
}

/** Fieller's interval: the ratios r for which candidate - r × baseline is within noise of zero. */
function fieller(baseline: Sample, candidate: Sample, covariance: number, t: number): Interval | undefined {
  const squareTerm = baseline.mean ** 2 - t ** 2 * baseline.varianceOfMean;
  if (!(squareTerm > 0)) return undefined;
  const middleTerm = baseline.mean * candidate.mean - t ** 2 * covariance;
  const constantTerm = candidate.mean ** 2 - t ** 2 * candidate.varianceOfMean;
  const reach = Math.sqrt(Math.max(0, middleTerm ** 2 - squareTerm * constantTerm));
  return { low: (middleTerm - reach) / squareTerm, high: (middleTerm + reach) / squareTerm };
}

/** For values that pair up by position. */
export function pairedContrast(baselineValues: readonly number[], candidateValues: readonly number[]): Contrast {
  const [baseline, candidate] = [Sample.of(baselineValues), Sample.of(candidateValues)];
  if (baseline.count < 2) return { baseline, candidate };
  const differences = Sample.of(candidateValues.map((value, index) => value - baselineValues[index]));
  const covariance = (baseline.varianceOfMean + candidate.varianceOfMean - differences.varianceOfMean) / 2;
  return {
    baseline,
    candidate,
    difference: differences.interval(),
    ratio: fieller(baseline, candidate, covariance, criticalT(baseline.count - 1)),
  };
}

/** For independent samples, with Welch's degrees of freedom. */
export function unpairedContrast(baselineValues: readonly number[], candidateValues: readonly number[]): Contrast {
  const [baseline, candidate] = [Sample.of(baselineValues), Sample.of(candidateValues)];
  if (baseline.count < 2 || candidate.count < 2) return { baseline, candidate };
  const variance = baseline.varianceOfMean + candidate.varianceOfMean;
  const spread = (sample: Sample): number => (sample.varianceOfMean / variance) ** 2 / (sample.count - 1);
  const t = variance === 0 ? 0 : criticalT(1 / (spread(baseline) + spread(candidate)));
  const [middle, reach] = [candidate.mean - baseline.mean, t * Math.sqrt(variance)];
  return {
    baseline,
    candidate,
    difference: { low: middle - reach, high: middle + reach },
    ratio: fieller(baseline, candidate, 0, t),
  };
}

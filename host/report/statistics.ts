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
  /** Of candidate over baseline. Also missing where a side is all zeros, or a signed baseline's mean could be zero. */
  readonly ratio?: Interval;
}

/** For values of either sign, Fieller's interval: the ratios r for which candidate - r × baseline is within noise of zero. */
function fieller(baseline: Sample, candidate: Sample, covariance: number, t: number): Interval | undefined {
  const squareTerm = baseline.mean ** 2 - t ** 2 * baseline.varianceOfMean;
  if (!(squareTerm > 0)) return undefined;
  const middleTerm = baseline.mean * candidate.mean - t ** 2 * covariance;
  const constantTerm = candidate.mean ** 2 - t ** 2 * candidate.varianceOfMean;
  const reach = Math.sqrt(Math.max(0, middleTerm ** 2 - squareTerm * constantTerm));
  return { low: (middleTerm - reach) / squareTerm, high: (middleTerm + reach) / squareTerm };
}

const hasNegative = (values: readonly number[]): boolean => values.some((value) => value < 0);

/** The standard error of a difference of two means, and the t that its interval needs. */
interface Noise {
  readonly error: number;
  readonly t: number;
}

type NoiseOf = (baselineValues: readonly number[], candidateValues: readonly number[]) => Noise;

const pairedNoise: NoiseOf = (baselineValues, candidateValues) => {
  const differences = Sample.of(candidateValues.map((value, index) => value - baselineValues[index]));
  return { error: Math.sqrt(differences.varianceOfMean), t: criticalT(differences.count - 1) };
};

const welchNoise: NoiseOf = (baselineValues, candidateValues) => {
  const [baseline, candidate] = [Sample.of(baselineValues), Sample.of(candidateValues)];
  const variance = baseline.varianceOfMean + candidate.varianceOfMean;
  const spread = (sample: Sample): number => (sample.varianceOfMean / variance) ** 2 / (sample.count - 1);
  return { error: Math.sqrt(variance), t: variance === 0 ? 0 : criticalT(1 / (spread(baseline) + spread(candidate))) };
};

// Positive values that spread widely are skewed, and a few runs tend to miss their tail: the plain interval covers a
// lognormal's mean 89% of the time. It is widened by this times its own error, which simulation shows to be enough.
const WIDENING_FOR_SKEW = 1.5;

/** For values from zero up: Student's interval for the ratio's logarithm, so that both ends are above zero. */
function positiveRatio(
  baselineValues: readonly number[],
  candidateValues: readonly number[],
  noiseOf: NoiseOf,
): Interval | undefined {
  const [baselineMean, candidateMean] = [Sample.of(baselineValues).mean, Sample.of(candidateValues).mean];
  // Runs that all gave 0 say nothing of how large the next might be.
  if (baselineMean === 0 || candidateMean === 0) return undefined;
  // The error of a mean's logarithm is that of the mean, as a share of it.
  const { error, t } = noiseOf(
    baselineValues.map((value) => value / baselineMean),
    candidateValues.map((value) => value / candidateMean),
  );
  const [ratio, factor] = [candidateMean / baselineMean, Math.exp(t * error * (1 + WIDENING_FOR_SKEW * error))];
  return { low: ratio / factor, high: ratio * factor };
}

function contrastOf(baselineValues: readonly number[], candidateValues: readonly number[], noiseOf: NoiseOf): Contrast {
  const [baseline, candidate] = [Sample.of(baselineValues), Sample.of(candidateValues)];
  if (baseline.count < 2 || candidate.count < 2) return { baseline, candidate };
  const { error, t } = noiseOf(baselineValues, candidateValues);
  const middle = candidate.mean - baseline.mean;
  const covariance = (baseline.varianceOfMean + candidate.varianceOfMean - error ** 2) / 2;
  return {
    baseline,
    candidate,
    difference: { low: middle - t * error, high: middle + t * error },
    ratio:
      hasNegative(baselineValues) || hasNegative(candidateValues)
        ? fieller(baseline, candidate, covariance, t)
        : positiveRatio(baselineValues, candidateValues, noiseOf),
  };
}

/** For values that pair up by position. */
export function pairedContrast(baselineValues: readonly number[], candidateValues: readonly number[]): Contrast {
  return contrastOf(baselineValues, candidateValues, pairedNoise);
}

/** For independent samples, with Welch's degrees of freedom. */
export function unpairedContrast(baselineValues: readonly number[], candidateValues: readonly number[]): Contrast {
  return contrastOf(baselineValues, candidateValues, welchNoise);
}

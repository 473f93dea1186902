import { expect } from "vitest";

// A sound model strays further about once in 16,000 checks.
const MOST_ERRORS = 4;

export function expectWithinNoise(measured, expected, standardError, what = "") {
  const errors = Math.abs(measured - expected) / standardError;
  expect(errors, `${what} ${measured} for ${expected}, in standard errors`).toBeLessThan(MOST_ERRORS);
}

/** For the share of so many independent trials. `referenceTrials` is for a chance that was itself measured. */
export function expectShare(share, chance, trials, referenceTrials = Number.POSITIVE_INFINITY, what = "") {
  const weight = 1 / trials + 1 / referenceTrials;
  // Pooled, so that a reference of 0 or 1 still has an error.
  const pooled = (share / referenceTrials + chance / trials) / weight;
  expectWithinNoise(share, chance, Math.sqrt(pooled * (1 - pooled) * weight) || Number.MIN_VALUE, what);
}

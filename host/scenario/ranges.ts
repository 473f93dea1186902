// A sweep's ranges, written from:to:step.

import { quote, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { readQuantity, splitQuantity, type Unit } from "../kernel/units.js";
import { describeValues, type KeySchema, typesOf, wantsNumber } from "./keys.js";

/** An id may hold colons too, so only a key that wants a number has ranges. 01:30:10 is a clock's time. */
export function isRange(value: unknown, key: KeySchema): value is string {
  const parts = typeof value === "string" && wantsNumber(key) ? value.split(":", 5) : [];
  return parts.length > 1 && parts.every((part) => splitQuantity(part) !== undefined && !/^0\d/.test(part));
}

/** Whether the text names a unit other than the one that a bare number has. */
export function hasOtherUnit(text: string, unit: Unit | undefined): boolean {
  const written = splitQuantity(text)?.written ?? "";
  return written !== "" && readQuantity(`1${written}`, unit) !== 1;
}

/** Both ends count. `refuse` gets what follows the key's name in a message. */
export function valuesOfRange(range: string, key: KeySchema, refuse: (complaint: string) => Error): number[] {
  const fail = (reason: string): Error => refuse(`is ${quote(range)}; ${reason}`);
  const parts = range.split(":");
  if (parts.length === 2 && typesOf(key).includes("integer")) parts.push("1");
  if (parts.length !== 3) throw fail("a range is from:to:step, such as 10:100:10");
  // Levels in dBm differ by dB.
  if (key.unit === "dBm") parts[2] = parts[2].replace(/db\s*$/i, "dBm");
  const [from, to, step] = parts.map((part) => readQuantity(part, key.unit));
  if (![from, to, step].every(Number.isFinite)) throw fail(`each part must be ${describeValues(key)}`);
  const isBare = (part: string): boolean => splitQuantity(part)?.written === "" && readQuantity(part, key.unit) !== 0;
  if (parts.some(isBare) && parts.some((part) => hasOtherUnit(part, key.unit)))
    throw fail("give each part of the range its unit");
  const steps = Math.floor((to - from) / step + 1e-9);
  // This also catches from:step:to, the order of MATLAB and seq.
  if (!(Number.isFinite(steps) && steps >= 1))
    throw fail(`a range is from:to:step, and steps of ${step} do not lead from ${from} to ${to}`);
  if (steps >= LIMITS.sweepRuns) throw fail(`a sweep has at most ${withCommas(LIMITS.sweepRuns)} runs`);
  // Rounded to the step's scale, so that 0.1:0.3:0.1 ends at 0.3 and -0.3:0.3:0.1 passes through 0.
  const decimals = Math.min(100, Math.max(0, 9 - Math.floor(Math.log10(Math.abs(step)))));
  return Array.from({ length: steps + 1 }, (_, index) => Number((from + index * step).toFixed(decimals)) + 0);
}

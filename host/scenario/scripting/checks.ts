import { InputError, quote } from "../../kernel/errors.js";

export function checkWithin(name: string, value: number, low: number, high: number): number {
  if (typeof value === "number" && value >= low && value <= high) return value;
  throw new InputError(
    `${name} is ${typeof value === "number" ? value : quote(value)}; it must be a number from ${low} to ${high}`,
  );
}

export function checkGainDb(gainDb: number): number {
  return checkWithin("gainDb", gainDb, -1000, 0);
}

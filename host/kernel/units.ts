// Quantities with their units, as in 5min, 2.5 Ah and -98dBm.

import { readLoneNumber } from "./numbers.js";

const DAY_S = 86_400;

/** For each dimension, its units: the symbol, the size, the name in messages, and other spellings. */
const DIMENSIONS = [
  [
    ["ns", 1e-9, "nanoseconds"],
    ["us", 1e-6, "microseconds", "µs", "μs", "usec"],
    ["ms", 1e-3, "milliseconds", "msec"],
    ["s", 1, "seconds", "sec", "secs"],
    ["min", 60, "minutes", "mins"],
    ["h", 3600, "hours", "hr", "hrs"],
    ["d", DAY_S, "days"],
    ["wk", 7 * DAY_S, "weeks", "w"],
    ["y", 365.25 * DAY_S, "years", "yr", "yrs"],
  ],
  [
    ["mm", 1e-3, "millimetres", "millimeters"],
    ["cm", 1e-2, "centimetres", "centimeters"],
    ["m", 1, "metres", "meters", "meter"],
    ["km", 1000, "kilometres", "kilometers"],
    ["ft", 0.3048, "feet", "foot"],
  ],
  [
    ["m/s", 1, "metres a second", "mps"],
    ["km/h", 1 / 3.6, "km/h", "kmh", "kph"],
    ["mph", 0.44704, "mph"],
  ],
  [
    ["uAh", 1e-3, "uAh", "µAh", "μAh"],
    ["mAh", 1, "mAh"],
    ["Ah", 1000, "Ah"],
  ],
  [
    ["nA", 1e-6, "nA"],
    ["uA", 1e-3, "uA", "µA", "μA"],
    ["mA", 1, "mA"],
    ["A", 1000, "A"],
  ],
  [
    ["mV", 1e-3, "mV"],
    ["V", 1, "volts"],
  ],
  [
    ["Hz", 1, "Hz"],
    ["kHz", 1e3, "kHz"],
    ["MHz", 1e6, "MHz"],
    ["GHz", 1e9, "GHz"],
  ],
  [
    ["share", 1, "share"],
    ["%", 0.01, "per cent", "percent", "pct"],
  ],
  [["dBm", 1, "dBm"]],
  [["dB", 1, "dB"]],
  [["ppm", 1, "ppm"]],
  [["B", 1, "bytes"]],
  [["slots", 1, "slots"]],
  [["deg", 1, "degrees", "°"]],
] as const;

export type Unit = (typeof DIMENSIONS)[number][number][0];

interface Measure {
  readonly size: number;
  readonly name: string;
  /** All of its dimension. */
  readonly symbols: readonly Unit[];
}

const MEASURES = new Map(
  DIMENSIONS.flatMap((units) => {
    const symbols = units.map(([symbol]) => symbol);
    return units.flatMap(([symbol, size, name, ...others]) => {
      const singular = name.replace(/(?<=[a-z]{3})s$/, "");
      const measure: Measure = { size, name, symbols };
      return [symbol, name, singular, ...others].map((spelling) => [spelling.toLowerCase(), measure] as const);
    });
  }),
);

const measureOf = (unit: Unit): Measure => MEASURES.get(unit.toLowerCase()) as Measure;

/** NaN unless `written` spells a unit of the same dimension as `unit`. */
export function convert(value: number, written: string, unit: Unit): number {
  const [from, to] = [MEASURES.get(written.toLowerCase()), measureOf(unit)];
  if (from?.symbols !== to.symbols) return Number.NaN;
  // Rounded, so that 1.1h is the very number that 3960 is.
  return from === to ? value : Number(((value * from.size) / to.size).toPrecision(15));
}

/** A number and what follows it, if that is nothing or a known unit. */
export function splitQuantity(text: string): { value: number; written: string } | undefined {
  const [, digits = "", written = ""] = /^(.*[\d.])\s*(\D*)$/.exec(text.trim().slice(0, 500)) ?? [];
  const value = readLoneNumber(digits);
  return Number.isNaN(value) || (written !== "" && !MEASURES.has(written.toLowerCase()))
    ? undefined
    : { value, written };
}

/** Where a number or a file name may stand: -98dBW and -100:-90:5 are meant as numbers, and 2024.txt is not. */
export function looksLikeQuantity(text: string): boolean {
  return /^[-−–]\d[\d.,]*\s*[a-z]*$/i.test(text.slice(0, 500)) || text.split(":", 5).every(splitQuantity);
}

/** In `unit`, which a bare number is taken to have. NaN if the text is no such quantity. */
export function readQuantity(text: string, unit: Unit | undefined): number {
  const { value = Number.NaN, written = "" } = splitQuantity(text) ?? {};
  if (written === "") return value;
  return unit === undefined ? Number.NaN : convert(value, written, unit);
}

export function nameOfUnit(unit: Unit): string {
  return measureOf(unit).name;
}

/** The units that may be written where `unit` is meant. */
export function unitsLike(unit: Unit): Unit[] {
  return measureOf(unit).symbols.filter((symbol) => symbol !== "share");
}

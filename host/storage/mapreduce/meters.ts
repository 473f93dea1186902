// The example job: from meters' monthly readings to the use of each region.

import { sumOf } from "../../cluster/lab.js";
import { InputError, quote } from "../../kernel/errors.js";
import { Random } from "../../kernel/random.js";
import type { Row, Stage } from "./stage.js";

export const METER_COLUMNS = { meter: "any", month: "any", region: "any", reading: "number" } as const;
export const MONTHS = 12;
const REGIONS = ["east", "west", "north", "south", "centre"];
const FLAWED_SHARE = 0.03;

interface Reading {
  readonly month: number;
  readonly region: string;
  readonly reading: number;
}

/** A year of readings, with some rows twice and some incomplete ones beside them. */
export function meterRows(meters: number, seed: number): Row[] {
  const random = new Random(seed, "meters");
  return Array.from({ length: meters }, (_, index) => {
    const [meter, region] = [`M${index + 1}`, REGIONS[random.below(REGIONS.length)]];
    let reading = 10_000 + random.below(60_000);
    return Array.from({ length: MONTHS }, (_, month): Row[] => {
      reading += 4 + random.below(46);
      const row = { meter, month: `2026-${String(month + 1).padStart(2, "0")}`, region, reading };
      return random.unit() >= FLAWED_SHARE ? [row] : [random.unit() < 0.5 ? row : { ...row, reading: null }, row];
    }).flat();
  }).flat();
}

export const differences: Stage<Reading> = {
  map(row) {
    if (Object.keys(METER_COLUMNS).some((column) => row[column] === null)) return [];
    const [, year, month] = /^(\d{4})-(0[1-9]|1[0-2])(?:$|-)/.exec(String(row.month)) ?? [];
    if (year === undefined)
      throw new InputError(`the month ${quote(row.month)} must be a date, or be written like 2026-01`);
    return [
      [
        String(row.meter),
        { month: MONTHS * Number(year) + Number(month), region: String(row.region), reading: row.reading as number },
      ],
    ];
  },
  reduce(meter, readings) {
    // Of a month's duplicates the first counts.
    const byMonth = new Map(readings.toReversed().map((one) => [one.month, one]));
    return [...byMonth.values()]
      .sort((a, b) => a.month - b.month)
      .flatMap(({ month, region, reading }) => {
        const before = byMonth.get(month - 1);
        return before === undefined ? [] : { meter, region, used: reading - before.reading };
      });
  },
};

export const sumByRegion: Stage<number> = {
  map: ({ region, used }) => [[region as string, used as number]],
  combine: (_, amounts) => sumOf(amounts),
  reduce: (region, amounts) => ({ region, used: sumOf(amounts) }),
};

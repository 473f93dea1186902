// Dates as traces and spreadsheets write them. One without a zone is taken as UTC, so that no clock change bends it.

const TIME = String.raw`(?:[T\s,]+(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(am|pm)?\s*(z|utc|[+-]\d\d(?::?\d\d)?)?)`;
const NUMERIC_DATE = new RegExp(String.raw`^(\d{1,4})([-/.])(\d{1,2})\2(\d{1,4})${TIME}?$`, "i");
const WORDED_DATE = new RegExp(
  String.raw`^(?:(\d{1,2})[-\s]([a-z]{3})[a-z]*|([a-z]{3})[a-z]*\s(\d{1,2})),?[-\s](\d{4})${TIME}?$`,
  "i",
);
const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

export type DateOrder = "day first" | "month first";

function secondsOf(year: number, month: number, day: number, time: readonly (string | undefined)[]): number {
  const [hourText = "0", minute = "0", second = "0", half, zone = ""] = time;
  const hour = half === undefined ? Number(hourText) : (Number(hourText) % 12) + (half.toLowerCase() === "pm" ? 12 : 0);
  const seconds = Number(second.replace(",", "."));
  const date = new Date(Date.UTC(year < 100 ? 2000 + year : year, month - 1, day, hour, Number(minute)));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day || Number(minute) > 59 || seconds >= 61)
    return Number.NaN;
  const [, sign = "+", zoneHours = "0", zoneMinutes = "0"] = /^([+-])(\d\d):?(\d\d)?/.exec(zone) ?? [];
  return date.getTime() / 1000 + seconds - Number(`${sign}60`) * (60 * Number(zoneHours) + Number(zoneMinutes));
}

/** Seconds since 1970, or NaN. `order` only matters to dates like 01/02/2018. */
export function readDate(text: string, order: DateOrder): number {
  const numeric = NUMERIC_DATE.exec(text);
  if (numeric !== null) {
    const [first, second, third] = [numeric[1], numeric[3], numeric[4]].map(Number);
    if (numeric[1].length === 4) return secondsOf(first, second, third, numeric.slice(5));
    const isDayFirst = order === "day first" || numeric[2] === ".";
    return secondsOf(third, isDayFirst ? second : first, isDayFirst ? first : second, numeric.slice(5));
  }
  const worded = WORDED_DATE.exec(text);
  if (worded === null) return Number.NaN;
  return secondsOf(
    Number(worded[5]),
    MONTHS.indexOf((worded[2] ?? worded[3]).toLowerCase()) + 1,
    Number(worded[1] ?? worded[4]),
    worded.slice(6),
  );
}

// Numbers as people and spreadsheets write them.

export type DecimalMark = "." | ",";

const PLAIN = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const DECIMAL_COMMA = /^[+-]?\d*,\d+(?:e[+-]?\d+)?$/i;
const GROUPED_WITH_POINT = /^[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$/;
const GROUPED_WITH_COMMA = /^[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$/;
const GROUPED_BY_SPACE = /^[+-]?[1-9]\d{0,2}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?$/;
const LONGEST_NUMBER = 400;

/** NaN if the text is no number under that decimal mark. */
export function readNumber(text: string, mark: DecimalMark): number {
  if (text.length > LONGEST_NUMBER) return Number.NaN;
  if (PLAIN.test(text) && (mark === "." || !text.includes("."))) return Number(text);
  let written = text.replace(/^[−–]/, "-");
  if (GROUPED_BY_SPACE.test(written)) written = written.replace(/[^-+\d.,]/g, "");
  if (mark === ".") {
    if (GROUPED_WITH_POINT.test(written)) written = written.replaceAll(",", "");
  } else if (GROUPED_WITH_COMMA.test(written) || DECIMAL_COMMA.test(written)) {
    written = written.replaceAll(".", "").replace(",", ".");
  } else if (written.includes(".")) {
    return Number.NaN;
  }
  return PLAIN.test(written) ? Number(written) : Number.NaN;
}

export function looksNumeric(text: string): boolean {
  return !Number.isNaN(readNumber(text, ".")) || !Number.isNaN(readNumber(text, ","));
}

/** The decimal mark that the text proves by having only one reading, if it does. */
export function markProvedBy(text: string): DecimalMark | undefined {
  const isPointNumber = !Number.isNaN(readNumber(text, "."));
  if (isPointNumber === !Number.isNaN(readNumber(text, ","))) return undefined;
  return isPointNumber ? "." : ",";
}

/** For a number with no neighbours to go by. 1.234 is a decimal; 1,234 could be either, and gives NaN. */
export function readLoneNumber(text: string): number {
  const mark = markProvedBy(text);
  return mark === undefined && text.includes(",") ? Number.NaN : readNumber(text, mark ?? ".");
}

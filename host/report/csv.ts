import { stringify } from "csv-stringify/sync";
import { looksNumeric } from "../kernel/numbers.js";

/** Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers are left alone. */
function guarded(text: string): string {
  return /^[=+\-@\t\r＝＋－＠]/.test(text) && !looksNumeric(text) ? `'${text}` : text;
}

export function csvLines(rows: readonly (readonly unknown[])[]): string {
  // A spreadsheet that splits at semicolons or tabs must not find the start of a cell inside ours.
  return stringify(rows as unknown[][], { cast: { string: guarded, boolean: String }, quoted_match: /^[#%{]|[;\t]/ });
}

export function csvTable(records: readonly object[]): string {
  return csvLines([Object.keys(records[0] ?? {}), ...records.map((record) => Object.values(record))]);
}

import { stringify } from "csv-stringify/sync";

/** Text that a spreadsheet would take for a formula gets a leading apostrophe. Numbers are left alone. */
export function csvLines(rows: readonly (readonly unknown[])[]): string {
  const guard = (text: string): string => (/^[=+\-@\t\r＝＋－＠]/.test(text) ? `'${text}` : text);
  return stringify(rows as unknown[][], { cast: { string: guard, boolean: String } });
}

export function csvTable(records: readonly object[]): string {
  return csvLines([Object.keys(records[0] ?? {}), ...records.map((record) => Object.values(record))]);
}

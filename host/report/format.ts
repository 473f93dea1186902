import { withCommas } from "../kernel/errors.js";
import { printable } from "../kernel/text.js";

/** Three significant figures, for reading. */
export function figure(value: number): string {
  return Math.abs(value) >= 1000 ? withCommas(value) : String(Number(value.toPrecision(3)));
}

function padded(rows: readonly (readonly string[])[]): string[][] {
  const widths = rows[0].map((_, column) => rows.reduce((width, row) => Math.max(width, row[column].length), 0));
  return rows.map((row) => row.map((cell, column) => printable(cell).padEnd(widths[column])));
}

export function alignedLines(rows: readonly (readonly string[])[]): string {
  return padded(rows)
    .map((row) => row.join("  ").trimEnd())
    .join("\n");
}

/** The first row is the header. Whatever Markdown or HTML would act on is escaped. */
export function markdownTable(rows: readonly (readonly string[])[]): string {
  const escaped = (cell: string): string =>
    cell
      .replace(/[\\|`*[\]~]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
      .replaceAll("&", "&amp;")
      .replaceAll("<", "&lt;");
  const [header, ...body] = padded(rows.map((row) => row.map(escaped)));
  return [header, header.map((cell) => "-".repeat(Math.max(3, cell.length))), ...body]
    .map((row) => `| ${row.join(" | ")} |`)
    .join("\n");
}

// TOSSIM's gain files: `gain src dst dB` and `noise node floor spread`, in any order.

import { quote, suggest } from "../../kernel/errors.js";
import { looksNumeric } from "../../kernel/numbers.js";
import type { Layout } from "../layout.js";
import { checkWidth } from "./header.js";
import { LinkRows } from "./link-rows.js";
import type { Source } from "./source.js";
import { numericCount, type Row } from "./table.js";

const KEYWORDS = ["gain", "noise"];

/** Tabs and spaces may be mixed within a line, and a sheet may leave a gap in a noise row. */
function wordsOf(row: Row): Row {
  const isSplit = row.cells.length === 4 && !row.cells.includes("");
  return isSplit
    ? row
    : { line: row.line, cells: row.cells.flatMap((cell) => cell.split(/\s+/)).filter((cell) => cell !== "") };
}

function isKeywordRow(row: Row): boolean {
  const { cells } = wordsOf(row);
  return (
    KEYWORDS.includes(cells[0].toLowerCase()) &&
    cells.length >= 3 &&
    cells.length <= 4 &&
    looksNumeric(cells[cells.length - 1])
  );
}

export function recognises({ table }: Source): boolean {
  return table.sample.some(isKeywordRow);
}

export function read({ table }: Source): Layout {
  const rows = new LinkRows(table);
  const first = table.sample.find((row) => {
    const { cells } = wordsOf(row);
    return isKeywordRow(row) || (cells.length <= 6 && numericCount(cells) * 2 >= cells.length);
  });
  table.forEachRow(first?.line ?? 1, (written) => {
    const row = wordsOf(written);
    const keyword = row.cells[0].toLowerCase();
    if (!KEYWORDS.includes(keyword))
      throw table.error(row, `a line starts with ${quote(row.cells[0])}: ${suggest(keyword, KEYWORDS)}`);
    checkWidth(table, row, 4);
    if (keyword === "gain") rows.addLink(row, 1, 2, table.number(row, 3, "the gain"));
    // TOSSIM's own radio model ignores the spread as well.
    else rows.addNoiseFloor(row, 1, 2);
  });
  return rows.toLayout();
}

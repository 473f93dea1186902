// Links as rows of `src dst dB`, bare or under a header.

import type { Layout } from "../layout.js";
import { checkWidth, type Header } from "./header.js";
import { LinkRows } from "./link-rows.js";
import type { Table } from "./table.js";

export function readTriples(table: Table, fromLine: number, header?: Header): Layout {
  const { from = 0, to = 1, gain, loss, delivery, noise } = header?.columns ?? { gain: 2 };
  const strength = gain ?? loss;
  if (strength === undefined) throw table.error(header?.row, "no column gives the link's gain: name one gain_db");
  const rows = new LinkRows(table);
  table.forEachRow(fromLine, (row) => {
    checkWidth(table, row, header?.row.cells.length ?? 3);
    const gainDb =
      gain === undefined ? -Math.abs(table.number(row, strength, "the loss")) : table.number(row, gain, "the gain");
    rows.addLink(row, from, to, gainDb, delivery === undefined ? 1 : table.share(row, delivery, "the delivery ratio"));
    if (noise !== undefined && row.cells[noise]) rows.addNoiseFloor(row, to, noise);
  });
  return rows.toLayout();
}

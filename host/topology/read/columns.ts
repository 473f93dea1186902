// Tells positions from links in a table that has no keywords.

import { LIMITS } from "../../kernel/limits.js";
import { looksNumeric, readLoneNumber } from "../../kernel/numbers.js";
import type { Layout } from "../layout.js";
import { findHeader, firstBareRow, hasColumns } from "./header.js";
import { idKey, isWholeNumber } from "./node-ids.js";
import { readPositions } from "./positions.js";
import type { Source } from "./source.js";
import type { Row, Table } from "./table.js";
import { readTriples } from "./triples.js";

type Reading = "positions" | "triples";

/** Positions name each node once; links name a second node and have a negative gain. */
function readingOfBareRows(table: Table, first: Row): Reading {
  const seenIds = new Set<string>();
  let [rowCount, linkLikeCount, idsRepeat, hasNamedTarget] = [0, 0, false, false];
  table.forEachRow(first.line, ({ cells }) => {
    const [id, second = "", third = ""] = cells;
    const isTarget = isWholeNumber(second) || !looksNumeric(second);
    const isLinkLike = cells.length === 3 && isTarget && (/^[-−–]/.test(third) || readLoneNumber(third) === 0);
    rowCount++;
    if (isLinkLike) linkLikeCount++;
    hasNamedTarget ||= isLinkLike && second !== "" && !looksNumeric(second);
    idsRepeat ||= seenIds.has(idKey(id));
    seenIds.add(idKey(id));
    return idsRepeat ? rowCount < table.sample.length : rowCount <= LIMITS.nodes;
  });
  const anyGain = table.sample.some((row) => row.line >= first.line && /^[-−–]/.test(row.cells[2] ?? ""));
  // Either reader refuses that many ids.
  if (rowCount > LIMITS.nodes && !idsRepeat) return "positions";
  if (idsRepeat || hasNamedTarget) return anyGain && linkLikeCount * 2 > rowCount ? "triples" : "positions";
  if (linkLikeCount < rowCount || !anyGain) return "positions";
  throw table.error(
    undefined,
    "its three columns fit both links (src dst dB) and positions (id x y): say which with --format triples or --format positions",
  );
}

export const recognises = (): boolean => true;

export function read({ table, format: asked }: Source): Layout {
  const header = findHeader(table);
  if (header !== undefined) {
    if (asked !== "triples" && hasColumns(header, "x", "y")) return readPositions(table, header.row, header);
    if (asked !== "positions" && hasColumns(header, "from", "to"))
      return readTriples(table, header.row.line + 1, header);
    if (header.columns.latitude === undefined) throw table.error(header.row, `these are not the columns of ${asked}`);
    throw table.error(header.row, "positions are in degrees: project them to metres, in columns x and y");
  }
  const first = firstBareRow(table, (cells) => cells.length >= 2 && looksNumeric(cells[cells.length - 1]));
  if (first === undefined) {
    const isOneColumn = table.sample.some((row) => row.cells.length === 1 && looksNumeric(row.cells[0]));
    throw table.error(
      undefined,
      isOneColumn
        ? "one number per line is a noise trace: give it to --noise"
        : "it holds no positions or links; docs/files.md lists the formats",
    );
  }
  return (asked ?? readingOfBareRows(table, first)) === "triples"
    ? readTriples(table, first.line)
    : readPositions(table, first);
}

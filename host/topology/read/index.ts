import { decodeText, errorIn } from "../../kernel/text.js";
import type { Layout } from "../layout.js";
import { readColumns } from "./columns.js";
import type { Format } from "./formats.js";
import { isGainFile, readGains } from "./gains.js";
import { Table } from "./table.js";

function readByContent(text: string, fileName: string, format: Format | undefined): Layout {
  const table = new Table(text, fileName);
  if (format === "gains" || (format === undefined && isGainFile(table))) return readGains(table);
  return readColumns(table, format);
}

/** Tells the format by content, unless one is given. */
export function readLayout(bytes: Uint8Array, fileName: string, format?: Format): Layout {
  const layout = readByContent(decodeText(bytes, fileName), fileName, format);
  if (layout.labels.length < 2)
    throw errorIn(fileName, undefined, `it has ${layout.labels.length} nodes, and a network needs 2`);
  return layout;
}

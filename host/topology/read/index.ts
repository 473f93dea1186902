import { decodeText, errorIn } from "../../kernel/text.js";
import type { Layout } from "../layout.js";
import { readColumns } from "./columns.js";
import { isXml, readCooja } from "./cooja.js";
import type { Format } from "./formats.js";
import { isGainFile, readGains } from "./gains.js";
import { isK7, readK7 } from "./k7.js";
import { isLinkLayerModel, readLinkLayerModel } from "./link-layer-model.js";
import { Table } from "./table.js";

/** Reads a file that another one names, relative to that one. */
export type OpenBeside = (name: string) => Promise<{ bytes: Uint8Array; path: string }>;

async function readByContent(
  text: string,
  fileName: string,
  openBeside: OpenBeside,
  format: Format | undefined,
): Promise<Layout> {
  const is = (name: Format, looksLikeIt: () => boolean): boolean =>
    format === undefined ? looksLikeIt() : format === name;
  if (is("cooja", () => isXml(text))) return readCooja(text, fileName);
  if (is("linklayermodel", () => isLinkLayerModel(text))) {
    return readLinkLayerModel(text, fileName, async (name) => {
      const { bytes, path } = await openBeside(name);
      return readColumns(new Table(decodeText(bytes, path), path), "positions");
    });
  }
  const table = new Table(text, fileName);
  if (is("gains", () => isGainFile(table))) return readGains(table);
  if (is("k7", () => isK7(table))) return readK7(table, text);
  return readColumns(table, format as "positions" | "triples" | undefined);
}

/** Tells the format by content, unless one is given. */
export async function readLayout(
  bytes: Uint8Array,
  fileName: string,
  openBeside: OpenBeside,
  format?: Format,
): Promise<Layout> {
  const layout = await readByContent(decodeText(bytes, fileName), fileName, openBeside, format);
  const { length } = layout.labels;
  if (length < 2)
    throw errorIn(fileName, undefined, `it has ${length === 0 ? "no nodes" : "one node"}, and a network needs 2`);
  return layout;
}

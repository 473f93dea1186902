import { errorIn } from "../../kernel/text.js";
import type { Layout } from "../layout.js";
import { FORMATS, type Format, READERS } from "./formats.js";
import { type OpenBeside, Source } from "./source.js";

const ZIP_SIGNATURE = [0x50, 0x4b, 3, 4];

async function formatOf(source: Source): Promise<Format> {
  for (const format of FORMATS) if ((await READERS[format]()).recognises(source)) return format;
  throw errorIn(source.fileName, undefined, "it is in no known format");
}

/** Tells the format by content, unless one is given. */
export async function readLayout(
  bytes: Uint8Array,
  fileName: string,
  openBeside: OpenBeside,
  format?: Format,
): Promise<Layout> {
  const isZip = ZIP_SIGNATURE.every((byte, index) => bytes[index] === byte);
  const content = isZip ? (await import("./kmz.js")).kmlInside(bytes, fileName) : bytes;
  const source = new Source(content, fileName, openBeside, format);
  if (!/\S/.test(source.text)) throw source.error(undefined, "it is empty, with no positions or links");
  const layout = await (await READERS[format ?? (await formatOf(source))]()).read(source);
  const { length } = layout.labels;
  if (length < 2)
    throw errorIn(fileName, undefined, `it has ${length === 0 ? "no nodes" : "one node"}, and a network needs 2`);
  return source.warnings.length === 0 ? layout : { ...layout, warnings: source.warnings };
}

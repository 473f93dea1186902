// Cooja's .csc files: the motes' positions and the unit-disk ranges. Nothing else in them is looked at, let alone run.

import sax from "sax";
import { quote } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { readLoneNumber } from "../../kernel/numbers.js";
import { errorIn } from "../../kernel/text.js";
import type { Layout, Position, UnitDisk } from "../layout.js";
import { NodeIds } from "./node-ids.js";
import type { Source } from "./source.js";

const MOTE_PATH = /^simconf\/simulation\/(?:motetype\/)?mote$/;
const MEDIUM_PATH = "simconf/simulation/radiomedium";

/** The values inside a `<mote>` or the `<radiomedium>`, by name. */
class Values extends Map<string, string> {
  constructor(
    private readonly fileName: string,
    readonly line: number,
  ) {
    super();
  }

  number(name: string, low: number, high: number, fallback?: number): number {
    const text = this.get(name);
    const value = text === undefined ? (fallback ?? Number.NaN) : readLoneNumber(text.trim());
    if (value >= low && value <= high) return value;
    throw errorIn(
      this.fileName,
      this.line,
      `${name} is ${text === undefined ? "missing" : quote(text)}; it must be a number from ${low} to ${high}`,
    );
  }
}

export function recognises({ text }: Source): boolean {
  return /^\s*<(?:\?xml|!|simconf)/i.test(text.slice(0, 4096));
}

function collect(text: string, fileName: string): { motes: Values[]; medium?: Values } {
  const parser = sax.parser(true, { position: true });
  const fail = (message: string): never => {
    throw errorIn(fileName, parser.line + 1, message);
  };
  const found: { motes: Values[]; medium?: Values } = { motes: [] };
  const path: string[] = [];
  let open: { values: Values; depth: number } | undefined;

  parser.onerror = (error): void => fail(`this is not valid XML: ${error.message.split("\n")[0]}`);
  parser.ondoctype = (doctype): void => {
    if (/<!ENTITY/i.test(doctype)) fail("it declares XML entities, which are never expanded: remove them");
  };
  parser.onopentag = ({ name, attributes }): void => {
    if (path.push(name.toLowerCase()) > LIMITS.nestingDepth)
      fail(`it nests deeper than ${LIMITS.nestingDepth} levels, which is the limit`);
    if (path[0] !== "simconf") fail(`this XML is no Cooja simulation: it starts with ${quote(name)}, not simconf`);
    const last = path[path.length - 1];
    if (last === "pos")
      for (const [axis, value] of Object.entries(attributes)) open?.values.set(axis.toLowerCase(), String(value));
    else if (open !== undefined && !open.values.has(last)) open.values.set(last, "");
    if (open !== undefined || !(MOTE_PATH.test(path.join("/")) || path.join("/") === MEDIUM_PATH)) return;
    open = { values: new Values(fileName, parser.line + 1), depth: path.length };
    if (last !== "mote") found.medium = open.values;
    else if (found.motes.push(open.values) > LIMITS.nodes) fail(`more than ${LIMITS.nodes} nodes, which is the limit`);
  };
  parser.ontext = (content): void => {
    const name = path[path.length - 1];
    // Only the first of two elements with one name counts.
    if (content.trim() !== "" && !open?.values.get(name)) open?.values.set(name, content.trim());
  };
  parser.oncdata = parser.ontext;
  parser.onclosetag = (): void => {
    if (open?.depth === path.length) open = undefined;
    path.pop();
  };
  parser.write(text.replace(/\r\n?/g, "\n")).close();
  return found;
}

function unitDiskOf(medium: Values): UnitDisk {
  return {
    rangeM: medium.number("transmitting_range", 1e-6, 1e9, 50),
    interferenceM: medium.number("interference_range", 0, 1e9, 100),
    sendSuccess: medium.number("success_ratio_tx", 0, 1, 1),
    receiveSuccess: medium.number("success_ratio_rx", 0, 1, 1),
  };
}

export function read({ text, fileName }: Source): Layout {
  const { motes, medium } = collect(text, fileName);
  const ids = new NodeIds(fileName);
  const positions = motes.map((mote, index): Position => {
    const label = mote.get("id") ?? String(index + 1);
    if (ids.indexOf(label, mote.line) < index)
      throw errorIn(fileName, mote.line, `two motes have the id ${quote(label)}`);
    return { x: mote.number("x", -1e9, 1e9), y: mote.number("y", -1e9, 1e9), z: mote.number("z", -1e9, 1e9, 0) };
  });
  const { labels, indexAt } = ids.sorted();
  const layout = { labels, positions: indexAt.map((index) => positions[index]) };
  const mediumName = medium?.get("radiomedium")?.split(".").at(-1) ?? "";
  if (medium !== undefined && (/^UDGM/i.test(mediumName) || (medium.has("transmitting_range") && mediumName === "")))
    return { ...layout, unitDisk: unitDiskOf(medium) };
  return {
    ...layout,
    warnings: [`${fileName}: its radio medium is not UDGM, so the links come from our path-loss model`],
  };
}

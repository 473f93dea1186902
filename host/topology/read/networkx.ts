// NetworkX's edge lists, in which each line ends with the edge's attributes: `0 1 {'weight': 3}`.

import { readLoneNumber } from "../../kernel/numbers.js";
import type { Layout } from "../layout.js";
import { type ColumnName, columnNamed, headerOf } from "./header.js";
import { COMMENT, forEachLine } from "./lines.js";
import type { Source } from "./source.js";
import { readSurvey } from "./survey.js";

interface Edge {
  readonly line: number;
  readonly ends: readonly string[];
  readonly attributes: ReadonlyMap<string, string>;
}

// The nodes of a grid graph are tuples, such as (0, 1).
const ID = String.raw`(\([^()\t]*\)|[^\s,;{]+)`;
const EDGE = new RegExp(String.raw`^${ID}[\s,;]+${ID}(?:[\s,;]+\{(.*)\})?(?:\s#.*)?$`);
// NumPy's numbers are written as np.float64(0.5).
const ATTRIBUTE = /'([^']*)': *(?:np\.\w+\()?(?:'([^'\t]*)'|([^,)\t]*))/g;
const OF_A_LINK: readonly (ColumnName | undefined)[] = [
  "gain",
  "rssi",
  "power",
  "loss",
  "delivery",
  "failure",
  "sent",
  "received",
  "lost",
  "noise",
  "channel",
  "frequency",
];

function forEachEdgeLine({ text }: Source, visit: (content: string, line: number) => boolean): void {
  forEachLine(text, (whole, line) => {
    const content = whole.trim().replace(/\s+/g, " ");
    return content === "" || COMMENT.test(content) || visit(content, line);
  });
}

export function isNetworkxList(source: Source): boolean {
  let isList = false;
  forEachEdgeLine(source, (content) => {
    isList = /^(?:$|')/.test(EDGE.exec(content)?.[3] ?? "none");
    return false;
  });
  return isList;
}

function edgesOf(source: Source): Edge[] {
  const edges: Edge[] = [];
  forEachEdgeLine(source, (content, line) => {
    source.checkElement(line, 0, edges.length + 1);
    const [, from, to, data = ""] = EDGE.exec(content) ?? [];
    if (from === undefined)
      throw source.error(line, "an edge is two ids without spaces, then its attributes in braces");
    const attributes = new Map(Array.from(data.matchAll(ATTRIBUTE), ([, name, text, bare]) => [name, text ?? bare]));
    edges.push({ line, ends: [from, to], attributes });
    return true;
  });
  return edges;
}

/** A weight may be anything, such as a cost or a distance, so only its range can tell. */
function columnOfWeights(edges: readonly Edge[]): "delivery" | "gain" | undefined {
  const weights = edges.flatMap(({ attributes }) => attributes.get("weight") ?? []).map(readLoneNumber);
  if (weights.length === 0) return undefined;
  if (weights.every((weight) => weight >= 0 && weight <= 1)) return "delivery";
  return weights.every((weight) => weight < 0) ? "gain" : undefined;
}

export function readNetworkxList(source: Source): Layout {
  const edges = edgesOf(source);
  const names = [...new Set(edges.flatMap(({ attributes }) => [...attributes.keys()]))];
  const nameByKind = new Map(names.toReversed().map((name) => [columnNamed(name)?.name, name]));
  const used = OF_A_LINK.flatMap((kind) => nameByKind.get(kind) ?? []);
  const heads = ["src", "dst", ...used];
  const ofWeights = used.length === 0 ? columnOfWeights(edges) : undefined;
  if (ofWeights !== undefined) {
    used.push("weight");
    heads.push(ofWeights);
    source.warn(`its weights are read as each link's ${ofWeights}; rename the attribute to have it left out`);
  }
  source.warnLeftOut(
    "attributes",
    names.filter((name) => !used.includes(name)),
  );
  // NetworkX takes a missing weight for 1.
  const missing = ofWeights === "delivery" ? "1" : "";
  // Each edge keeps its line, for messages.
  const rows = edges.map(
    ({ line, ends, attributes }, index) =>
      "\n".repeat(line - (edges[index - 1]?.line ?? 1)) +
      [...ends, ...used.map((name) => attributes.get(name) ?? missing)].join("\t"),
  );
  const tabulated = source.tabulated(rows.join(""));
  return readSurvey(tabulated, headerOf(tabulated.table, { line: 0, cells: heads }), "graph");
}

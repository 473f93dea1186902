// Tells from its values what a table without a header holds. Where two readings fit, it asks.

import { LIMITS } from "../../kernel/limits.js";
import { looksNumeric, readLoneNumber } from "../../kernel/numbers.js";
import type { BareStart } from "./bare-rows.js";
import { idKey, isWholeNumber } from "./node-ids.js";
import type { Source } from "./source.js";

export type BareFormat = "positions" | "xyz" | "triples" | "edges" | "mobility";
type Cells = readonly string[];

/** A reading, and the other one that the user should hear of if there is room for doubt. */
type Verdict =
  { readonly format: BareFormat; readonly unless?: BareFormat } | { readonly either: readonly BareFormat[] };

// Hardly any radio link loses less.
const STRONGEST_LINK_DB = -20;

const isName = (cell = ""): boolean => cell !== "" && !looksNumeric(cell);
const isId = (cell = ""): boolean => isWholeNumber(cell) || isName(cell);
const isNegative = (cell = ""): boolean => /^[-−–]/.test(cell);
const numberIn = (cell = ""): number => readLoneNumber(cell.replace(",", "."));
const isMost = (rows: readonly Cells[], test: (cells: Cells, index: number) => boolean): boolean =>
  rows.filter(test).length * 2 > rows.length;
const distinctIn = (rows: readonly Cells[], column: number): Set<string> =>
  new Set(rows.map((cells) => idKey(cells[column] ?? "")));

function spanOf(ids: ReadonlySet<string>): number {
  const numbers = [...ids].map(Number);
  return numbers.reduce((a, b) => Math.max(a, b)) - numbers.reduce((a, b) => Math.min(a, b)) + 1;
}

/** How the first two columns fare as the ends of links. Coordinates seldom make one piece with no gap in its ids. */
function graphOf(rows: readonly Cells[]): { hasLoops: boolean; isConnected: boolean; isGapless: boolean } {
  const parents = new Map<string, string>();
  const rootOf = (id: string): string => {
    let root = id;
    for (let parent = parents.get(root); parent !== undefined; parent = parents.get(root)) {
      parents.set(root, parents.get(parent) ?? parent);
      root = parents.get(root) ?? parent;
    }
    return root;
  };
  const ids = new Set<string>();
  let hasLoops = false;
  for (const cells of rows) {
    const [from, to] = [idKey(cells[0]), idKey(cells[1] ?? "")];
    ids.add(from).add(to);
    hasLoops ||= from === to;
    if (rootOf(from) !== rootOf(to)) parents.set(rootOf(from), rootOf(to));
  }
  // Of a longer file only the start is here, and it holds too many rows for positions.
  const isWhole = rows.length <= LIMITS.nodes;
  return {
    hasLoops,
    isConnected: !isWhole || parents.size === ids.size - 1,
    isGapless: !isWhole || spanOf(ids) === ids.size,
  };
}

function ofTwoColumns(rows: readonly Cells[]): Verdict {
  if (!rows.every(([from, to]) => isId(from) && isId(to))) {
    // Such as 2e0, which is a whole number and might not be the id 2.
    const areWhole = rows.flat().every((cell) => Number.isInteger(numberIn(cell)) && !isNegative(cell));
    return { format: "positions", unless: areWhole ? "edges" : undefined };
  }
  const { hasLoops, isConnected, isGapless } = graphOf(rows);
  if (rows.some((cells) => cells.some(isName)))
    return { format: isConnected || isMost(rows, (cells) => cells.every(isName)) ? "edges" : "positions" };
  const [[nodeCount, linkCount], ...rest] = rows;
  const mayCount =
    Number(linkCount) === rest.length && Number(nodeCount) === new Set(rest.flat().map(idKey)).size && !hasLoops;
  if (isConnected && isGapless && !hasLoops && !mayCount) return { format: "edges", unless: "positions" };
  if (Number(isConnected) + Number(isGapless) + Number(!hasLoops) >= 2) return { either: ["edges", "positions"] };
  return { format: "positions", unless: hasLoops ? undefined : "edges" };
}

/** Positions name each node once; links name a second node and have a negative gain. */
function ofGains(rows: readonly Cells[], idsRepeat: boolean): Verdict | undefined {
  const isLink = ([, to, gain]: Cells): boolean => isId(to) && (isNegative(gain) || numberIn(gain) === 0);
  if (!rows.some(([, , gain]) => isNegative(gain))) return undefined;
  if (idsRepeat || rows.some((cells) => isLink(cells) && isName(cells[1])))
    return isMost(rows, isLink) ? { format: "triples" } : undefined;
  return rows.every(isLink) && rows.length <= LIMITS.nodes ? { either: ["triples", "positions"] } : undefined;
}

function ofEdges(rows: readonly Cells[], idsRepeat: boolean): Verdict | undefined {
  if (!rows.every(([, to]) => isId(to))) return undefined;
  if (isMost(rows, ([, , share = ""]) => share.endsWith("%"))) return { format: "edges" };
  const { hasLoops, isConnected, isGapless } = graphOf(rows);
  const values = rows.map(([, , share]) => numberIn(share));
  const areShares = values.every((value) => value >= 0 && value <= 1) && values.some((value) => value > 0);
  const either = ["edges", idsRepeat ? "xyz" : "positions"] as const;
  if (!areShares) {
    const isWeighted = isConnected && !hasLoops && (isGapless || idsRepeat) && values.every((value) => value > 0);
    if (!isWeighted || rows.length <= 2) return undefined;
    // A grid's x may name another node in every row by chance, but hardly ever an earlier one, as a parent is.
    const mayBeGrid = !idsRepeat && rows.some(([from, to]) => numberIn(to) > numberIn(from));
    return mayBeGrid ? { format: "positions", unless: "edges" } : { either };
  }
  if (isMost(rows, ([, to]) => isName(to))) return { format: "edges" };
  const isGrid = hasLoops && new Set(values).size === 1;
  if (idsRepeat && (isGapless || (isConnected && !hasLoops))) return isGrid ? { either } : { format: "edges" };
  if (hasLoops) return undefined;
  if (isConnected && isGapless && values.some((value) => value % 1 > 0))
    return { format: "edges", unless: "positions" };
  return isConnected || isGapless || values.every((value) => value % 1 > 0) ? { either } : undefined;
}

/** Ids are whole numbers or names. Most of them count up by one, which coordinates seldom do. */
function ofStrangeIds(rows: readonly Cells[], width: number): Verdict | undefined {
  if (rows.every(([id]) => isId(id) || id === "") || rows.some(([id]) => isName(id))) return undefined;
  const isCounting = isMost(
    rows,
    ([id], index) =>
      Number.isInteger(numberIn(id)) && (index === 0 || numberIn(id) === numberIn(rows[index - 1][0]) + 1),
  );
  if (rows.every(([id]) => Number.isInteger(numberIn(id))))
    return isCounting ? undefined : { either: width === 3 ? ["xyz", "positions"] : ["positions"] };
  if (width === 4) return { either: ["positions"] };
  return isCounting ? { either: ["xyz", "positions"] } : { format: "xyz", unless: "positions" };
}

function ofThreeColumns(rows: readonly Cells[]): Verdict {
  const ids = distinctIn(rows, 0);
  const idsRepeat = ids.size < rows.length;
  const verdict = ofStrangeIds(rows, 3) ?? ofGains(rows, idsRepeat) ?? ofEdges(rows, idsRepeat);
  return verdict ?? { format: "positions", unless: spanOf(ids) > 3 * ids.size ? "xyz" : undefined };
}

function ofFourColumns(rows: readonly Cells[]): Verdict {
  const senders = distinctIn(rows, 0);
  const isLink = ([from, to = "", ...values]: Cells): boolean =>
    isId(to) && idKey(to) !== idKey(from) && values.some((cell) => numberIn(cell) <= STRONGEST_LINK_DB);
  const lastTimesS = new Map<string, number>();
  let [timesRise, startCount] = [true, 0];
  for (const [id, time] of rows) {
    const [timeS, lastS] = [numberIn(time), lastTimesS.get(idKey(id))];
    timesRise &&= isWholeNumber(id) && timeS >= (lastS ?? 0);
    if (lastS === undefined && timeS === numberIn(rows[0][1])) startCount++;
    lastTimesS.set(idKey(id), timeS);
  }
  // Links with a 0 for each sender's first receiver would have node 0 send to itself.
  const allStartAtZero = timesRise && startCount === senders.size && numberIn(rows[0][1]) === 0 && senders.has("0");
  if (
    !allStartAtZero &&
    isMost(rows, isLink) &&
    isMost(rows, ([, to = ""]) => senders.has(idKey(to)) || isName(to)) &&
    distinctIn(rows, 1).size > 1
  )
    return { either: ["positions", "mobility"] };
  const strange = ofStrangeIds(rows, 4);
  if (strange !== undefined) return strange;

  const idsRepeat = senders.size < rows.length;
  const isStill = rows.every(([, time]) => numberIn(time) === 0);
  if (!timesRise || (isStill && idsRepeat)) return { format: "positions" };
  // Nodes in a line along y, at one height. Either way the distances are the same, and Cooja's files write 0.0.
  const isLine = distinctIn(rows, 3).size === 1 && rows.every(([, time]) => time === "0");
  if (isStill)
    return isLine ? { format: "positions", unless: "mobility" } : { format: "mobility", unless: "positions" };
  if (!idsRepeat) return { format: "positions" };
  return startCount * 2 > senders.size ? { format: "mobility" } : { either: ["mobility", "positions"] };
}

function describe(format: BareFormat, width: number): string {
  const readings: Record<BareFormat, string> = {
    positions: `positions (${["x y", "id x y", "id x y z"][width - 2]})`,
    xyz: "positions (x y z)",
    triples: "links (src dst dB)",
    edges: `links (src dst${width === 3 ? " delivery" : ""})`,
    mobility: "Cooja's moves (node time x y)",
  };
  return readings[format];
}

export function formatOfBareRows(source: Source, { first, width }: BareStart): BareFormat {
  const { table } = source;
  const sample = table.sample.filter((row) => row.line >= first.line).map((row) => row.cells);
  // The usual long file is plain from its start.
  const early =
    width === 3 && !ofStrangeIds(sample, 3) && distinctIn(sample, 0).size < sample.length && ofGains(sample, true);
  const rows: Cells[] = [];
  if (!early) table.forEachRow(first.line, ({ cells }) => rows.push(cells) <= LIMITS.nodes);
  const verdict = early || [ofTwoColumns, ofThreeColumns, ofFourColumns][width - 2](rows);
  if ("format" in verdict) {
    const { format, unless } = verdict;
    if (unless !== undefined)
      source.warn(
        `it has no header, and is read as ${describe(format, width)}; --format ${unless} reads it as ${describe(unless, width)}`,
      );
    return format;
  }
  const readings = verdict.either.map((format) => describe(format, width)).join(" and ");
  const flags = verdict.either.map((format) => `--format ${format}`).join(" or ");
  throw source.error(
    undefined,
    width === 4
      ? `its four columns have more than one reading: add a header that names them, such as src dst rssi pdr, or give ${flags} for ${readings}`
      : `its ${width === 2 ? "two" : "three"} columns fit both ${readings}: say which with ${flags}, or add a header`,
  );
}

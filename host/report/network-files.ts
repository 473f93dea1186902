import { InputError, quote } from "../kernel/errors.js";
import type { Network } from "../scenario/network.js";
import { ratioToDb } from "../topology/link-table.js";
import { csvLines } from "./csv.js";

const LINES_PER_CHUNK = 10_000;

function rounded(db: number): number {
  return Number(db.toFixed(4));
}

function* chunked<Item>(items: Iterable<Item>, write: (chunk: Item[]) => string): Generator<string> {
  let chunk: Item[] = [];
  for (const item of items) {
    if (chunk.push(item) < LINES_PER_CHUNK) continue;
    yield write(chunk);
    chunk = [];
  }
  yield write(chunk);
}

function* linksOf({ links }: Network): Generator<[from: number, to: number, gainDb: number, delivery: number]> {
  for (let from = 0; from < links.nodeCount; from++) {
    for (let link = links.start[from]; link < links.end[from]; link++) {
      yield [from, links.target[link], rounded(ratioToDb(links.gain[link])), rounded(links.delivery[link])];
    }
  }
}

/** TOSSIM's own form. Its radio model ignores the last number of a noise line. */
function* gainLines(network: Network): Generator<string> {
  const { labels, noiseFloorDbm } = network;
  for (const [from, to, gainDb] of linksOf(network)) yield `gain\t${labels[from]}\t${labels[to]}\t${gainDb}\n`;
  for (const [node, label] of labels.entries()) yield `noise\t${label}\t${rounded(noiseFloorDbm[node])}\t0\n`;
}

function* linkRows(network: Network): Generator<unknown[]> {
  const { labels, noiseFloorDbm } = network;
  yield ["src", "dst", "gain_db", "delivery", "noise_dbm"];
  for (const [from, to, gainDb, delivery] of linksOf(network))
    yield [labels[from], labels[to], gainDb, delivery, rounded(noiseFloorDbm[to])];
  // A row from a node to itself is no link, and keeps a node that nobody reaches in the network.
  const isReached = new Set(network.links.target);
  for (const [node, label] of labels.entries())
    if (!isReached.has(node)) yield [label, label, 0, 0, rounded(noiseFloorDbm[node])];
}

export const NETWORK_WRITERS = {
  gains(network: Network): Iterable<string> {
    const awkward = network.labels.find((label) => /[\s,;|"#]/.test(label));
    if (awkward !== undefined)
      throw new InputError(`a gain file cannot hold the id ${quote(awkward)}: write links instead`);
    return chunked(gainLines(network), (lines) => lines.join(""));
  },
  links: (network: Network): Iterable<string> => chunked(linkRows(network), csvLines),
  positions({ labels, layout: { positions } }: Network): Iterable<string> {
    if (positions === undefined)
      throw new InputError("this topology has only links, and no positions: write gains or links");
    return chunked([["id", "x", "y", "z"], ...positions.map(({ x, y, z }, node) => [labels[node], x, y, z])], csvLines);
  },
};

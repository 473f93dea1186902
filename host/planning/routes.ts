import { PriorityQueue } from "../kernel/priority-queue.js";
import { type LinkQuality, USABLE_CHANCE, WEAK_CHANCE } from "./link-quality.js";

export const NO_NODE = -1;

// Far too small to outweigh a real difference: among equal routes, the one with stronger links wins.
const TIE_BREAK_ETX = 1e-19;

/** Least-ETX trees over usable links, and over weak ones for the nodes that those leave out. ETX is the expected number of tries. */
export class RouteForest {
  /** By node: the next hop, or `NO_NODE` for a root and for a node with no path. */
  readonly parent: Int32Array;
  /** By node: where its path ends, or `NO_NODE`. */
  readonly root: Int32Array;
  readonly hops: Int32Array;
  readonly etx: Float64Array;
  /** The nodes whose paths have a weak link. */
  readonly weaklyJoined: number[] = [];
  private joinedCount = 0;
  private readonly queue: PriorityQueue;

  constructor(private readonly quality: LinkQuality) {
    const { nodeCount } = quality;
    this.parent = new Int32Array(nodeCount).fill(NO_NODE);
    this.root = new Int32Array(nodeCount).fill(NO_NODE);
    this.hops = new Int32Array(nodeCount);
    this.etx = new Float64Array(nodeCount).fill(Number.POSITIVE_INFINITY);
    this.queue = new PriorityQueue(nodeCount);
  }

  /** Joins every node that has no path yet to the nearest of `roots` that it can reach. */
  growFrom(roots: readonly number[]): this {
    for (const node of roots) this.etx[node] = 0;
    const wellJoined = this.spread(roots, USABLE_CHANCE);
    if (this.joinedCount < this.quality.nodeCount)
      for (const node of this.spread(wellJoined, WEAK_CHANCE)) this.weaklyJoined.push(node);
    return this;
  }

  /** Dijkstra's search. Returns the nodes that it joined. */
  private spread(starts: readonly number[], leastChance: number): number[] {
    const { parent, root, hops, etx, queue, quality } = this;
    const joined: number[] = [];
    for (const node of starts) queue.set(node, etx[node]);
    while (queue.leastKey() < Number.POSITIVE_INFINITY) {
      const node = queue.pop();
      if (root[node] === NO_NODE) joined.push(node);
      root[node] = parent[node] === NO_NODE ? node : root[parent[node]];
      const { start, end, target, gain } = quality.linksOf(node);
      for (let back = start[node]; back < end[node]; back++) {
        const child = target[back];
        if (root[child] !== NO_NODE || etx[child] < etx[node] + 1) continue;
        const chance = quality.exchangeChance(child, node, back);
        const cost = etx[node] + 1 / chance + TIE_BREAK_ETX / gain[back];
        if (chance < leastChance || cost >= etx[child]) continue;
        etx[child] = cost;
        parent[child] = node;
        hops[child] = hops[node] + 1;
        queue.set(child, cost);
      }
    }
    this.joinedCount += joined.length;
    return joined;
  }

  get deepestHops(): number {
    return this.hops.reduce((a, b) => Math.max(a, b));
  }

  /** From the node to its root. */
  pathFrom(source: number): number[] {
    const path = [source];
    for (let node = this.parent[source]; node !== NO_NODE; node = this.parent[node]) path.push(node);
    return path;
  }
}

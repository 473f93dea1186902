import { PriorityQueue } from "../kernel/priority-queue.js";
import { type LinkQuality, USABLE_CHANCE } from "./link-quality.js";

export const NO_NODE = -1;

// Far too small to outweigh a real difference: among equal routes, the one with stronger links wins.
const TIE_BREAK_ETX = 1e-19;

/** Least-ETX trees over usable links. ETX is the expected number of tries. */
export class RouteForest {
  /** By node: the next hop, or `NO_NODE` for a root and for a node with no path. */
  readonly parent: Int32Array;
  /** By node: where its path ends, or `NO_NODE`. */
  readonly root: Int32Array;
  readonly hops: Int32Array;
  readonly etx: Float64Array;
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
    const { parent, root, hops, etx, queue, quality } = this;
    for (const node of roots) {
      etx[node] = 0;
      queue.set(node, 0);
    }
    while (queue.leastKey() < Number.POSITIVE_INFINITY) {
      const node = queue.pop();
      root[node] = parent[node] === NO_NODE ? node : root[parent[node]];
      const { start, end, target, gain } = quality.linksOf(node);
      for (let back = start[node]; back < end[node]; back++) {
        const child = target[back];
        if (root[child] !== NO_NODE || etx[child] < etx[node] + 1) continue;
        const chance = quality.exchangeChance(child, node, back);
        const cost = etx[node] + 1 / chance + TIE_BREAK_ETX / gain[back];
        if (chance < USABLE_CHANCE || cost >= etx[child]) continue;
        etx[child] = cost;
        parent[child] = node;
        hops[child] = hops[node] + 1;
        queue.set(child, cost);
      }
    }
    return this;
  }

  /** From the node to its root. */
  pathFrom(source: number): number[] {
    const path = [source];
    for (let node = this.parent[source]; node !== NO_NODE; node = this.parent[node]) path.push(node);
    return path;
  }
}

import { filledFrom } from "../kernel/priority-queue.js";

const NO_EDGE = -1;

/** Dinic's algorithm, without recursion. An edge and its reverse differ in the lowest bit of their index. */
export class FlowNetwork {
  private readonly firstEdge: Int32Array;
  private nextEdge: Int32Array = new Int32Array(64);
  private head: Int32Array = new Int32Array(64);
  private room: Float64Array = new Float64Array(64);
  private edgeCount = 0;

  constructor(private readonly vertexCount: number) {
    this.firstEdge = new Int32Array(vertexCount).fill(NO_EDGE);
  }

  addEdge(from: number, to: number, capacity: number): void {
    if (this.edgeCount === this.head.length) {
      this.nextEdge = filledFrom(this.nextEdge, new Int32Array(2 * this.edgeCount));
      this.head = filledFrom(this.head, new Int32Array(2 * this.edgeCount));
      this.room = filledFrom(this.room, new Float64Array(2 * this.edgeCount));
    }
    this.addArc(from, to, capacity);
    this.addArc(to, from, 0);
  }

  /** Every path from the source must have an edge of finite capacity. */
  maxFlow(source: number, sink: number): number {
    let total = 0;
    for (let level = this.levelsFrom(source, sink); level[sink] > 0; level = this.levelsFrom(source, sink))
      total += this.blockingFlow(source, sink, level);
    return total;
  }

  private addArc(from: number, to: number, capacity: number): void {
    this.head[this.edgeCount] = to;
    this.room[this.edgeCount] = capacity;
    this.nextEdge[this.edgeCount] = this.firstEdge[from];
    this.firstEdge[from] = this.edgeCount++;
  }

  /** From 1 at the source; 0 for what is not reached before the sink. */
  private levelsFrom(source: number, sink: number): Int32Array {
    const { firstEdge, nextEdge, head, room } = this;
    const level = new Int32Array(this.vertexCount);
    const queue = new Int32Array(this.vertexCount);
    level[source] = 1;
    queue[0] = source;
    for (let taken = 0, queued = 1; taken < queued && level[sink] === 0; taken++) {
      for (let edge = firstEdge[queue[taken]]; edge !== NO_EDGE; edge = nextEdge[edge]) {
        if (room[edge] === 0 || level[head[edge]] > 0) continue;
        level[head[edge]] = level[queue[taken]] + 1;
        queue[queued++] = head[edge];
      }
    }
    return level;
  }

  private blockingFlow(source: number, sink: number, level: Int32Array): number {
    const { nextEdge, head, room } = this;
    const current = this.firstEdge.slice();
    const path: number[] = [];
    let total = 0;
    for (let vertex = source; ; ) {
      if (vertex === sink) {
        const pushed = path.reduce((least, edge) => Math.min(least, room[edge]), Number.POSITIVE_INFINITY);
        for (const edge of path) {
          room[edge] -= pushed;
          room[edge ^ 1] += pushed;
        }
        total += pushed;
        path.length = 0;
        vertex = source;
      }
      let edge = current[vertex];
      while (edge !== NO_EDGE && (room[edge] === 0 || level[head[edge]] !== level[vertex] + 1)) edge = nextEdge[edge];
      current[vertex] = edge;
      if (edge !== NO_EDGE) {
        path.push(edge);
        vertex = head[edge];
        continue;
      }
      const back = path.pop();
      if (back === undefined) return total;
      level[vertex] = 0;
      vertex = head[back ^ 1];
    }
  }
}

// The most packets that any scheduler could deliver in a round: the maximum flow through the network unrolled
// in time. It allows every link that a frame could cross, no loss, no interference, and no gap between frames.

import { LIMITS } from "../kernel/limits.js";
import { FlowNetwork } from "./max-flow.js";

export interface Round {
  readonly period: number;
  readonly deadline: number;
  /** By node, 1 to `period`. */
  readonly activeSlot: readonly number[];
  /** By node. Empty for a sink, and for a node with no path to one. */
  readonly nextHops: readonly (readonly number[])[];
  readonly sinks: readonly number[];
  readonly packetsPerSource: number;
  readonly bufferPackets: number;
  readonly framesPerSlot: number;
}

const [SOURCE, SINK] = [0, 1];
const UNLIMITED = Number.POSITIVE_INFINITY;
const FIRST_PERIODS = 8;

// A node's vertices in each period. What arrives in its slot goes on within that slot, or into the buffer.
enum Part {
  Arriving,
  Received,
  Leaving,
}

function flowWithin(periods: number, { period, deadline, activeSlot, nextHops, sinks, ...sizes }: Round): number {
  const nodeCount = activeSlot.length;
  const logOf = (node: number): number => 2 + node;
  const vertex = (node: number, turn: number, part: Part): number => 2 + nodeCount + 3 * (node * periods + turn) + part;
  const listens = (node: number, turn: number): boolean =>
    turn < periods && activeSlot[node] + turn * period <= deadline;
  const network = new FlowNetwork(vertex(nodeCount, 0, 0));
  // Built backwards: a search from the sinks ends at the nearest packets, and need not visit a large network whole.
  const join = (from: number, to: number, capacity: number): void => network.addEdge(to, from, capacity);
  for (const sink of sinks)
    for (let turn = 0; listens(sink, turn); turn++) join(vertex(sink, turn, Part.Arriving), SINK, sizes.framesPerSlot);
  for (const [node, others] of nextHops.entries()) {
    if (others.length === 0) continue;
    join(SOURCE, logOf(node), sizes.packetsPerSource);
    for (let turn = 0; turn < periods; turn++) {
      const [received, leaving] = [vertex(node, turn, Part.Received), vertex(node, turn, Part.Leaving)];
      if (listens(node, turn)) join(vertex(node, turn, Part.Arriving), received, sizes.framesPerSlot);
      join(received, leaving, sizes.bufferPackets);
      join(logOf(node), leaving, UNLIMITED);
      if (turn + 1 < periods) join(leaving, vertex(node, turn + 1, Part.Received), UNLIMITED);
      for (const other of others) {
        const otherTurn = activeSlot[other] < activeSlot[node] ? turn + 1 : turn;
        if (listens(other, otherTurn))
          join(
            activeSlot[other] === activeSlot[node] ? received : leaving,
            vertex(other, otherTurn, Part.Arriving),
            UNLIMITED,
          );
      }
    }
    // Own packets need not wait for the node's first slot.
    for (const other of others)
      if (activeSlot[other] <= activeSlot[node] && listens(other, 0))
        join(logOf(node), vertex(other, 0, Part.Arriving), UNLIMITED);
    for (let turn = 1; turn < periods; turn++) {
      for (const other of others)
        if (activeSlot[other] === activeSlot[node] && listens(other, turn))
          join(logOf(node), vertex(other, turn, Part.Arriving), UNLIMITED);
    }
  }
  return network.maxFlow(SINK, SOURCE);
}

/** Undefined where the unrolled network would pass its limit. */
export function mostDeliverable(round: Round): number | undefined {
  const allPeriods = Math.ceil(round.deadline / round.period);
  const offered = round.nextHops.filter((others) => others.length > 0).length * round.packetsPerSource;
  const edgesPerPeriod = round.nextHops.reduce((edges, others) => edges + others.length + 4, 0);
  // A long deadline need only be unrolled until everything has arrived.
  for (
    let periods = Math.min(FIRST_PERIODS, allPeriods);
    periods * edgesPerPeriod <= LIMITS.ceilingEdges;
    periods = Math.min(4 * periods, allPeriods)
  ) {
    const flow = flowWithin(periods, round);
    if (flow === offered || periods === allPeriods) return flow;
  }
  return undefined;
}

import { type Kernel, NS_PER_SECOND } from "../../kernel/kernel.js";
import { between, distanceM, type Position } from "../../topology/layout.js";
import type { Terrain } from "../../topology/terrain.js";
import type { LinkControl } from "./link-control.js";

export interface Leg {
  readonly to: Position;
  /** Infinity for a jump. */
  readonly speedMps: number;
  /** On arrival. */
  readonly pauseS: number;
}

/** Where a node is as time goes on. */
export interface Course {
  readonly isOver: boolean;
  /** Times never go back. */
  positionAt(nowS: number): Position;
}

// On a field with no extent, legs take no time at all.
const MAX_LEGS_PER_STEP = 10_000;

/** One node's way along its legs, in straight lines. */
class Journey implements Course {
  isOver = false;
  private leg: Leg;
  private departureS: number;
  private arrivalS: number;

  constructor(
    private from: Position,
    private readonly legs: Iterator<Leg>,
    startS: number,
    private readonly stopS: number,
  ) {
    this.leg = { to: from, speedMps: 1, pauseS: 0 };
    this.departureS = startS;
    this.arrivalS = startS;
  }

  positionAt(nowS: number): Position {
    const timeS = Math.min(nowS, this.stopS);
    for (
      let count = 0;
      !this.isOver && timeS >= this.arrivalS + this.leg.pauseS && count < MAX_LEGS_PER_STEP;
      count++
    ) {
      const next = this.legs.next();
      this.isOver = next.done === true;
      if (next.done) break;
      [this.from, this.departureS] = [this.leg.to, this.arrivalS + this.leg.pauseS];
      this.leg = next.value;
      this.arrivalS = this.departureS + distanceM(this.from, this.leg.to) / this.leg.speedMps;
    }
    this.isOver ||= nowS >= this.stopS;
    const { from, leg } = this;
    if (timeS >= this.arrivalS) return leg.to;
    return between(from, leg.to, (timeS - this.departureS) / (this.arrivalS - this.departureS));
  }
}

/** Moves nodes in steps of time, and their links with them. While nobody moves, it costs nothing. */
export class Mobility {
  /** Called after each step in which somebody moved. */
  readonly afterMoves = new Set<() => void>();
  private readonly journeys = new Map<number, Course>();
  private isStepping = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly terrain: Terrain,
    private readonly links: LinkControl,
    private readonly stepNs: number,
  ) {}

  send(
    nodes: readonly number[],
    legsOf: (node: number) => Iterator<Leg>,
    stopS: number = Number.POSITIVE_INFINITY,
  ): void {
    const nowS = this.kernel.nowNs / NS_PER_SECOND;
    this.follow(nodes, (node, from) => new Journey(from, legsOf(node), nowS, stopS));
  }

  /** Ends the nodes' earlier journeys. */
  follow(nodes: readonly number[], courseOf: (node: number, from: Position) => Course): void {
    this.advance(nodes);
    for (const node of nodes) this.journeys.set(node, courseOf(node, this.terrain.positions[node]));
    this.advance(nodes);
    this.keepStepping();
  }

  private keepStepping(): void {
    if (this.isStepping || this.journeys.size === 0) return;
    this.isStepping = true;
    this.kernel.at(this.kernel.nowNs + this.stepNs, () => {
      this.isStepping = false;
      this.advance(this.journeys.keys());
      this.keepStepping();
    });
  }

  private advance(nodes: Iterable<number>): void {
    let hasMoved = false;
    for (const node of nodes) {
      const journey = this.journeys.get(node);
      if (journey === undefined) continue;
      const position = journey.positionAt(this.kernel.nowNs / NS_PER_SECOND);
      if (journey.isOver) this.journeys.delete(node);
      if (position === this.terrain.positions[node]) continue;
      hasMoved = true;
      this.terrain.move(node, position, (from, to, gainDb, delivery) => this.links.update(from, to, gainDb, delivery));
    }
    if (hasMoved) for (const listener of this.afterMoves) listener();
  }
}

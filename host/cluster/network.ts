import { type Kernel, secondsToNs } from "../kernel/kernel.js";
import { Random } from "../kernel/random.js";
import type { Message } from "./port.js";

/** What takes a message from one process to another. */
export interface Carrier {
  readonly kernel: Kernel;
  /** See `Port.delayS`. */
  readonly delayS: number;
  /** Calls `arrive` at most once. */
  carry(from: number, to: number, message: Message, arrive: (message: Message) => void): void;
}

/** Each message takes from a third of `delayS` to all of it, and those between two processes keep their order. */
export class Lan implements Carrier {
  private readonly random: Random;
  private readonly lastArrivalNs = new Map<number, number>();

  constructor(
    readonly kernel: Kernel,
    seed: number,
    readonly delayS: number,
  ) {
    this.random = new Random(seed, "lan");
  }

  carry(from: number, to: number, message: Message, arrive: (message: Message) => void): void {
    const pair = from * 2 ** 20 + to;
    const ownNs = this.kernel.nowNs + secondsToNs(this.delayS * this.random.between(1 / 3, 1));
    const atNs = Math.max(ownNs, this.lastArrivalNs.get(pair) ?? 0);
    this.lastArrivalNs.set(pair, atNs);
    this.kernel.at(atNs, () => {
      if (this.lastArrivalNs.get(pair) === atNs) this.lastArrivalNs.delete(pair);
      arrive(message);
    });
  }
}

/** The chance of each, for every message. */
export interface Noise {
  readonly loss: number;
  readonly duplication: number;
  readonly reordering: number;
}

export interface Partition {
  readonly side: ReadonlySet<number>;
  /** Only what that side sends is lost. */
  readonly isOneWay: boolean;
}

// A message that is held back comes up to this many delays late, most of them far fewer.
const LONGEST_HOLD_IN_DELAYS = 10_000;

/** Adds faults to any carrier. */
export class FaultyNetwork {
  readonly partitions = new Set<Partition>();
  /** Messages that the noise has lost, doubled or held back. */
  disturbedCount = 0;
  private readonly random: Random;

  constructor(
    private readonly carrier: Carrier,
    seed: number,
    public noise: Noise,
    private readonly longestHoldS: number,
  ) {
    this.random = new Random(seed, "network faults");
  }

  send(from: number, to: number, message: Message, arrive: (message: Message) => void): void {
    const { noise, carrier } = this;
    if (this.isCut(from, to) || this.strikes(noise.loss)) return;
    for (let copies = this.strikes(noise.duplication) ? 2 : 1; copies > 0; copies--) {
      if (this.strikes(noise.reordering)) {
        const holdS = Math.min(this.longestHoldS, carrier.delayS * LONGEST_HOLD_IN_DELAYS ** (this.random.unit() ** 2));
        carrier.kernel.at(carrier.kernel.nowNs + secondsToNs(holdS), () => carrier.carry(from, to, message, arrive));
      } else carrier.carry(from, to, message, arrive);
    }
  }

  private isCut(from: number, to: number): boolean {
    if (this.partitions.size === 0) return false;
    for (const { side, isOneWay } of this.partitions)
      if (side.has(from) !== side.has(to) && (side.has(from) || !isOneWay)) return true;
    return false;
  }

  private strikes(chance: number): boolean {
    if (chance === 0 || this.random.unit() >= chance) return false;
    this.disturbedCount++;
    return true;
  }
}

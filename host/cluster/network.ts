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

/** The chance of each, for every message. */
export interface Noise {
  readonly loss: number;
  readonly duplication: number;
  readonly reordering: number;
}

/** What lies between some processes and the rest. */
export interface Cut {
  readonly side: ReadonlySet<number>;
  /** It takes only what that side sends. */
  readonly isOneWay: boolean;
  /** Messages get through all the same. */
  readonly passes: boolean;
  /** With this it keeps what it takes, and sends that on when it heals. */
  readonly kept?: (() => void)[];
}

// A message that is held back comes up to this many delays late, most of them far fewer.
const LONGEST_HOLD_IN_DELAYS = 10_000;

/** Adds faults to any carrier. */
export class FaultyNetwork {
  /** Messages that the noise has lost, doubled or held back. */
  disturbedCount = 0;
  private readonly cuts = new Set<Cut>();
  private readonly random: Random;

  constructor(
    private readonly carrier: Carrier,
    seed: number,
    public noise: Noise,
    private readonly longestHoldS: number,
  ) {
    this.random = new Random(seed, "network faults");
  }

  /** Returns what heals it. */
  cut(cut: Cut): () => void {
    this.cuts.add(cut);
    return (): void => {
      this.cuts.delete(cut);
      for (const release of cut.kept?.splice(0) ?? []) release();
    };
  }

  send(from: number, to: number, message: Message, arrive: (message: Message) => void): void {
    const { noise, carrier } = this;
    if (this.isCut(from, to, message, arrive) || this.strikes(noise.loss)) return;
    for (let copies = this.strikes(noise.duplication) ? 2 : 1; copies > 0; copies--) {
      if (this.strikes(noise.reordering)) {
        const holdS = Math.min(this.longestHoldS, carrier.delayS * LONGEST_HOLD_IN_DELAYS ** (this.random.unit() ** 2));
        carrier.kernel.at(carrier.kernel.nowNs + secondsToNs(holdS), () => carrier.carry(from, to, message, arrive));
      } else carrier.carry(from, to, message, arrive);
    }
  }

  private isCut(from: number, to: number, message: Message, arrive: (message: Message) => void): boolean {
    if (this.cuts.size === 0) return false;
    for (const { side, isOneWay, passes, kept } of this.cuts) {
      if (side.has(from) === side.has(to) || (isOneWay && side.has(to))) continue;
      kept?.push(() => this.carrier.carry(from, to, message, arrive));
      if (!passes) return true;
    }
    return false;
  }

  private strikes(chance: number): boolean {
    if (chance === 0 || this.random.unit() >= chance) return false;
    this.disturbedCount++;
    return true;
  }
}

import { type Kernel, secondsToNs } from "../kernel/kernel.js";
import { Random } from "../kernel/random.js";
import type { Carrier } from "./network.js";
import type { Message } from "./port.js";

/** The links, both ways, between each process of one group and each of another. */
export interface Wire {
  readonly between: readonly number[];
  /** All the processes, if it is left out. */
  readonly and?: readonly number[];
  /** Added to the lan's own. */
  readonly delay_s?: number;
  readonly bandwidth_mbps?: number;
}

export interface Wiring {
  /** Of two that name a link, the later counts. */
  readonly wires: readonly Wire[];
  /** Of a link for which no wire gives one. */
  readonly bandwidthMbps?: number;
  bytesOf(message: Message): number;
}

export function transmissionS(bytes: number, bandwidthMbps: number = Number.POSITIVE_INFINITY): number {
  return (8 * bytes) / (bandwidthMbps * 1e6);
}

/** A link sends one message at a time and keeps their order. Each then takes from a third of `ownDelayS` to all of it. */
export class Lan implements Carrier {
  private readonly random: Random;
  /** Only those with a message under way. */
  private readonly links = new Map<number, { freeAtNs: number; lastArrivalNs: number }>();
  private readonly wires: readonly (Wire & { joins(from: number, to: number): boolean })[];

  constructor(
    readonly kernel: Kernel,
    seed: number,
    private readonly ownDelayS: number,
    private readonly wiring?: Wiring,
  ) {
    this.random = new Random(seed, "lan");
    this.wires = (wiring?.wires ?? []).toReversed().map((wire) => {
      const [one, other] = [new Set(wire.between), wire.and && new Set(wire.and)];
      const leads = (from: number, to: number): boolean => one.has(from) && (other?.has(to) ?? true);
      return { ...wire, joins: (from, to) => leads(from, to) || leads(to, from) };
    });
  }

  get delayS(): number {
    return this.ownDelayS + this.wires.reduce((most, wire) => Math.max(most, wire.delay_s ?? 0), 0);
  }

  carry(from: number, to: number, message: Message, arrive: (message: Message) => void): void {
    const { kernel, links, wiring } = this;
    const pair = from * 2 ** 16 + to;
    const link = links.get(pair) ?? { freeAtNs: 0, lastArrivalNs: 0 };
    const wire = this.wires.find(({ joins }) => joins(from, to));
    const mbps = wire?.bandwidth_mbps ?? wiring?.bandwidthMbps;
    const sendingS = wiring === undefined || mbps === undefined ? 0 : transmissionS(wiring.bytesOf(message), mbps);
    link.freeAtNs = Math.max(link.freeAtNs, kernel.nowNs) + secondsToNs(sendingS);
    const travelS = (wire?.delay_s ?? 0) + this.ownDelayS * this.random.between(1 / 3, 1);
    const atNs = Math.max(link.freeAtNs + secondsToNs(travelS), link.lastArrivalNs);
    link.lastArrivalNs = atNs;
    links.set(pair, link);
    kernel.at(atNs, () => {
      if (links.get(pair)?.lastArrivalNs === atNs) links.delete(pair);
      arrive(message);
    });
  }
}

import type { Noise } from "../radio/noise.js";
import { dbmToAw } from "../radio/power.js";
import type { RadioProfile } from "../radio/profile.js";
import { type LinkTable, NO_LINK } from "../topology/link-table.js";

/** A link is usable if at least this share of its exchanges succeed. */
export const USABLE_CHANCE = 0.5;
/** A node that has no usable link makes do with one as weak as this. 30 retries get most packets across it. */
export const WEAK_CHANCE = 0.01;
// No run sends enough frames for one to cross a link that is fainter.
const FAINTEST_FRAME_CHANCE = 1e-12;

export interface Station {
  readonly channel: number;
  readonly powerDbm: number;
  /** False for a mote that runs an app of its own, and so carries nobody's packets. */
  readonly takesPart: boolean;
}

/** How links fare with nobody else on the air. */
export class LinkQuality {
  readonly nodeCount: number;
  private readonly powerAw: Float64Array;
  private readonly frameChanceAt: (node: number, signalAw: number) => number;
  private readonly ackChanceAt: (node: number, signalAw: number) => number;

  constructor(
    private readonly linksByChannel: readonly LinkTable[],
    private readonly stations: readonly Station[],
    noise: Noise,
    profile: RadioProfile,
    payloadBytes: number,
  ) {
    this.nodeCount = stations.length;
    this.powerAw = Float64Array.from(stations, (station) => dbmToAw(station.powerDbm));
    this.frameChanceAt = noise.averageOf(profile.frameChance, payloadBytes, profile.airtimeNs(payloadBytes));
    this.ackChanceAt = noise.averageOf(profile.ackChance, 0, 0);
  }

  /** The table of the node's own channel. */
  linksOf(node: number): LinkTable {
    return this.linksByChannel[this.stations[node].channel];
  }

  /** The chance that a frame arrives and its ack comes back. Below `WEAK_CHANCE` it is only a bound. */
  exchangeChance(from: number, to: number, back: number = this.linksOf(to).find(to, from)): number {
    const [sender, receiver] = [this.stations[from], this.stations[to]];
    if (back === NO_LINK || sender.channel !== receiver.channel || !sender.takesPart || !receiver.takesPart) return 0;
    const links = this.linksOf(to);
    const ackChance = links.delivery[back] * this.ackChanceAt(from, this.powerAw[to] * links.gain[back]);
    if (ackChance < WEAK_CHANCE) return ackChance;
    const out = links.find(from, to);
    return out === NO_LINK
      ? 0
      : ackChance * links.delivery[out] * this.frameChanceAt(to, this.powerAw[from] * links.gain[out]);
  }

  /** Over usable links; or, for a node that has none, over weak ones. */
  usableNextHops(from: number): number[] {
    const over = (least: number): number[] =>
      this.hearersOf(from, least).filter((to) => this.exchangeChance(from, to) >= least);
    const usable = over(USABLE_CHANCE);
    return usable.length > 0 ? usable : over(WEAK_CHANCE);
  }

  /** Those that get a frame with at least that chance, whether or not their ack comes back. */
  hearersOf(from: number, leastChance: number = FAINTEST_FRAME_CHANCE): number[] {
    const { start, end, target, gain } = this.linksOf(from);
    const hears = (to: number, place: number): boolean =>
      this.frameChanceAt(to, this.powerAw[from] * gain[start[from] + place]) >= leastChance &&
      this.stations[to].takesPart &&
      this.stations[to].channel === this.stations[from].channel;
    return [...target.subarray(start[from], end[from]).filter(hears)];
  }
}

import type { Noise } from "../radio/noise.js";
import { dbmToAw } from "../radio/power.js";
import type { RadioProfile } from "../radio/profile.js";
import { type LinkTable, NO_LINK } from "../topology/link-table.js";

/** A link is usable if at least this share of its exchanges succeed. */
export const USABLE_CHANCE = 0.5;

/** How links fare with nobody else on the air. */
export class LinkQuality {
  private readonly powerAw: number;

  constructor(
    readonly links: LinkTable,
    private readonly noise: Noise,
    private readonly profile: RadioProfile,
    powerDbm: number,
    private readonly payloadBytes: number,
  ) {
    this.powerAw = dbmToAw(powerDbm);
  }

  /** The chance that a frame arrives and its ack comes back. Below `USABLE_CHANCE` it is only a bound. */
  exchangeChance(from: number, to: number, back: number = this.links.find(to, from)): number {
    if (back === NO_LINK) return 0;
    const { links, noise, profile } = this;
    const ackAw = this.powerAw * links.gain[back];
    const ackChance = links.delivery[back] * noise.meanOver(from, (noiseAw) => profile.ackChance(ackAw / noiseAw));
    if (ackChance < USABLE_CHANCE) return ackChance;
    const out = links.find(from, to);
    if (out === NO_LINK) return 0;
    const frameAw = this.powerAw * links.gain[out];
    return (
      ackChance *
      links.delivery[out] *
      noise.meanOver(to, (noiseAw) => profile.frameChance(frameAw / noiseAw, this.payloadBytes))
    );
  }

  usableNextHops(from: number): number[] {
    const { start, end, target } = this.links;
    return [...target.subarray(start[from], end[from])].filter((to) => this.exchangeChance(from, to) >= USABLE_CHANCE);
  }
}

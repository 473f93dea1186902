import { NS_PER_SECOND } from "../kernel/kernel.js";
import type { Random } from "../kernel/random.js";

export interface CrystalModel {
  readonly tickHz: number;
  /** Each crystal's drift is uniform within this, either way. */
  readonly driftPpm: number;
  /** The drift swings by this much, as a sine wave with a phase of its own, as it does with temperature. */
  readonly wanderPpm: number;
  readonly wanderPeriodS: number;
}

// One crystal's figures lie side by side.
const TICKS_AT_ZERO = 0;
const TICKS_PER_NS = 1;
const WANDER_PHASE = 2;
const FIELDS = 4;

/** The motes' oscillators. A count is a function of true time alone, so sleeping and watching cannot change it. */
export class Crystals {
  private readonly fields: Float64Array;
  private readonly wanderTicks: number;
  private readonly wanderRadiansPerNs: number;

  /** By node: a drift of its own replaces the one that is drawn. */
  constructor(model: CrystalModel, random: Random, clocks: readonly { readonly driftPpm?: number }[]) {
    const nominalTicksPerNs = model.tickHz / NS_PER_SECOND;
    this.fields = new Float64Array(clocks.length * FIELDS);
    for (const [node, { driftPpm }] of clocks.entries()) {
      this.fields[node * FIELDS + TICKS_AT_ZERO] = (random.int32() >>> 0) + random.unit();
      const drawnPpm = random.between(-1, 1) * model.driftPpm;
      this.fields[node * FIELDS + TICKS_PER_NS] = nominalTicksPerNs * (1 + (driftPpm ?? drawnPpm) * 1e-6);
      this.fields[node * FIELDS + WANDER_PHASE] = random.between(0, 2 * Math.PI);
    }
    this.wanderRadiansPerNs = (2 * Math.PI) / (model.wanderPeriodS * NS_PER_SECOND);
    this.wanderTicks = (nominalTicksPerNs * model.wanderPpm * 1e-6) / this.wanderRadiansPerNs;
  }

  /** Not wrapped; the counter is the low 32 bits. */
  ticksAt(node: number, timeNs: number): number {
    return Math.floor(this.exactTicksAt(node, timeNs));
  }

  /** The first whole nanosecond at which the count has reached `ticks`, to within rounding. */
  timeOfNs(node: number, ticks: number): number {
    const ticksPerNs = this.fields[node * FIELDS + TICKS_PER_NS];
    let timeNs = (ticks - this.fields[node * FIELDS + TICKS_AT_ZERO]) / ticksPerNs;
    if (this.wanderTicks !== 0) {
      // Each pass shrinks the miss by the wander's share of the rate, which is at most 1e-4.
      for (let pass = 0; pass < 4; pass++) timeNs += (ticks - this.exactTicksAt(node, timeNs)) / ticksPerNs;
    }
    timeNs = Math.ceil(timeNs);
    // A time too large to count in nanoseconds is past the end of any run.
    while (this.exactTicksAt(node, timeNs) < ticks && timeNs < Number.MAX_SAFE_INTEGER) timeNs++;
    return timeNs;
  }

  private exactTicksAt(node: number, timeNs: number): number {
    const { fields } = this;
    const at = node * FIELDS;
    const steady = fields[at + TICKS_AT_ZERO] + timeNs * fields[at + TICKS_PER_NS];
    if (this.wanderTicks === 0) return steady;
    return steady + this.wanderTicks * Math.sin(timeNs * this.wanderRadiansPerNs + fields[at + WANDER_PHASE]);
  }
}

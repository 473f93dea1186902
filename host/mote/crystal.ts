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

/** A mote's oscillator. Its count is a function of true time alone, so sleeping and watching cannot change it. */
export class Crystal {
  private readonly ticksAtZero: number;
  private readonly ticksPerNs: number;
  private readonly wanderTicks: number;
  private readonly wanderRadiansPerNs: number;
  private readonly wanderPhase: number;

  /** `ownDriftPpm` replaces the one that is drawn. */
  constructor(model: CrystalModel, random: Random, ownDriftPpm?: number) {
    const nominalTicksPerNs = model.tickHz / NS_PER_SECOND;
    this.ticksAtZero = (random.int32() >>> 0) + random.unit();
    const drawnPpm = random.between(-1, 1) * model.driftPpm;
    this.ticksPerNs = nominalTicksPerNs * (1 + (ownDriftPpm ?? drawnPpm) * 1e-6);
    this.wanderPhase = random.between(0, 2 * Math.PI);
    this.wanderRadiansPerNs = (2 * Math.PI) / (model.wanderPeriodS * NS_PER_SECOND);
    this.wanderTicks = (nominalTicksPerNs * model.wanderPpm * 1e-6) / this.wanderRadiansPerNs;
  }

  /** Not wrapped; the counter is the low 32 bits. */
  ticksAt(timeNs: number): number {
    return Math.floor(this.exactTicksAt(timeNs));
  }

  /** The first whole nanosecond at which the count has reached `ticks`, to within rounding. */
  timeOfNs(ticks: number): number {
    let timeNs = (ticks - this.ticksAtZero) / this.ticksPerNs;
    if (this.wanderTicks !== 0) {
      // Each pass shrinks the miss by the wander's share of the rate, which is at most 1e-4.
      for (let pass = 0; pass < 4; pass++) timeNs += (ticks - this.exactTicksAt(timeNs)) / this.ticksPerNs;
    }
    timeNs = Math.ceil(timeNs);
    // A time too large to count in nanoseconds is past the end of any run.
    while (this.exactTicksAt(timeNs) < ticks && timeNs < Number.MAX_SAFE_INTEGER) timeNs++;
    return timeNs;
  }

  private exactTicksAt(timeNs: number): number {
    const steady = this.ticksAtZero + timeNs * this.ticksPerNs;
    if (this.wanderTicks === 0) return steady;
    return steady + this.wanderTicks * Math.sin(timeNs * this.wanderRadiansPerNs + this.wanderPhase);
  }
}

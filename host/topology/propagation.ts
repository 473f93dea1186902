import { Random, RandomField } from "../kernel/random.js";
import type { PathLoss } from "./layout.js";

/** Turns distances into links. */
export interface Propagation {
  /** No link that is at least `minGainDb` strong is longer than this. */
  reachM(minGainDb: number): number;
  /** What distance alone does. */
  meanGainDb(distanceM: number): number;
  /** The same both ways, and for the whole run. */
  shadowingDb(a: number, b: number): number;
  /** Minus infinity where that sender does not reach. */
  senderOffsetDb(node: number, distanceM: number): number;
  floorOffsetDb(node: number): number;
  delivery(distanceM: number, sender: number): number;
}

// Past this margin, the few pairs that shadowing would lift over the cut-off only just clear it.
const SHADOWING_MARGIN_SIGMAS = 3;

/** gain(i to j) = -PL0 - 10 n log10(d / d0) + shadowing(pair) + offset(i). Nearer than d0 counts as d0. */
export class LogNormalShadowing implements Propagation {
  private readonly shadowing: RandomField;
  private readonly floorOffsetsDb: Float64Array;
  private readonly powerOffsetsDb: Float64Array;

  constructor(
    private readonly model: PathLoss,
    nodeCount: number,
    seed: number,
  ) {
    this.shadowing = new RandomField(seed, "shadowing");
    // Each node's offsets of noise floor and output power are bivariate normal.
    const random = new Random(seed, "hardware");
    const floorSigma = Math.sqrt(model.floor_variance);
    const sharedSigma = floorSigma === 0 ? 0 : model.covariance / floorSigma;
    const ownSigma = Math.sqrt(Math.max(0, model.power_variance - sharedSigma ** 2));
    this.floorOffsetsDb = new Float64Array(nodeCount);
    this.powerOffsetsDb = new Float64Array(nodeCount);
    for (let node = 0; node < nodeCount; node++) {
      const shared = random.normal();
      this.floorOffsetsDb[node] = floorSigma * shared;
      this.powerOffsetsDb[node] = sharedSigma * shared + ownSigma * random.normal();
    }
  }

  reachM(minGainDb: number): number {
    const { exponent, reference_loss_db, reference_m, shadowing_db, range_m } = this.model;
    const topOffsetDb = this.powerOffsetsDb.reduce((top, offsetDb) => Math.max(top, offsetDb), 0);
    const budgetDb = -minGainDb - reference_loss_db + SHADOWING_MARGIN_SIGMAS * shadowing_db + topOffsetDb;
    return Math.min(range_m ?? Number.MAX_VALUE, reference_m * 10 ** (Math.max(0, budgetDb) / (10 * exponent)));
  }

  meanGainDb(distanceM: number): number {
    const { exponent, reference_loss_db, reference_m } = this.model;
    return -reference_loss_db - 10 * exponent * Math.log10(Math.max(1, distanceM / reference_m));
  }

  shadowingDb(a: number, b: number): number {
    const sigmaDb = this.model.shadowing_db;
    return sigmaDb === 0 ? 0 : sigmaDb * this.shadowing.normal(Math.min(a, b), Math.max(a, b));
  }

  senderOffsetDb(node: number): number {
    return this.powerOffsetsDb[node];
  }

  floorOffsetDb(node: number): number {
    return this.floorOffsetsDb[node];
  }

  delivery(): number {
    return 1;
  }
}

/** Far above noise and the CCA threshold. Where all links have it, every overlap is a collision. */
export const CLEAR_GAIN_DB = -60;

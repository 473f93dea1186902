import { LIMITS } from "../kernel/limits.js";
import { RandomField } from "../kernel/random.js";
import type { Position } from "./layout.js";
import { LinkList, tooManyLinks } from "./link-table.js";
import { Neighbourhood } from "./neighbourhood.js";

/** Turns distances into links. */
export interface Propagation {
  /** No link that is at least `minGainDb` strong is longer than this. */
  reachM(minGainDb: number): number;
  /** The part of the gain that is the same both ways. */
  pairGainDb(a: number, b: number, distanceM: number): number;
  senderOffsetDb(node: number): number;
  delivery(distanceM: number): number;
}

export interface PathLoss {
  readonly exponent: number;
  readonly referenceLossDb: number;
  readonly referenceM: number;
  readonly shadowingDb: number;
  readonly rangeM?: number;
}

// Past this margin, the few pairs that shadowing would lift over the cut-off only just clear it.
const SHADOWING_MARGIN_SIGMAS = 3;

/** gain(i to j) = -PL0 - 10 n log10(d / d0) + shadowing(pair) + offset(i). Nearer than d0 counts as d0. */
export class LogNormalShadowing implements Propagation {
  private readonly shadowing: RandomField;

  constructor(
    private readonly model: PathLoss,
    private readonly offsetsDb: Float64Array,
    seed: number,
    draw: number,
  ) {
    this.shadowing = new RandomField(seed, `shadowing/${draw}`);
  }

  reachM(minGainDb: number): number {
    const { exponent, referenceLossDb, referenceM, shadowingDb, rangeM } = this.model;
    const topOffsetDb = this.offsetsDb.reduce((top, offsetDb) => Math.max(top, offsetDb), 0);
    const budgetDb = -minGainDb - referenceLossDb + SHADOWING_MARGIN_SIGMAS * shadowingDb + topOffsetDb;
    return Math.min(rangeM ?? Number.MAX_VALUE, referenceM * 10 ** (Math.max(0, budgetDb) / (10 * exponent)));
  }

  pairGainDb(a: number, b: number, distanceM: number): number {
    const { exponent, referenceLossDb, referenceM, shadowingDb } = this.model;
    const shadowDb = shadowingDb === 0 ? 0 : shadowingDb * this.shadowing.normal(Math.min(a, b), Math.max(a, b));
    return shadowDb - referenceLossDb - 10 * exponent * Math.log10(Math.max(1, distanceM / referenceM));
  }

  senderOffsetDb(node: number): number {
    return this.offsetsDb[node];
  }

  delivery(): number {
    return 1;
  }
}

const NODES_SAMPLED_FOR_SIZE = 32;

/** Every link that is at least as strong as its receiver's `minGainDb`. */
export function linksFromPositions(
  positions: readonly Position[],
  model: Propagation,
  minGainDb: Float64Array,
): LinkList {
  const neighbourhood = new Neighbourhood(positions, model.reachM(minGainDb.reduce((a, b) => Math.min(a, b))));
  const addLinksOf = (node: number, fromAddress: number, links: LinkList): void =>
    neighbourhood.forEachNear(node, fromAddress, (other, distanceM) => {
      const pairDb = model.pairGainDb(node, other, distanceM);
      const outDb = pairDb + model.senderOffsetDb(node);
      const inDb = pairDb + model.senderOffsetDb(other);
      if (outDb >= minGainDb[other]) links.add(node, other, outDb, model.delivery(distanceM));
      if (inDb >= minGainDb[node]) links.add(other, node, inDb, model.delivery(distanceM));
    });

  if (positions.length ** 2 > LIMITS.links) {
    // A sample refuses a hopeless layout at once, not after filling the memory.
    const sample = new LinkList();
    for (let index = 0; index < NODES_SAMPLED_FOR_SIZE; index++) {
      addLinksOf(Math.floor(((index + 0.5) * positions.length) / NODES_SAMPLED_FOR_SIZE), 0, sample);
    }
    if (((sample.count / 2) * positions.length) / NODES_SAMPLED_FOR_SIZE > 1.25 * LIMITS.links) throw tooManyLinks();
  }
  const links = new LinkList();
  for (let node = 0; node < positions.length; node++) addLinksOf(node, node + 1, links);
  return links;
}

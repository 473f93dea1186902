import { LIMITS } from "../kernel/limits.js";
import type { Position } from "./layout.js";
import { LinkList, tooManyLinks } from "./link-table.js";
import { Neighbourhood } from "./neighbourhood.js";
import type { Propagation } from "./propagation.js";

const NODES_SAMPLED_FOR_SIZE = 32;

export type LinkVisitor = (from: number, to: number, gainDb: number, delivery: number) => void;

/** Nodes in space, and the links that a propagation model gives them. */
export class Terrain {
  private readonly neighbourhood: Neighbourhood;

  /** A link weaker than its receiver's `minGainDb` does not exist. */
  constructor(
    positions: readonly Position[],
    readonly model: Propagation,
    private readonly minGainDb: Float64Array,
  ) {
    this.neighbourhood = new Neighbourhood([...positions], model.reachM(minGainDb.reduce((a, b) => Math.min(a, b))));
  }

  /** Where the nodes are now. */
  get positions(): readonly Position[] {
    return this.neighbourhood.positions;
  }

  allLinks(): LinkList {
    const { length } = this.positions;
    if (length ** 2 > LIMITS.links) {
      // A sample refuses a hopeless layout at once, not after filling the memory.
      let sampled = 0;
      for (let index = 0; index < NODES_SAMPLED_FOR_SIZE; index++) {
        this.visitLinks(Math.floor(((index + 0.5) * length) / NODES_SAMPLED_FOR_SIZE), 0, () => sampled++);
      }
      if (((sampled / 2) * length) / NODES_SAMPLED_FOR_SIZE > 1.1 * LIMITS.links) throw tooManyLinks();
    }
    const links = new LinkList();
    for (let node = 0; node < length; node++) this.visitLinks(node, node + 1, links.add.bind(links));
    return links;
  }

  /** Visits every link to or from the node that has changed; one that is gone has a gain of minus infinity. */
  move(node: number, position: Position, visit: LinkVisitor): void {
    const keyOf = (from: number, to: number): number => (from === node ? to : ~from);
    const gone = new Set<number>();
    this.visitLinks(node, 0, (from, to) => gone.add(keyOf(from, to)));
    this.neighbourhood.move(node, position);
    this.visitLinks(node, 0, (from, to, gainDb, delivery) => {
      gone.delete(keyOf(from, to));
      visit(from, to, gainDb, delivery);
    });
    for (const key of gone) visit(key < 0 ? ~key : node, key < 0 ? node : key, Number.NEGATIVE_INFINITY, 0);
  }

  private visitLinks(node: number, fromAddress: number, visit: LinkVisitor): void {
    const { model, minGainDb } = this;
    this.neighbourhood.forEachNear(node, fromAddress, (other, distanceM) => {
      const pairDb = model.meanGainDb(distanceM) + model.shadowingDb(node, other);
      const outDb = pairDb + model.senderOffsetDb(node, distanceM);
      const inDb = pairDb + model.senderOffsetDb(other, distanceM);
      if (outDb >= minGainDb[other]) visit(node, other, outDb, model.delivery(distanceM, node));
      if (inDb >= minGainDb[node]) visit(other, node, inDb, model.delivery(distanceM, other));
    });
  }
}

import { InputError, quote } from "../../kernel/errors.js";
import type { Layout, Position } from "../../topology/layout.js";
import { LinkList } from "../../topology/link-table.js";
import { NodeIds } from "../../topology/read/node-ids.js";
import type { NodeId } from "../roles.js";
import { checkGainDb, checkWithin } from "./checks.js";

export interface NodeDetails {
  /** In metres. */
  readonly x?: number;
  readonly y?: number;
  readonly z?: number;
  readonly noiseDbm?: number;
}

/** A network made in code: link by link, or from positions if it is given no links. */
export class NetworkBuilder {
  private readonly ids = new NodeIds("the network");
  private readonly links: [from: number, to: number, gainDb: number][] = [];
  private readonly positions = new Map<number, Position>();
  private readonly floorsDbm = new Map<number, number>();
  private samplesDbm?: number[];

  /** Links add their nodes by themselves. */
  addNode(id: NodeId, { x, y, z = 0, noiseDbm }: NodeDetails = {}): this {
    const index = this.ids.indexOf(String(id), undefined);
    const metres = (name: string, value: number | undefined): number => checkWithin(name, value as number, -1e9, 1e9);
    if (x !== undefined || y !== undefined)
      this.positions.set(index, { x: metres("x", x), y: metres("y", y), z: metres("z", z) });
    if (noiseDbm !== undefined) this.floorsDbm.set(index, checkWithin("noiseDbm", noiseDbm, -130, 0));
    return this;
  }

  /** One way. A repeated link overrides. */
  addLink(from: NodeId, to: NodeId, gainDb: number): this {
    const [sender, receiver] = [from, to].map((id) => this.ids.indexOf(String(id), undefined));
    if (sender === receiver) throw new InputError(`node ${quote(String(from))} cannot have a link to itself`);
    this.links.push([sender, receiver, checkGainDb(gainDb)]);
    return this;
  }

  /** Both ways. */
  connect(a: NodeId, b: NodeId, gainDb: number): this {
    return this.addLink(a, b, gainDb).addLink(b, a, gainDb);
  }

  /** One dBm value per millisecond, learnt once for all nodes. */
  setNoiseTrace(samplesDbm: Iterable<number>): this {
    this.samplesDbm = Array.from(samplesDbm, (dbm) => checkWithin("a noise sample", dbm, -127, 0));
    return this;
  }

  build(): { layout: Layout; noiseSamplesDbm?: readonly number[] } {
    const { labels, addressOf, indexAt } = this.ids.sorted();
    if (labels.length < 2) throw new InputError("a network needs at least 2 nodes");
    const positions = indexAt.flatMap((index) => this.positions.get(index) ?? []);
    const isPlaced = positions.length === labels.length;
    const links = new LinkList();
    for (const [from, to, gainDb] of this.links) links.add(addressOf[from], addressOf[to], gainDb);
    if (links.count === 0 && positions.length > 0 && !isPlaced)
      throw new InputError("give every node a position, or add links");
    const layout = {
      labels,
      positions: isPlaced ? positions : undefined,
      links: links.count > 0 || !isPlaced ? links : undefined,
      noiseFloorDbm: Float64Array.from(indexAt, (index) => this.floorsDbm.get(index) ?? Number.NaN),
    };
    return { layout, noiseSamplesDbm: this.samplesDbm };
  }
}

import type { Layout } from "../layout.js";
import { LinkList } from "../link-table.js";
import { NodeIds } from "./node-ids.js";
import type { Row, Table } from "./table.js";

/** Gathers the links and noise floors that a file lists one by one. */
export class LinkRows {
  readonly ids: NodeIds;
  private readonly links = new LinkList();
  private readonly floorsDbm = new Map<number, number>();

  constructor(private readonly table: Table) {
    this.ids = new NodeIds(table.fileName);
  }

  addLink(row: Row, fromColumn: number, toColumn: number, gainDb: number, delivery = 1): void {
    const from = this.ids.indexOf(row.cells[fromColumn], row.line);
    const to = this.ids.indexOf(row.cells[toColumn], row.line);
    // A full matrix lists each node against itself, which means nothing to a radio.
    if (from === to) return;
    if (gainDb > 0)
      throw this.table.error(row, `the gain is ${gainDb} dB, but a link only loses power: write ${-gainDb}`);
    this.links.add(from, to, gainDb, delivery);
  }

  addNoiseFloor(row: Row, nodeColumn: number, floorColumn: number): void {
    const floorDbm = this.table.numberWithin(row, floorColumn, "the noise floor", -130, 0);
    this.floorsDbm.set(this.ids.indexOf(row.cells[nodeColumn], row.line), floorDbm);
  }

  toLayout(): Layout {
    const { labels, addressOf, indexAt } = this.ids.sorted();
    this.links.renumber(addressOf);
    const noiseFloorDbm = Float64Array.from(indexAt, (index) => this.floorsDbm.get(index) ?? Number.NaN);
    return { labels, links: this.links, noiseFloorDbm };
  }
}

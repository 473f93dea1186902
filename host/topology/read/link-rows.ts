import { LinkList } from "../link-table.js";
import { NodeIds } from "./node-ids.js";
import type { Row, Table } from "./table.js";

/** Gathers the links and noise floors that a file lists one by one. */
export class LinkRows {
  readonly ids: NodeIds;
  readonly links = new LinkList();
  protected readonly floorsDbm = new Map<number, number>();

  constructor(protected readonly table: Table) {
    this.ids = new NodeIds(table.fileName);
  }

  /** False if the row is no link. */
  addLink(row: Row, fromColumn: number, toColumn: number, gainDb: number, delivery = 1): boolean {
    const from = this.ids.indexOf(row.cells[fromColumn], row.line);
    const to = this.ids.indexOf(row.cells[toColumn], row.line);
    // A full matrix lists each node against itself, which means nothing to a radio.
    if (from === to) return false;
    if (gainDb > 0)
      throw this.table.error(row, `the gain is ${gainDb} dB, but a link only loses power: write ${-gainDb}`);
    this.links.add(from, to, gainDb, delivery);
    return true;
  }

  addNoiseFloor(row: Row, nodeColumn: number, floorColumn: number): void {
    const floorDbm = this.noiseFloorIn(row, floorColumn);
    this.floorsDbm.set(this.ids.indexOf(row.cells[nodeColumn], row.line), floorDbm);
  }

  protected noiseFloorIn(row: Row, column: number): number {
    return this.table.numberWithin(row, column, "the noise floor", -130, 0);
  }

  toLayout(): { labels: string[]; links: LinkList; noiseFloorDbm: Float64Array } {
    const { labels, addressOf, indexAt } = this.ids.sorted();
    this.links.renumber(addressOf);
    const noiseFloorDbm = Float64Array.from(indexAt, (index) => this.floorsDbm.get(index) ?? Number.NaN);
    return { labels, links: this.links, noiseFloorDbm };
  }
}

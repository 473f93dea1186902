import { distanceM, type Position } from "./layout.js";

const CELLS_PER_AXIS = 2 ** 26;

/** Finds the nodes within reach of a node without looking at the rest, by sorting them into square cells. */
export class Neighbourhood {
  private readonly nodesByCell = new Map<number, number[]>();

  constructor(
    readonly positions: Position[],
    private readonly reachM: number,
  ) {
    for (const node of positions.keys()) this.enterCell(node);
  }

  move(node: number, position: Position): void {
    const cell = this.cellOf(this.positions[node], 0, 0);
    const others = this.nodesByCell.get(cell) ?? [];
    others.splice(others.indexOf(node), 1);
    if (others.length === 0) this.nodesByCell.delete(cell);
    this.positions[node] = position;
    this.enterCell(node);
  }

  /** Visits the other nodes within reach whose address is at least `fromAddress`. */
  forEachNear(node: number, fromAddress: number, visit: (other: number, distanceM: number) => void): void {
    const position = this.positions[node];
    for (let around = 0; around < 9; around++) {
      const others = this.nodesByCell.get(this.cellOf(position, (around % 3) - 1, Math.floor(around / 3) - 1)) ?? [];
      for (const other of others) {
        if (other < fromAddress || other === node) continue;
        const apartM = distanceM(position, this.positions[other]);
        if (apartM <= this.reachM) visit(other, apartM);
      }
    }
  }

  private enterCell(node: number): void {
    const cell = this.cellOf(this.positions[node], 0, 0);
    const nodes = this.nodesByCell.get(cell);
    if (nodes === undefined) this.nodesByCell.set(cell, [node]);
    else nodes.push(node);
  }

  // Cells far apart may share a number; the distance check sorts that out.
  private cellOf(position: Position, columnStep: number, rowStep: number): number {
    const column = (Math.floor(position.x / this.reachM) + columnStep) & (CELLS_PER_AXIS - 1);
    const row = (Math.floor(position.y / this.reachM) + rowStep) & (CELLS_PER_AXIS - 1);
    return row * CELLS_PER_AXIS + column;
  }
}

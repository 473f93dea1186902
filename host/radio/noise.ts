import { dbmToAw } from "./power.js";

export interface Noise {
  /** Times never go back. */
  levelAw(node: number, nowNs: number): number;
  /** The mean of `outcome` over the levels that the node sees in the long run. */
  meanOver(node: number, outcome: (levelAw: number) => number): number;
}

export class ConstantNoise implements Noise {
  private readonly floorAw: Float64Array;

  constructor(floorDbm: Float64Array) {
    this.floorAw = floorDbm.map(dbmToAw);
  }

  levelAw(node: number): number {
    return this.floorAw[node];
  }

  meanOver(node: number, outcome: (levelAw: number) => number): number {
    return outcome(this.floorAw[node]);
  }
}

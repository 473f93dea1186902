import { dbmToAw } from "./power.js";

/** A frame's chance, from its signal-to-noise power ratio at its start and at its end. */
export type ChanceAtRatios = (startRatio: number, endRatio: number, payloadBytes: number) => number;

export interface Noise {
  levelAw(node: number, timeNs: number): number;
  /** When the level may next change; Infinity if never. */
  nextChangeNs(timeNs: number): number;
  /** Averages a chance over the long run, for frames of one length. The result takes a receiver and a power. */
  averageOf(
    chance: ChanceAtRatios,
    payloadBytes: number,
    airtimeNs: number,
  ): (node: number, signalAw: number) => number;
}

export class ConstantNoise implements Noise {
  private readonly floorAw: Float64Array;
  /** 0 where all nodes have one floor, which spares a large network a cache miss for each. */
  private readonly nodeMask: number;

  constructor(floorDbm: Float64Array) {
    this.floorAw = floorDbm.map(dbmToAw);
    this.nodeMask = floorDbm.every((dbm) => dbm === floorDbm[0]) ? 0 : -1;
  }

  levelAw(node: number): number {
    return this.floorAw[node & this.nodeMask];
  }

  nextChangeNs(): number {
    return Number.POSITIVE_INFINITY;
  }

  averageOf(chance: ChanceAtRatios, payloadBytes: number): (node: number, signalAw: number) => number {
    return (node, signalAw) => chance(signalAw / this.floorAw[node], signalAw / this.floorAw[node], payloadBytes);
  }
}

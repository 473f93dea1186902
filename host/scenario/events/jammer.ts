import { dbmToAw } from "../../radio/power.js";
import type { Radios } from "../../radio/radios.js";

/** Power on the air that is no frame: it spoils receptions and keeps the channel busy. */
export class Jammer {
  private isOn = false;
  private readonly appliedAw: Float64Array;

  constructor(
    private readonly radios: Radios,
    private readonly nodes: readonly number[],
    private readonly channels: readonly number[],
    private readonly receivedDbm: (node: number) => number,
  ) {
    this.appliedAw = new Float64Array(nodes.length);
  }

  switchTo(isOn: boolean): void {
    this.isOn = isOn;
    this.refresh();
  }

  /** Brings the air in line with where the nodes are now. */
  refresh(): void {
    for (const [index, node] of this.nodes.entries()) {
      const powerAw = this.isOn ? Math.floor(dbmToAw(Math.min(0, this.receivedDbm(node)))) : 0;
      if (powerAw === this.appliedAw[index]) continue;
      for (const channel of this.channels) this.radios.addInterference(node, channel, powerAw - this.appliedAw[index]);
      this.appliedAw[index] = powerAw;
    }
  }
}

import type { Batteries } from "../../mote/batteries.js";
import type { Motes } from "../../mote/motes.js";

/** Switches motes on and off. Each boots at time 0, unless the first thing planned for it is a later start. */
export class PowerControl {
  /** False keeps every mote off until it is started. */
  bootsByItself = true;
  private readonly hasBooted: Uint8Array;
  private readonly firstPlan = new Map<number, { atNs: number; isStart: boolean }>();

  constructor(
    private readonly motes: Motes,
    private readonly batteries: Batteries,
    readonly configOf: (node: number, hasRebooted: boolean) => Int32Array,
  ) {
    this.hasBooted = new Uint8Array(motes.all.length);
    motes.world.kernel.at(0, () => {
      for (const { address } of motes.all)
        if (this.bootsByItself && !this.firstPlan.get(address)?.isStart) this.boot(address);
    });
  }

  /** A mote that is running by then reboots. */
  startAt(node: number, atNs: number): void {
    this.plan(node, atNs, true, () => this.boot(node));
  }

  rebootAt(node: number, atNs: number): void {
    this.plan(node, atNs, false, () => this.boot(node));
  }

  crashAt(node: number, atNs: number): void {
    this.plan(node, atNs, false, () => this.motes.halt(node));
  }

  private plan(node: number, atNs: number, isStart: boolean, action: () => void): void {
    if (atNs < (this.firstPlan.get(node)?.atNs ?? Number.POSITIVE_INFINITY))
      this.firstPlan.set(node, { atNs, isStart });
    this.motes.world.kernel.at(atNs, action);
  }

  private boot(node: number): void {
    if (this.batteries.isEmpty(node)) return;
    this.motes.boot(node, this.configOf(node, this.hasBooted[node] === 1));
    this.hasBooted[node] = 1;
  }
}

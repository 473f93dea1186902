import { NS_PER_SECOND } from "../kernel/kernel.js";
import type { Drain, EnergyMeter } from "./energy-meter.js";
import type { Motes } from "./motes.js";

const MC_PER_MAH = 3600;
const PRECISION_NS = 10_000;

/** Stops a mote when it has used its charge. An ideal battery: no self-discharge, and full voltage to the end. */
export class Batteries {
  private readonly capacityMc: Float64Array;
  private readonly emptiedAtNs = new Map<number, number>();
  private readonly topMa: number;

  /** A capacity of Infinity is the mains. */
  constructor(
    private readonly motes: Motes,
    private readonly meter: EnergyMeter,
    capacityMah: Float64Array,
  ) {
    const { sendMa, listenMa, idleMa, sleepMa, processorIdleMa, processorSleepMa } = meter.hardware;
    this.topMa =
      Math.max(listenMa, idleMa, sleepMa, ...sendMa.map(([, ma]) => ma)) +
      Math.max(processorIdleMa, processorSleepMa) +
      meter.hardware.processorActiveMa;
    this.capacityMc = capacityMah.map((mah) => mah * MC_PER_MAH);
    // Until the smallest could be empty, which most runs never reach, no battery needs an event of its own.
    const firstCheckNs = this.drainNs(this.capacityMc.reduce((a, b) => Math.min(a, b)));
    if (!Number.isFinite(firstCheckNs)) return;
    motes.world.kernel.at(firstCheckNs, () => {
      for (const node of this.capacityMc.keys()) this.check(node);
    });
  }

  isEmpty(node: number): boolean {
    return this.emptiedAtNs.has(node);
  }

  /** When it emptied, or would if it went on as in `longRun`. Undefined on the mains, or while the mote is down. */
  lifetimeS(node: number, longRun: Drain | undefined): number | undefined {
    const emptiedNs = this.emptiedAtNs.get(node);
    if (emptiedNs !== undefined) return emptiedNs / NS_PER_SECOND;
    if (longRun === undefined) return undefined;
    const { nowNs } = this.motes.world.kernel;
    const usedMc = this.meter.totalMc(node);
    const { chargeMc, poweredNs } = longRun;
    const lifetimeS = (nowNs + ((this.capacityMc[node] - usedMc) / chargeMc) * poweredNs) / NS_PER_SECOND;
    return this.motes.all[node].isPowered && Number.isFinite(lifetimeS) ? lifetimeS : undefined;
  }

  /** The least time in which a mote could use so much. */
  private drainNs(chargeMc: number): number {
    return Math.floor((chargeMc / this.topMa) * NS_PER_SECOND);
  }

  private check(node: number): void {
    const { kernel } = this.motes.world;
    const safeNs = this.drainNs(this.capacityMc[node] - this.meter.totalMc(node));
    if (!Number.isFinite(safeNs)) return;
    if (safeNs >= PRECISION_NS) {
      // A mote that is down uses nothing, so its next boot is the time to look again.
      if (this.motes.all[node].isPowered) kernel.at(kernel.nowNs + safeNs, () => this.check(node));
      else this.checkAtBoot(node);
      return;
    }
    this.emptiedAtNs.set(node, kernel.nowNs);
    this.motes.halt(node);
  }

  private checkAtBoot(node: number): void {
    const { kernel, trace } = this.motes.world;
    const unsubscribe = trace.power.subscribe((booted) => {
      if (booted !== node) return;
      unsubscribe();
      kernel.at(kernel.nowNs, () => this.check(node));
    });
  }
}

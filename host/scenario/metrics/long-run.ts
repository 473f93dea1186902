// Which part of a run stands for its future. A staged fault happens once, so neither it nor the recovery from it
// does. A fault that never ends is part of the future, once the network has settled with it.

import { TraceEvent } from "../../../firmware/abi/interface.js";
import { secondsToNs } from "../../kernel/kernel.js";
import type { Drain, EnergyMeter, Usage } from "../../mote/energy-meter.js";
import type { Motes } from "../../mote/motes.js";
import type { Recovery, Workload } from "../apps/app.js";

const LEAST_SHARE_OF_RUN = 0.1;
const NO_RECOVERY: Recovery = { settleS: 0, cycleS: 0 };
const NEVER = Number.POSITIVE_INFINITY;

/** A time in which nothing was staged and nothing mended. Its ends are the meter's steady usages, by node. */
interface Calm {
  readonly sinceNs: number;
  /** How many faults were in force throughout. */
  readonly faultCount: number;
  /** Missing at the start of the steady time. */
  readonly from?: readonly Usage[];
  until?: readonly Usage[];
}

export class LongRun {
  private calms: Calm[] = [{ sinceNs: 0, faultCount: 0 }];
  /** When each fault that is in force began. */
  private readonly faults = new Map<unknown, number>();
  private readonly recovery: Recovery;
  private changedAtNs = -NEVER;
  private calmAtNs = 0;
  private repairCalledAtNs?: number;

  constructor(
    private readonly motes: Motes,
    private readonly meter: EnergyMeter,
    private readonly workload: Workload,
  ) {
    const { trace } = motes.world;
    this.recovery = workload.recovery ?? NO_RECOVERY;
    trace.power.subscribe((node, isOn) => this.noteFault(node, !isOn));
    trace.fault.subscribe((fault, isInForce) => this.noteFault(fault, isInForce));
    if (this.recovery.repairWithinS === undefined) return;
    trace.firmware.subscribe((_node, event, secondsLeft) => {
      if (event === TraceEvent.SessionCalled) this.noteCall();
      else if (event === TraceEvent.SessionClosing) this.noteClosing(secondsLeft);
    });
  }

  /** The meter has begun to count steady usage anew. */
  restart(): void {
    this.calms = this.openCalm() === undefined ? [] : [{ sinceNs: this.nowNs, faultCount: this.faults.size }];
  }

  /** Undefined if too little of the run was calm. */
  drainOf(node: number): Drain | undefined {
    const latest = this.meter.steadyUsageOf(node);
    const { elapsedNs } = latest;
    const neededNs = Math.max(LEAST_SHARE_OF_RUN * elapsedNs, Math.min(secondsToNs(this.recovery.cycleS), elapsedNs));
    const sum = { chargeMc: 0, poweredNs: 0, elapsedNs: 0 };
    // The time before a lasting fault only makes up for too little after it.
    for (let index = this.calms.length - 1; index >= 0; index--) {
      const { from, until, faultCount } = this.calms[index];
      for (const key of ["chargeMc", "poweredNs", "elapsedNs"] as const)
        sum[key] += (until?.[node] ?? latest)[key] - (from?.[node][key] ?? 0);
      if (sum.elapsedNs >= neededNs && this.calms[index - 1]?.faultCount !== faultCount) return sum;
    }
    return undefined;
  }

  private get nowNs(): number {
    return this.motes.world.kernel.nowNs;
  }

  private openCalm(): Calm | undefined {
    const last = this.calms.at(-1);
    return last?.until === undefined ? last : undefined;
  }

  private usages(): Usage[] {
    return this.motes.all.map(({ address }) => this.meter.steadyUsageOf(address));
  }

  private noteFault(fault: unknown, isInForce: boolean): void {
    // A mote that boots late has been down from the start.
    const sinceNs = this.faults.get(fault) ?? 0;
    if (isInForce) this.faults.set(fault, this.nowNs);
    else this.faults.delete(fault);
    if (this.nowNs === 0) return;
    if (!isInForce) while ((this.calms.at(-1)?.sinceNs ?? -1) >= sinceNs) this.calms.pop();
    const open = this.openCalm();
    if (open !== undefined) open.until = this.usages();
    this.changedAtNs = this.nowNs;
    if (this.repairCalledAtNs === undefined) this.calmAt(this.settledAtNs());
  }

  private settledAtNs(): number {
    const { span, steadyS } = this.workload;
    const { settleS, repairWithinS } = this.recovery;
    const leftNs = (steadyS === undefined ? span.endNs : span.startNs + secondsToNs(steadyS[1])) - this.changedAtNs;
    // Where no repair can come, a short run's end is as settled as it gets.
    const mostNs = repairWithinS === undefined && leftNs > 0 ? Math.floor(leftNs / 2) : NEVER;
    return this.changedAtNs + Math.min(secondsToNs(settleS), mostNs);
  }

  /** A session that no staged fault explains is likely to come again. */
  private noteCall(): void {
    if (this.nowNs - this.changedAtNs > secondsToNs(this.recovery.repairWithinS ?? 0)) return;
    if (this.openCalm() !== undefined) this.calms.pop();
    this.repairCalledAtNs = this.nowNs;
    this.calmAtNs = NEVER;
  }

  private noteClosing(secondsLeft: number): void {
    if (this.repairCalledAtNs === undefined) return;
    const hasSeenAll = this.changedAtNs < this.repairCalledAtNs;
    this.repairCalledAtNs = undefined;
    this.calmAt(Math.max(this.nowNs + secondsToNs(secondsLeft), hasSeenAll ? 0 : this.settledAtNs()));
  }

  private calmAt(atNs: number): void {
    this.calmAtNs = atNs;
    this.motes.world.kernel.at(atNs, () => {
      if (this.calmAtNs === atNs && this.openCalm() === undefined)
        this.calms.push({ sinceNs: atNs, faultCount: this.faults.size, from: this.usages() });
    });
  }
}

import { type Kernel, NS_PER_SECOND, secondsToNs } from "../kernel/kernel.js";
import { SimulatedDisk } from "./disk.js";
import { Inbox, type ServerModel } from "./inbox.js";
import type { Process, Program, Timer } from "./port.js";
import type { Timers } from "./timers.js";

export interface Hardware extends ServerModel {
  readonly syncS: number;
  /** Of its clock, to true time. */
  readonly rate: number;
  readonly offsetS: number;
}

/** What a process runs on: a clock, a disk and an inbox, and what can go wrong with them. */
export class Machine {
  name: string;
  program?: Program;
  /** Undefined while it is down. */
  process?: Process;
  /** Counts the crashes. Whatever was begun in another life is dropped. */
  life = 0;
  isUp = false;
  isPaused = false;
  /** Each adds its time to every sync. */
  readonly diskTroubles = new Set<{ readonly extraS: number }>();
  readonly disk = new SimulatedDisk((action) => this.afterSync(action));
  readonly inbox: Inbox;
  private jumpedS = 0;
  private lastSyncNs = 0;

  constructor(
    readonly id: number,
    private readonly kernel: Kernel,
    private readonly timers: Timers,
    private readonly hardware: Hardware,
  ) {
    this.name = `P${id}`;
    this.inbox = new Inbox(kernel, timers, hardware);
  }

  get clockS(): number {
    const { offsetS, rate } = this.hardware;
    return offsetS + this.jumpedS + (this.kernel.nowNs / NS_PER_SECOND) * rate;
  }

  /** By its own clock. The extra nanosecond keeps rounding from firing a timer before its time. */
  after(seconds: number, action: () => void): Timer {
    const trueS = Math.max(0, seconds) / this.hardware.rate + 1 / NS_PER_SECOND;
    return this.timers.add(this.kernel.nowNs + secondsToNs(trueS), true, action);
  }

  soon(action: () => void): void {
    this.timers.add(this.kernel.nowNs, false, action);
  }

  /** Returns how many writes are lost. */
  crash(keptShare: number): number {
    [this.isUp, this.isPaused, this.process, this.lastSyncNs] = [false, false, undefined, 0];
    this.life++;
    this.timers.clear();
    this.inbox.clear();
    return this.disk.crash(keptShare);
  }

  /** Its clock runs on. */
  pause(): void {
    this.isPaused = true;
    this.timers.pause();
    this.inbox.pause();
  }

  /** Nothing says whether a process that wakes sees its messages or its overdue timers first. */
  resume(areMessagesFirst: boolean): void {
    this.isPaused = false;
    this.timers.resume();
    if (areMessagesFirst) this.inbox.resume();
    else this.soon(() => this.inbox.resume());
  }

  jumpClock(seconds: number): void {
    this.jumpedS += seconds;
    this.timers.hasten(Math.floor((seconds / this.hardware.rate) * NS_PER_SECOND));
  }

  private afterSync(action: () => void): void {
    let { syncS } = this.hardware;
    for (const { extraS } of this.diskTroubles) syncS += extraS;
    this.lastSyncNs = Math.max(this.lastSyncNs, this.kernel.nowNs + secondsToNs(syncS));
    this.timers.add(this.lastSyncNs, false, action);
  }
}

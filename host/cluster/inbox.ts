import { type Kernel, NS_PER_SECOND, secondsToNs } from "../kernel/kernel.js";
import { Fifo } from "./fifo.js";
import type { Timers } from "./timers.js";

export interface ServerModel {
  /** What a process takes over each message that comes to it. */
  readonly serviceS: number;
  /** A message that finds so many before it is dropped. */
  readonly queueLimit: number;
}

/** The messages that wait for one process, which serves them one at a time, in the order of their arrival. */
export class Inbox {
  busyS = 0;
  longestWaitS = 0;
  droppedCount = 0;
  private readonly waiting = new Fifo<{ readonly arrivedNs: number; handle(): void }>();
  private isPaused = false;
  private isServing = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly timers: Timers,
    private readonly model: ServerModel,
  ) {}

  add(handle: () => void): void {
    const { waiting, model } = this;
    if (model.serviceS === 0 && !this.isPaused && waiting.size === 0) handle();
    else if (waiting.size >= model.queueLimit) this.droppedCount++;
    else {
      waiting.push({ arrivedNs: this.kernel.nowNs, handle });
      this.serveNext();
    }
  }

  pause(): void {
    this.isPaused = true;
  }

  resume(): void {
    this.isPaused = false;
    this.serveNext();
  }

  clear(): void {
    this.waiting.takeAll();
    [this.isPaused, this.isServing] = [false, false];
  }

  private serveNext(): void {
    const { kernel, waiting } = this;
    const { serviceS } = this.model;
    if (serviceS === 0) while (waiting.size > 0 && !this.isPaused) waiting.shift().handle();
    if (waiting.size === 0 || this.isServing || this.isPaused) return;
    this.isServing = true;
    this.timers.add(kernel.nowNs + secondsToNs(serviceS), false, () => {
      const { arrivedNs, handle } = waiting.shift();
      this.isServing = false;
      this.busyS += serviceS;
      this.longestWaitS = Math.max(this.longestWaitS, (kernel.nowNs - arrivedNs) / NS_PER_SECOND - serviceS);
      this.serveNext();
      handle();
    });
  }
}

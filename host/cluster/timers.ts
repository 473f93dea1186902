import type { EventHandler, EventId, Kernel } from "../kernel/kernel.js";
import type { Timer } from "./port.js";

/** One of the kernel's events. All the machines of a cluster share the spare ones. */
export class Alarm implements EventHandler {
  readonly event: EventId;
  timer?: PendingTimer;

  constructor(kernel: Kernel) {
    this.event = kernel.createEvent(this, 0);
  }

  onEvent(): void {
    this.timer?.owner.onDue(this.timer);
  }
}

class PendingTimer implements Timer {
  /** Among its owner's pending timers; -1 once it is over. */
  place = -1;

  constructor(
    readonly owner: Timers,
    readonly alarm: Alarm,
    public dueNs: number,
    readonly isByClock: boolean,
    readonly action: () => void,
  ) {}

  cancel(): void {
    this.owner.remove(this);
  }
}

/** All that one machine waits for, so that a crash can drop it, a pause put it off and a clock's jump hasten it. */
export class Timers {
  private readonly pending: PendingTimer[] = [];
  /** Only during a pause. */
  private overdue?: PendingTimer[];

  constructor(
    private readonly kernel: Kernel,
    private readonly spares: Alarm[],
    private readonly onFired: () => void,
  ) {}

  add(dueNs: number, isByClock: boolean, action: () => void): Timer {
    const timer = new PendingTimer(this, this.spares.pop() ?? new Alarm(this.kernel), dueNs, isByClock, action);
    timer.alarm.timer = timer;
    timer.place = this.pending.push(timer) - 1;
    this.kernel.schedule(timer.alarm.event, dueNs);
    return timer;
  }

  remove(timer: PendingTimer): void {
    if (timer.place < 0) return;
    const last = this.pending.pop() as PendingTimer;
    if (last !== timer) {
      this.pending[timer.place] = last;
      last.place = timer.place;
    }
    timer.place = -1;
    this.kernel.cancel(timer.alarm.event);
    timer.alarm.timer = undefined;
    this.spares.push(timer.alarm);
  }

  onDue(timer: PendingTimer): void {
    if (this.overdue?.push(timer) !== undefined) return;
    this.remove(timer);
    timer.action();
    this.onFired();
  }

  clear(): void {
    for (const timer of [...this.pending]) this.remove(timer);
    this.overdue = undefined;
  }

  pause(): void {
    this.overdue ??= [];
  }

  resume(): void {
    const { overdue = [], kernel } = this;
    this.overdue = undefined;
    for (const { place, alarm } of overdue) if (place >= 0) kernel.schedule(alarm.event, kernel.nowNs);
  }

  hasten(byNs: number): void {
    const { kernel } = this;
    const ahead = this.pending.filter(({ isByClock, dueNs }) => isByClock && dueNs > kernel.nowNs);
    for (const timer of ahead.sort((a, b) => a.dueNs - b.dueNs)) {
      timer.dueNs = Math.max(kernel.nowNs, timer.dueNs - byNs);
      kernel.schedule(timer.alarm.event, timer.dueNs);
    }
  }
}

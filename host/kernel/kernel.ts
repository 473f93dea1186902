import { PriorityQueue } from "./priority-queue.js";

export const NS_PER_SECOND = 1e9;

/** A reusable event: it is either idle or due at one time, so scheduling it allocates nothing. */
export type EventId = number;

export interface EventHandler {
  onEvent(subject: number): void;
}

/** Virtual time, in whole nanoseconds. Events at one instant run in the order in which they were scheduled. */
export class Kernel {
  nowNs = 0;
  private readonly queue = new PriorityQueue(64);
  private readonly handlers: EventHandler[] = [];
  private readonly subjects: number[] = [];
  private readonly spareOneOffs: OneOff[] = [];

  createEvent(handler: EventHandler, subject: number): EventId {
    this.subjects.push(subject);
    this.queue.reserve(this.handlers.push(handler));
    return this.handlers.length - 1;
  }

  /** Replaces the event's earlier time, if it had one. */
  schedule(event: EventId, atNs: number): void {
    if (!(atNs >= this.nowNs)) throw new RangeError(`cannot schedule at ${atNs} ns: it is ${this.nowNs} ns already`);
    this.queue.set(event, atNs);
  }

  cancel(event: EventId): void {
    this.queue.remove(event);
  }

  /** Runs `action` once. */
  at(atNs: number, action: () => void): void {
    const oneOff = this.spareOneOffs.pop() ?? new OneOff(this, this.spareOneOffs);
    oneOff.action = action;
    this.schedule(oneOff.event, atNs);
  }

  /** Runs the next event if it is due by `untilNs`. */
  step(untilNs: number): boolean {
    const dueNs = this.queue.leastKey();
    if (dueNs > untilNs) return false;
    const event = this.queue.pop();
    this.nowNs = dueNs;
    this.handlers[event].onEvent(this.subjects[event]);
    return true;
  }

  runUntil(untilNs: number): void {
    while (this.step(untilNs));
    this.nowNs = Math.max(this.nowNs, untilNs);
  }
}

class OneOff implements EventHandler {
  readonly event: EventId;
  action: () => void = () => {};

  constructor(
    kernel: Kernel,
    private readonly spares: OneOff[],
  ) {
    this.event = kernel.createEvent(this, 0);
  }

  onEvent(): void {
    const { action } = this;
    this.spares.push(this);
    action();
  }
}

export function secondsToNs(seconds: number): number {
  return Math.round(seconds * NS_PER_SECOND);
}

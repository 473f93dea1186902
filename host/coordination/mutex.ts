// Four ways to mutual exclusion. Each needs reliable ordered channels, and bears no crash.

import type { Port, Process } from "../cluster/port.js";
import { compareStamps, LamportClock, type Stamp } from "./clocks.js";
import { StampedQueue } from "./stamped-queue.js";

export interface MutexMessage {
  readonly type: "request" | "ack" | "reply" | "grant" | "release" | "token";
  readonly time?: number;
}

export abstract class Mutex implements Process<MutexMessage> {
  protected readonly peers: number[];
  private onEnter?: () => void;

  constructor(
    protected readonly port: Port<MutexMessage>,
    protected readonly group: readonly number[],
  ) {
    this.peers = group.filter((id) => id !== port.id);
  }

  /** One request at a time. `release` must follow the entry. */
  request(onEnter: () => void): void {
    this.onEnter = onEnter;
    this.ask();
  }

  abstract release(): void;
  abstract receive(from: number, message: MutexMessage): void;
  protected abstract ask(): void;

  protected get isWaiting(): boolean {
    return this.onEnter !== undefined;
  }

  protected enter(): void {
    const { onEnter } = this;
    this.onEnter = undefined;
    onEnter?.();
  }

  protected tellAll(message: MutexMessage): void {
    for (const peer of this.peers) this.port.send(peer, message);
  }
}

/** Every process keeps the queue of requests. */
export class LamportMutex extends Mutex {
  private readonly clock = new LamportClock();
  private readonly queue = new StampedQueue<Stamp>(this.peers);

  release(): void {
    this.queue.remove(this.port.id);
    this.tellAll({ type: "release", time: this.clock.tick() });
  }

  receive(from: number, { type, time = 0 }: MutexMessage): void {
    this.clock.receive(time);
    this.queue.heard({ id: from, time });
    if (type === "release") this.queue.remove(from);
    if (type === "request") {
      this.queue.add({ id: from, time });
      this.port.send(from, { type: "ack", time: this.clock.tick() });
    }
    if (this.isWaiting && this.queue.settledFirst()?.id === this.port.id) this.enter();
  }

  protected ask(): void {
    const time = this.clock.tick();
    this.queue.add({ id: this.port.id, time });
    this.tellAll({ type: "request", time });
  }
}

/** A reply is held back for as long as the asker has to wait. */
export class RicartAgrawala extends Mutex {
  private readonly clock = new LamportClock();
  /** From the request until the release. */
  private own?: Stamp;
  private missingReplies = 0;
  private readonly deferred: number[] = [];

  release(): void {
    this.own = undefined;
    for (const peer of this.deferred.splice(0)) this.reply(peer);
  }

  receive(from: number, { type, time = 0 }: MutexMessage): void {
    this.clock.receive(time);
    if (type === "reply") {
      if (--this.missingReplies === 0) this.enter();
    } else if (this.goesBefore({ id: from, time })) this.deferred.push(from);
    else this.reply(from);
  }

  protected ask(): void {
    this.own = { id: this.port.id, time: this.clock.tick() };
    this.missingReplies = this.peers.length;
    this.tellAll({ type: "request", time: this.own.time });
  }

  private goesBefore(other: Stamp): boolean {
    return this.own !== undefined && (!this.isWaiting || compareStamps(this.own, other) < 0);
  }

  private reply(to: number): void {
    this.port.send(to, { type: "reply", time: this.clock.tick() });
  }
}

/** The group's first process is the server. */
export class CentralMutex extends Mutex {
  /** At the server: the holder, then those who wait. */
  private readonly line: number[] = [];

  release(): void {
    this.port.send(this.group[0], { type: "release" });
  }

  receive(from: number, { type }: MutexMessage): void {
    if (type === "grant") this.enter();
    else if (type === "request" ? this.line.push(from) === 1 : this.line.shift() !== undefined && this.line.length > 0)
      this.port.send(this.line[0], { type: "grant" });
  }

  protected ask(): void {
    this.port.send(this.group[0], { type: "request" });
  }
}

/** The token goes round whether or not anybody wants it. */
export class TokenRing extends Mutex {
  constructor(port: Port<MutexMessage>, group: readonly number[]) {
    super(port, group);
    if (port.id === group[0]) port.send(port.id, { type: "token" });
  }

  release(): void {
    this.port.send(this.group[(this.group.indexOf(this.port.id) + 1) % this.group.length], { type: "token" });
  }

  receive(): void {
    if (this.isWaiting) this.enter();
    else this.release();
  }

  protected ask(): void {}
}

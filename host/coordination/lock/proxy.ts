// Stands for a master to many clients, and for one client to the master. It answers KeepAlives and cached reads itself.

import type { Port, Process } from "../../cluster/port.js";
import { Link, type LinkOwner } from "./link.js";
import { pathOf } from "./namespace.js";
import {
  type ClientMessage,
  type EventNotice,
  type HandleRef,
  type Reply,
  type Request,
  type Result,
  type SessionEvent,
  type Timing,
  timingOf,
} from "./protocol.js";
import { type Lessor, Sessions } from "./sessions.js";

interface Guest {
  floor: number;
  /** Null while the master has the call. Reads are simply done again. */
  readonly results: Map<number, Result | null>;
  readonly handles: Map<string, HandleRef>;
}

/** One session with the master. The guests' sessions end with it. */
class Tenancy implements LinkOwner, Lessor {
  readonly isProxy = true;
  readonly epoch = 1;
  readonly link: Link;
  private readonly timing: Timing;
  private readonly sessions: Sessions;
  private readonly guests = new Map<string, Guest>();
  private readonly guestByHello = new Map<string, string>();
  private readonly guestByHandle = new Map<string, string>();
  private readonly name: string;
  private guestCount = 0;

  constructor(
    private readonly port: Port<ClientMessage>,
    replicas: readonly number[],
    private readonly onEnded: () => void,
  ) {
    this.timing = timingOf(port);
    this.name = Math.floor(port.random() * 2 ** 40).toString(36);
    this.sessions = new Sessions(port, this.timing, this);
    this.link = new Link(port, replicas, this);
  }

  /** No guest's lease outlasts the proxy's own. */
  leaseS(): number {
    const leaseS = Math.min(this.timing.leaseS, this.link.leaseLeftS);
    return leaseS < this.timing.leaseS / 4 ? 0 : leaseS;
  }

  onSession(event: SessionEvent): void {
    if (event === "expired") this.onEnded();
    if (event === "master-failed-over")
      for (const id of this.guests.keys()) this.sessions.notify(id, { kind: "failed-over" });
  }

  onEvent(notice: EventNotice): void {
    this.sessions.notify(this.guestByHandle.get(notice.handle) ?? "", notice);
  }

  onInvalidate(path: string | undefined, done: () => void): void {
    this.sessions.invalidate(path, done);
  }

  onExpired(id: string): void {
    const guest = this.guests.get(id);
    this.guests.delete(id);
    for (const handle of guest?.handles.values() ?? []) this.abandon(handle);
  }

  serve(client: number, request: Request): void {
    const { port, epoch } = this;
    if (request.type === "hello") {
      if (this.leaseS() > 0)
        port.send(client, { type: "welcome", epoch, nonce: request.nonce, session: this.admit(client, request.nonce) });
    } else if (!this.sessions.has(request.session, client))
      port.send(client, { type: "expired", session: request.session });
    else if (request.type === "keep-alive") this.sessions.onKeepAlive(request);
    else this.forward(client, request);
  }

  private admit(client: number, nonce: number): string {
    const known = this.guestByHello.get(`${client}/${nonce}`);
    if (known !== undefined) return known;
    const id = `${this.name}.${++this.guestCount}`;
    this.guestByHello.set(`${client}/${nonce}`, id);
    this.guests.set(id, { floor: 0, results: new Map(), handles: new Map() });
    this.sessions.add(id, client, this.timing.leaseS);
    return id;
  }

  private forward(client: number, { session, number, floor, call }: Request & { type: "call" }): void {
    const guest = this.guests.get(session) as Guest;
    const reply = (result: Result, cacheUpTo?: number): void =>
      this.port.send(client, { type: "result", epoch: this.epoch, session, number, result, cacheUpTo });
    guest.floor = Math.max(guest.floor, floor);
    for (const old of guest.results.keys()) if (old < guest.floor) guest.results.delete(old);
    const known = guest.results.get(number);
    if (known) reply(known);
    if (known !== undefined || number < guest.floor) return;
    guest.results.set(number, null);
    if (call.call === "close") this.release(guest, call.handle);
    this.link.call(call, (result, isCached) => {
      if (call.call === "get") guest.results.delete(number);
      else guest.results.set(number, result);
      if (!this.guests.has(session)) {
        if (result.handle !== undefined) this.abandon(result.handle);
        return;
      }
      if (result.handle !== undefined) {
        guest.handles.set(result.handle.id, result.handle);
        this.guestByHandle.set(result.handle.id, session);
      }
      const isCacheable =
        isCached && (call.call === "get" ? result.file !== undefined : result.refusal === "not-found");
      reply(result, isCacheable ? this.sessions.noteCached(session, pathOf(call)) : undefined);
    });
  }

  private release(guest: Guest | undefined, { id }: HandleRef): void {
    guest?.handles.delete(id);
    this.guestByHandle.delete(id);
  }

  private abandon(handle: HandleRef): void {
    this.release(undefined, handle);
    this.link.call({ call: "close", handle, mayHoldLock: true, hasFailed: true }, () => {});
  }
}

export class LockProxy implements Process<ClientMessage> {
  private tenancy: Tenancy;

  constructor(
    private readonly port: Port<ClientMessage>,
    private readonly replicas: readonly number[],
  ) {
    this.tenancy = this.begin();
  }

  receive(from: number, message: ClientMessage): void {
    if (this.replicas.includes(from)) this.tenancy.link.receive(from, message as Reply);
    else this.tenancy.serve(from, message as Request);
  }

  private begin(): Tenancy {
    return new Tenancy(this.port, this.replicas, () => {
      this.tenancy = this.begin();
    });
  }
}

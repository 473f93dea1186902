// A server's side of its clients' sessions: leases, notices, and who has cached what. A master and a proxy both have one.

import { NO_TIMER, type Port, type Timer, withBackoff } from "../../cluster/port.js";
import type { ClientMessage, Notice, Request, Timing } from "./protocol.js";

type KeepAlive = Request & { type: "keep-alive" };

export interface Lessor {
  readonly epoch: number;
  /** The lease that it may give that session now; 0 for none. */
  leaseS(session: string): number;
  onExpired(session: string): void;
}

class Session {
  /** The latest KeepAlive, and whether it has had its extension. */
  last?: { readonly sentAt: number; readonly arrivedAt: number; isAnswered: boolean };
  marginS = 0;
  heard = 0;
  unheard: { readonly notice: Notice; readonly onHeard?: () => void }[] = [];
  readonly cached = new Set<string>();
  timer: Timer = NO_TIMER;
  repeater: Timer = NO_TIMER;

  constructor(
    readonly id: string,
    readonly client: number,
    public endsAt: number,
  ) {}
}

/** A KeepAlive is held until this share of the lease is left. */
const MARGIN = { client: 1 / 6, proxy: 1 / 2 };

export class Sessions {
  private readonly byId = new Map<string, Session>();
  private readonly cachersOf = new Map<string, Set<Session>>();

  constructor(
    private readonly port: Port<ClientMessage>,
    private readonly timing: Timing,
    private readonly lessor: Lessor,
    private readonly isProxy: (session: string) => boolean = (): boolean => false,
  ) {}

  get size(): number {
    return this.byId.size;
  }

  has(id: string, client: number): boolean {
    return this.byId.get(id)?.client === client;
  }

  add(id: string, client: number, leaseS: number): void {
    const session = new Session(id, client, this.port.now() + leaseS);
    this.byId.set(id, session);
    this.review(session);
  }

  onKeepAlive({ session: id, sentAt, heard, isAck }: KeepAlive): void {
    const session = this.byId.get(id) as Session;
    const done = session.unheard.splice(0, Math.max(0, heard - session.heard));
    session.heard += done.length;
    if (session.unheard.length === 0) session.repeater.cancel();
    if (sentAt > (session.last?.sentAt ?? Number.NEGATIVE_INFINITY)) {
      // A client that asks again has missed an answer, and needs one now. So does a new one.
      const isUrgent = session.last === undefined || !isAck;
      session.last = { sentAt, arrivedAt: this.port.now(), isAnswered: false };
      if (isUrgent) this.answer(session);
      this.review(session);
    }
    for (const { onHeard } of done) onHeard?.();
  }

  notify(id: string, notice: Notice, onHeard?: () => void): void {
    const session = this.byId.get(id);
    if (session === undefined) onHeard?.();
    else if (session.unheard.push({ notice, onHeard }) === 1) {
      // Notices of one instant go together.
      session.repeater = this.port.after(0, () => {
        session.repeater = withBackoff(this.port, this.timing.retryS, 4 * this.timing.longestRetryS, () =>
          this.answer(session),
        );
      });
    } else if (session.unheard.length === 2) this.port.after(0, () => this.answer(session));
  }

  /** Returns the result's `cacheUpTo`. */
  noteCached(id: string, path: string): number | undefined {
    const session = this.byId.get(id);
    if (session === undefined) return undefined;
    session.cached.add(path);
    this.cachersOf.set(path, (this.cachersOf.get(path) ?? new Set<Session>()).add(session));
    return session.heard + session.unheard.length;
  }

  /** Calls `done` once nobody can read the path, or with none any path, from a cache. */
  invalidate(path: string | undefined, done: () => void): void {
    const { port } = this;
    const cachers = new Set(path === undefined ? this.byId.values() : this.cachersOf.get(path));
    if (path === undefined) this.cachersOf.clear();
    else this.cachersOf.delete(path);
    if (cachers.size === 0) done();
    for (const session of [...cachers]) {
      // Any later lease comes with the notice, so the present one is the longest to wait for.
      const timer = port.after(session.endsAt - port.now(), () => settle());
      const settle = (): void => {
        timer.cancel();
        if (cachers.delete(session) && cachers.size === 0) done();
      };
      if (path === undefined) session.cached.clear();
      else session.cached.delete(path);
      this.notify(session.id, { kind: "invalidate", path }, settle);
    }
  }

  private answer(session: Session): void {
    const { last, id, client, heard } = session;
    const leaseS = this.lessor.leaseS(id);
    if (last === undefined || leaseS <= 0 || !this.byId.has(id)) return;
    if (!last.isAnswered) {
      session.endsAt = Math.max(session.endsAt, this.port.now() + leaseS);
      session.marginS = leaseS * (this.isProxy(id) ? MARGIN.proxy : MARGIN.client);
    }
    last.isAnswered = true;
    const notices = session.unheard.map(({ notice }) => notice);
    const { epoch } = this.lessor;
    this.port.send(client, {
      type: "lease",
      epoch,
      session: id,
      sentAt: last.sentAt,
      leaseS: session.endsAt - last.arrivedAt,
      marginS: session.marginS,
      heard,
      notices,
    });
  }

  private review(session: Session): void {
    const { port } = this;
    const isHolding = (): boolean => session.last?.isAnswered === false;
    if (isHolding() && port.now() >= session.endsAt - session.marginS) this.answer(session);
    session.timer.cancel();
    if (port.now() >= session.endsAt) {
      this.expire(session);
      return;
    }
    const holdsUntil = session.endsAt - session.marginS;
    const dueAt = isHolding() && port.now() < holdsUntil ? holdsUntil : session.endsAt;
    session.timer = port.after(dueAt - port.now(), () => this.review(session));
  }

  private expire(session: Session): void {
    this.byId.delete(session.id);
    session.repeater.cancel();
    for (const path of session.cached) this.cachersOf.get(path)?.delete(session);
    this.lessor.onExpired(session.id);
    for (const { onHeard } of session.unheard) onHeard?.();
  }
}

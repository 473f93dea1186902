// A client's session with one master or proxy: it finds the server, keeps the lease, repeats calls, and caches.

import { NO_TIMER, type Port, type Timer } from "../../cluster/port.js";
import { pathOf } from "./namespace.js";
import {
  type Call,
  type ClientMessage,
  type EventNotice,
  type File,
  type HandleRef,
  type Reply,
  type Request,
  type Result,
  readThrough,
  type SessionEvent,
  type Timing,
  timingOf,
} from "./protocol.js";

export interface LinkOwner {
  readonly isProxy?: boolean;
  onSession(event: SessionEvent): void;
  onEvent(notice: EventNotice): void;
  /** The link's own cache is clear by then. The server hears so once `done` is called. */
  onInvalidate?(path: string | undefined, done: () => void): void;
}

interface Pending {
  readonly call: Call;
  readonly onResult: (result: Result, isCached: boolean) => void;
  timer: Timer;
}

// A call that the server holds, such as an Acquire, is repeated ever more rarely.
const LONGEST_CALL_WAIT_IN_RETRIES = 4;

export class Link {
  cacheHits = 0;
  private readonly timing: Timing;
  private readonly nonce: number;
  private state: "new" | "safe" | "jeopardy" | "expired" = "new";
  private server: number;
  private searchPlace: number;
  private isReferred = false;
  private session?: string;
  private epoch = 0;
  private hasLeaseThisEpoch = false;
  private leaseEndsAt = Number.NEGATIVE_INFINITY;
  private lastSentAt = Number.NEGATIVE_INFINITY;
  /** Notices that have come, and those of them that are dealt with. */
  private seen = 0;
  private heard = 0;
  private flushesUnderWay = 0;
  private silentTries = 0;
  private keepAliveTimer: Timer = NO_TIMER;
  private leaseTimer: Timer = NO_TIMER;
  private answerDueAt = Number.NEGATIVE_INFINITY;
  /** Null for a path that does not exist. */
  private readonly cache = new Map<string, File | null>();
  private readonly openHandles = new Map<string, HandleRef>();
  private readonly pending = new Map<number, Pending>();
  private callCount = 0;

  constructor(
    private readonly port: Port<ClientMessage>,
    private readonly servers: readonly number[],
    private readonly owner: LinkOwner,
  ) {
    this.timing = timingOf(port);
    this.nonce = Math.floor(port.random() * 2 ** 32);
    this.searchPlace = Math.floor(port.random() * servers.length);
    this.server = servers[this.searchPlace];
    this.keepAlive(false);
  }

  /** Its locks and its cache are good for this long, by its own clock. */
  get leaseLeftS(): number {
    return this.state === "safe" ? Math.max(0, this.leaseEndsAt - this.port.now()) : 0;
  }

  get hasExpired(): boolean {
    return this.state === "expired";
  }

  /** What it could answer from its cache now. Null is a path that does not exist. */
  cached(path: string): File | null | undefined {
    return this.leaseLeftS > 0 ? this.cache.get(path) : undefined;
  }

  /** It never gives up while the session lives. */
  call(call: Call, onResult: Pending["onResult"]): void {
    const cached = this.hasExpired ? { refusal: "session-expired" as const } : this.fromCache(call);
    if (cached !== undefined) {
      onResult(cached, !this.hasExpired);
      return;
    }
    if (call.call === "close") this.forget(call.handle);
    this.pending.set(++this.callCount, { call, onResult, timer: NO_TIMER });
    this.sendCall(this.callCount, this.timing.retryS);
  }

  receive(from: number, reply: Reply): void {
    if (this.hasExpired) return;
    if (reply.type === "redirect") {
      // Replicas that point at each other must not keep it busy.
      if (from === this.server && reply.master !== undefined && !this.isReferred) {
        this.isReferred = true;
        this.turnTo(reply.master);
      } else if (from === this.server && this.answerDueAt > this.port.now() + this.timing.longestRetryS * 2)
        this.keepAlive(false);
    } else if (reply.type === "welcome") {
      if (reply.nonce !== this.nonce || this.session !== undefined) return;
      [this.session, this.epoch] = [reply.session, reply.epoch];
      this.watchLease(this.timing.graceS);
      this.turnTo(from);
    } else if (reply.type === "new-epoch") {
      if (reply.epoch > this.epoch && this.session !== undefined) this.enterEpoch(from, reply.epoch);
    } else if (reply.session !== this.session) return;
    else if (reply.type === "expired") this.expire();
    // The new master has been asked the same, and only its answer says which handles it keeps.
    else if (reply.epoch !== this.epoch) return;
    else if (reply.type === "result") this.onResult(reply);
    else this.onLease(from, reply);
  }

  /** A later master would not know that the handle is closed, so its calls must not be repeated. */
  private forget({ id }: HandleRef): void {
    this.openHandles.delete(id);
    for (const [number, { call, timer, onResult }] of this.pending) {
      if (!("handle" in call) || call.handle.id !== id || call.call === "close") continue;
      timer.cancel();
      this.pending.delete(number);
      onResult({ refusal: "poisoned" }, false);
    }
  }

  private fromCache(call: Call): Result | undefined {
    const known = this.cached(pathOf(call));
    const isAnswerable =
      call.call === "get"
        ? call.guard === undefined
        : call.call === "open" && call.create === undefined && known === null;
    if (known === undefined || !isAnswerable) return undefined;
    this.cacheHits++;
    return call.call === "get" ? readThrough(call.handle, known ?? undefined) : { refusal: "not-found" };
  }

  private sendCall(number: number, waitS: number): void {
    const { port, session, epoch } = this;
    const pending = this.pending.get(number) as Pending;
    pending.timer.cancel();
    // Without a lease it waits, and is sent when one comes.
    if (session === undefined || this.state !== "safe" || !this.hasLeaseThisEpoch) return;
    const [floor] = this.pending.keys();
    port.send(this.server, { type: "call", epoch, session, number, floor, call: pending.call });
    pending.timer = port.after(waitS, () =>
      this.sendCall(number, Math.min(2 * waitS, LONGEST_CALL_WAIT_IN_RETRIES * this.timing.longestRetryS)),
    );
  }

  private onResult({ number, result, cacheUpTo }: Reply & { type: "result" }): void {
    const pending = this.pending.get(number);
    if (pending === undefined) return;
    pending.timer.cancel();
    this.pending.delete(number);
    // An invalidation may have overtaken it.
    const isCached = cacheUpTo !== undefined && cacheUpTo >= this.seen && this.state === "safe";
    if (isCached) this.cache.set(pathOf(pending.call), result.file ?? null);
    if (result.handle !== undefined) this.openHandles.set(result.handle.id, result.handle);
    pending.onResult(result, isCached);
  }

  private turnTo(server: number): void {
    this.server = server;
    this.keepAlive(false);
  }

  /** After an ack the server holds its answer back. Otherwise it answers at once, or is taken for gone. */
  private keepAlive(isAck: boolean): void {
    const { port, timing, session, epoch, heard, nonce } = this;
    this.keepAliveTimer.cancel();
    this.lastSentAt = Math.max(port.now(), this.lastSentAt + 1e-9);
    const handles = this.hasLeaseThisEpoch ? undefined : [...this.openHandles.values()];
    const request: Request =
      session === undefined
        ? { type: "hello", epoch, nonce, isProxy: this.owner.isProxy ?? false }
        : { type: "keep-alive", epoch, session, sentAt: this.lastSentAt, heard, isAck, handles };
    // The first KeepAlive of an epoch says that every cache behind it is empty.
    if (this.hasLeaseThisEpoch || this.flushesUnderWay === 0) port.send(this.server, request);
    if (!isAck)
      this.answerDueAt =
        port.now() +
        Math.min(timing.longestRetryS, timing.retryS * 1.5 ** this.silentTries++) * (0.75 + port.random() / 4);
    this.keepAliveTimer = port.after(this.answerDueAt - port.now(), () => {
      if (this.silentTries >= 2) this.server = this.servers[++this.searchPlace % this.servers.length];
      this.isReferred = false;
      this.keepAlive(false);
    });
  }

  private enterEpoch(server: number, epoch: number): void {
    [this.epoch, this.hasLeaseThisEpoch, this.seen, this.heard, this.silentTries] = [epoch, false, 0, 0, 0];
    this.server = server;
    this.flush(undefined);
    this.owner.onSession("master-failed-over");
  }

  private flush(path: string | undefined): void {
    if (path === undefined) this.cache.clear();
    else this.cache.delete(path);
    this.flushesUnderWay++;
    const done = (): void => {
      if (--this.flushesUnderWay > 0 || this.hasExpired) return;
      this.heard = this.seen;
      this.keepAlive(this.hasLeaseThisEpoch && this.silentTries === 0);
    };
    if (this.owner.onInvalidate === undefined) done();
    else this.owner.onInvalidate(path, done);
  }

  private onLease(server: number, { sentAt, leaseS, marginS, heard, notices }: Reply & { type: "lease" }): void {
    const { port } = this;
    const fresh = notices.slice(this.seen - heard);
    // The server's clock may be fast by as much as its own is slow.
    const endsAt = sentAt + leaseS * (1 - 2 * port.drift);
    const isAnswer = endsAt > this.leaseEndsAt || sentAt === this.lastSentAt;
    if (!isAnswer && notices.length === 0) return;
    const wasWaiting = this.state !== "safe" || !this.hasLeaseThisEpoch || server !== this.server;
    this.leaseEndsAt = Math.max(this.leaseEndsAt, endsAt);
    [this.server, this.hasLeaseThisEpoch, this.silentTries, this.isReferred] = [server, true, 0, false];
    this.answerDueAt = Math.max(port.now(), this.leaseEndsAt - marginS) + this.timing.retryS;
    this.seen += fresh.length;

    // The ack goes out once all of these are done.
    this.flushesUnderWay++;
    for (const notice of fresh) if (notice.kind === "invalidate") this.flush(notice.path);
    if (--this.flushesUnderWay === 0) this.heard = this.seen;
    this.keepAlive(true);

    if (this.leaseEndsAt > port.now()) this.becomeSafe(wasWaiting);
    for (const notice of fresh) {
      if (notice.kind === "failed-over") this.owner.onSession("master-failed-over");
      else if (notice.kind !== "invalidate") this.owner.onEvent(notice);
    }
  }

  private becomeSafe(wasWaiting: boolean): void {
    const before = this.state;
    this.state = "safe";
    this.watchLease(this.leaseEndsAt - this.port.now());
    if (wasWaiting) for (const number of this.pending.keys()) this.sendCall(number, this.timing.retryS);
    if (before === "jeopardy") this.owner.onSession("safe");
  }

  private watchLease(seconds: number): void {
    this.leaseTimer.cancel();
    this.leaseTimer = this.port.after(seconds, () => {
      if (this.state !== "safe") {
        this.expire();
        return;
      }
      this.state = "jeopardy";
      this.cache.clear();
      this.watchLease(this.timing.graceS);
      this.owner.onSession("jeopardy");
    });
  }

  /** The server finds out when the lease runs out. */
  expire(): void {
    this.state = "expired";
    for (const timer of [this.keepAliveTimer, this.leaseTimer]) timer.cancel();
    this.owner.onSession("expired");
    for (const { timer, onResult } of this.pending.values()) {
      timer.cancel();
      onResult({ refusal: "session-expired" }, false);
    }
  }
}

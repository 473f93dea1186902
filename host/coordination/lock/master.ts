// One master's epoch: it serves the clients, from the entry that begins its epoch until it is deposed.

import type { Port } from "../../cluster/port.js";
import type { Leader } from "../paxos/leader.js";
import { type Applied, type Command, type Database, type DatabaseState, handleIdOf } from "./database.js";
import { Handles } from "./handles.js";
import { type Node, type Plan, pathOf } from "./namespace.js";
import { type ClientMessage, directoryOf, type Request, type Result, type Timing } from "./protocol.js";
import { type Lessor, Sessions } from "./sessions.js";

type CallRequest = Request & { type: "call" };
type Unstamped<Each> = Each extends unknown ? Omit<Each, "epoch" | "ticket"> : never;
/** It calls `next` when the path is free for the next one. */
type Turn = (next: () => void) => void;

export class Master implements Lessor {
  readonly epoch: number;
  private readonly sessions: Sessions;
  private readonly handles: Handles;
  /** Sessions from before the fail-over that have neither acknowledged it nor expired. */
  private readonly unacknowledged: Set<string>;
  private readonly whenRecovered: (() => void)[] = [];
  private readonly sessionByHello = new Map<string, string | null>();
  /** By session and call. A late copy of an Open must not get a handle that nobody would close. */
  private readonly resultsOfOpens = new Map<string, Map<number, Result>>();
  private readonly callsUnderWay = new Set<string>();
  /** Changes of one path take turns. While there are any, what is read of it may not be cached. */
  private readonly turnsAt = new Map<string, Turn[]>();
  private readonly waitersAt = new Map<string, (() => void)[]>();
  private readonly onceApplied = new Map<number, (applied: Applied) => void>();
  private tickets = 0;

  /** Its port's timers must end with its epoch. */
  constructor(
    private readonly port: Port<ClientMessage>,
    private readonly timing: Timing,
    private readonly leaseFor: (sessionCount: number) => number,
    private readonly database: Database,
    private readonly leader: Leader<Command, DatabaseState>,
  ) {
    this.epoch = leader.ballot;
    this.sessions = new Sessions(port, timing, this, (session) => this.isProxy(session));
    this.handles = new Handles((session, notice) => this.sessions.notify(session, notice));
    this.unacknowledged = new Set(database.sessions.keys());
    for (const [id, { client, nonce }] of database.sessions) {
      this.sessionByHello.set(`${client}/${nonce}`, id);
      this.sessions.add(id, client, database.longestLeaseS);
    }
    for (const [path, node] of database.namespace.nodes) this.liftLater(path, node);
    this.onceRecovered(() =>
      port.after(timing.orphanS, () => {
        for (const path of [...database.namespace.nodes.keys()]) this.removeIfOrphaned(path);
      }),
    );
  }

  get isServing(): boolean {
    return this.leader.holdsLease();
  }

  leaseS(session: string): number {
    return this.isServing ? Math.min(this.database.longestLeaseS, this.wantedLeaseS(this.isProxy(session))) : 0;
  }

  onExpired(session: string): void {
    const { client, nonce } = this.database.sessions.get(session) ?? {};
    this.propose({ kind: "end-session", session }, () => {
      this.sessionByHello.delete(`${client}/${nonce}`);
      this.resultsOfOpens.delete(session);
      for (const path of this.handles.endSession(session)) this.removeIfOrphaned(path);
      this.acknowledge(session);
    });
  }

  receive(client: number, request: Request): void {
    const { port, epoch } = this;
    if (request.type === "hello") this.welcome(client, request);
    else if (!this.sessions.has(request.session, client))
      port.send(client, { type: "expired", session: request.session });
    else if (request.epoch !== epoch) port.send(client, { type: "new-epoch", epoch });
    else if (request.type === "call") this.onCall(client, request);
    else {
      for (const ref of request.handles ?? []) this.handles.use(request.session, ref);
      this.sessions.onKeepAlive(request);
      this.acknowledge(request.session);
    }
  }

  onApplied(applied: Applied): void {
    for (const change of applied.changes) {
      const [path, before, after] = change;
      this.handles.announce(change);
      if (after?.delay !== before?.delay) this.liftLater(path, after);
      if (after === null) this.removeIfOrphaned(directoryOf(path));
      if (after === null || after.holders.length < (before?.holders.length ?? 0) || after.delay !== before?.delay)
        this.wakeWaiters(path);
    }
    const { ticket = 0 } = applied.command;
    this.onceApplied.get(ticket)?.(applied);
    this.onceApplied.delete(ticket);
  }

  private isProxy(session: string): boolean {
    return this.database.sessions.get(session)?.isProxy ?? false;
  }

  private wantedLeaseS(isProxy: boolean): number {
    return isProxy ? this.timing.longestLeaseS : this.leaseFor(this.sessionByHello.size);
  }

  private propose(command: Unstamped<Command>, then?: (applied: Applied) => void): void {
    const ticket = ++this.tickets;
    if (then !== undefined) this.onceApplied.set(ticket, then);
    this.leader.propose({ ...command, epoch: this.epoch, ticket });
  }

  private acknowledge(session: string): void {
    if (!this.unacknowledged.delete(session) || this.unacknowledged.size > 0) return;
    for (const action of this.whenRecovered.splice(0)) action();
  }

  private onceRecovered(action: () => void): void {
    if (this.unacknowledged.size === 0) action();
    else this.whenRecovered.push(action);
  }

  private welcome(client: number, { nonce, isProxy }: Request & { type: "hello" }): void {
    const key = `${client}/${nonce}`;
    const reply = (session: string): void =>
      this.port.send(client, { type: "welcome", epoch: this.epoch, nonce, session });
    const known = this.sessionByHello.get(key);
    if (known === null) return;
    if (known !== undefined) {
      reply(known);
      return;
    }
    this.sessionByHello.set(key, null);
    const leaseS = this.wantedLeaseS(isProxy);
    this.propose({ kind: "begin-session", client, nonce, isProxy, leaseS }, ({ session = "" }) => {
      this.sessionByHello.set(key, session);
      this.sessions.add(session, client, leaseS);
      reply(session);
    });
  }

  private onCall(client: number, request: CallRequest): void {
    const { session, number } = request;
    const key = handleIdOf(session, number);
    if (this.callsUnderWay.has(key) || number < (this.database.sessions.get(session)?.floor ?? 0)) return;
    this.callsUnderWay.add(key);
    this.onceRecovered(() =>
      this.serve(request, (result, cacheUpTo) => {
        this.callsUnderWay.delete(key);
        if (result === undefined) return;
        if (request.call.call === "open" && this.sessions.has(session, client))
          this.noteOpened(session, number, result);
        this.port.send(client, { type: "result", epoch: this.epoch, session, number, result, cacheUpTo });
      }),
    );
  }

  private noteOpened(session: string, number: number, result: Result): void {
    this.resultsOfOpens.set(
      session,
      (this.resultsOfOpens.get(session) ?? new Map<number, Result>()).set(number, result),
    );
    if (result.handle !== undefined) this.handles.use(session, result.handle);
  }

  /** With no result, the client has to ask again. */
  private serve(request: CallRequest, answer: (result?: Result, cacheUpTo?: number) => void): void {
    const { session, number, call } = request;
    const path = pathOf(call);
    if (call.call === "close") {
      this.handles.close(session, call.handle);
      this.wakeWaiters(path);
    }
    const known = this.database.resultOf(session, number) ?? this.resultsOfOpens.get(session)?.get(number);
    const mayChange =
      call.call === "open" ? call.create !== undefined : !["get", "read-dir", "check-sequencer"].includes(call.call);
    if (known !== undefined && call.call !== "close") answer(known);
    else if (mayChange) this.takeTurn(path, (next) => this.change(request, answer, next));
    else if (!this.isServing) answer();
    else {
      const { result } = this.plan(request);
      const isCacheable = call.call === "get" ? result.file !== undefined : result.refusal === "not-found";
      answer(result, isCacheable && !this.turnsAt.has(path) ? this.sessions.noteCached(session, path) : undefined);
    }
  }

  private plan({ session, number, call }: CallRequest): Plan {
    if (!this.database.sessions.has(session)) return { result: { refusal: "session-expired" } };
    if ("handle" in call && call.call !== "close" && !this.handles.use(session, call.handle))
      return { result: { refusal: "handle-invalid" } };
    return this.database.namespace.plan(call, session, handleIdOf(session, number), 0);
  }

  private change(request: CallRequest, answer: (result?: Result) => void, next: () => void): void {
    const { session, number, floor, call } = request;
    const path = pathOf(call);
    const before = this.database.namespace.nodes.get(path);
    const finish = (result: Result): void => {
      if (result.refusal === "busy")
        for (const { handle } of before?.holders ?? []) this.handles.tellHolder(path, handle);
      if (result.refusal === "busy" && call.call === "acquire" && call.waits)
        this.park(path, () => this.serve(request, answer));
      else answer(result);
      if (call.call === "close") this.removeIfOrphaned(path);
      next();
    };
    const { result, node } = this.plan(request);
    // A refusal goes through the log too, or a late copy of the call could succeed after all.
    const isHarmless =
      result.refusal === "session-expired" ||
      (call.call === "acquire"
        ? call.waits && result.refusal === "busy"
        : call.call === "close"
          ? !call.mayHoldLock
          : call.call === "open" && result.handle !== undefined && node === undefined);
    if (isHarmless && !this.isServing) {
      answer();
      next();
    } else if (isHarmless) finish(result);
    else if (result.refusal === "handle-invalid") finish(result);
    else {
      const commit = (): void =>
        this.propose({ kind: "call", session, number, floor, call }, (applied) => finish(applied.result as Result));
      if (node !== undefined && node?.stat === before?.stat) commit();
      else this.sessions.invalidate(path, commit);
    }
  }

  private takeTurn(path: string, turn: Turn): void {
    const turns = this.turnsAt.get(path) ?? [];
    this.turnsAt.set(path, turns);
    if (turns.push(turn) > 1) return;
    const next = (): void => {
      turns.shift();
      if (turns.length === 0) this.turnsAt.delete(path);
      else this.port.after(0, () => turns[0](next));
    };
    turn(next);
  }

  private park(path: string, retry: () => void): void {
    if (this.waitersAt.get(path)?.push(retry) === undefined) this.waitersAt.set(path, [retry]);
  }

  private wakeWaiters(path: string): void {
    const waiters = this.waitersAt.get(path) ?? [];
    this.waitersAt.delete(path);
    for (const retry of waiters) retry();
  }

  private liftLater(path: string, node: Node | null): void {
    const { delay } = node ?? {};
    // A slow clock only makes the delay longer.
    if (delay !== undefined)
      this.port.after(delay.seconds * (1 + this.port.drift), () =>
        this.propose({ kind: "lift-delay", path, index: delay.index }),
      );
  }

  private removeIfOrphaned(path: string): void {
    const { namespace } = this.database;
    if (!namespace.nodes.get(path)?.stat.isEphemeral) return;
    this.onceRecovered(() =>
      this.takeTurn(path, (next) =>
        this.sessions.invalidate(path, () => {
          const { isEphemeral = false, instance = 0 } = namespace.nodes.get(path)?.stat ?? {};
          if (!isEphemeral || namespace.hasChildren(path) || this.handles.isOpen(path, instance)) next();
          else this.propose({ kind: "remove-ephemeral", path, instance }, next);
        }),
      ),
    );
  }
}

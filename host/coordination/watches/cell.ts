// The invariants of one partition of the lock service, judged from what its replicas apply and say.

import type { Cluster } from "../../cluster/cluster.js";
import { TracePoint } from "../../kernel/trace.js";
import { type Applied, type Command, handleIdOf } from "../lock/database.js";
import type { Node } from "../lock/namespace.js";
import { type ClientMessage, directoryOf, type Sequencer, timingOf } from "../lock/protocol.js";
import type { PaxosOptions } from "../paxos/protocol.js";
import { PaxosWatch } from "./paxos.js";

type Change = Applied["changes"][number];

interface Session {
  readonly client: number;
  /** By its client's clock, the end of the longest lease that it has been sent. */
  endsAt: number;
  /** The latest that its client has named. */
  epoch: number;
  /** How many notices each master has sent it. */
  readonly toldByEpoch: Map<number, number>;
}

function outcomeOf({ result, changes }: Applied): string {
  let outcome = result?.refusal ?? "";
  for (const [path, , node] of changes)
    outcome += ` ${path} ${node?.stat.contentGeneration} ${node?.stat.lockGeneration} ${node?.holders.length} ${node?.delay?.index}`;
  return outcome;
}

export class CellWatch {
  /** A path, once the first replica has applied its change. */
  readonly changed = new TracePoint<string>();
  /** As the log has made them. */
  readonly nodes = new Map<string, Node>();
  entryCount = 0;
  epochCount = 0;
  private readonly paxos: PaxosWatch<Command>;
  private readonly outcomes = new Map<number, string>();
  private readonly sessions = new Map<string, Session>();
  private readonly settledCalls = new Set<string>();
  private readonly lockedPaths = new Set<string>();
  /** By path, when its lock-delay may end. */
  private readonly delayEndsS = new Map<string, number>();
  private readonly longestLeaseS: number;
  private epoch = 0;
  private unacknowledged = new Set<string>();
  private readonly reach;

  constructor(
    private readonly cluster: Cluster,
    options: PaxosOptions,
    isServing: (id: number) => boolean,
  ) {
    const replicas = new Set(options.replicas);
    this.paxos = new PaxosWatch(cluster, options, ({ epoch, ticket }) => `${epoch}/${ticket}`, isServing);
    this.longestLeaseS = timingOf(cluster).longestLeaseS;
    this.reach = cluster.rareStatesNamed(
      "command_of_a_deposed_master",
      "fail_over_during_a_fail_over",
      "lock_of_an_expired_session",
    );
    cluster.posted.subscribe(({ from, to, message }) => {
      if (replicas.has(from)) this.onReply(from, message as ClientMessage);
      else if (replicas.has(to)) this.onRequest(from, message as ClientMessage);
    });
    cluster.delivered.subscribe(({ to, message }) => {
      const request = message as ClientMessage;
      if (request.type === "keep-alive" && request.epoch === this.epoch && replicas.has(to))
        this.unacknowledged.delete(request.session);
    });
  }

  holdersAt(path: string): number[] {
    return (this.nodes.get(path)?.holders ?? []).flatMap(({ session }) => this.sessions.get(session)?.client ?? []);
  }

  private isValid({ path, instance, generation }: Sequencer): boolean {
    const node = this.nodes.get(path);
    return node?.stat.instance === instance && node.stat.lockGeneration === generation && node.holders.length > 0;
  }

  onApplied(id: number, index: number, applied: Applied): void {
    const { cluster, outcomes } = this;
    const { command, changes } = applied;
    if (!this.paxos.onApplied(id, index, command)) {
      cluster.check(
        outcomes.get(index) === outcomeOf(applied),
        () => `P${id} gets another outcome than its peers from entry ${index}`,
      );
      return;
    }
    outcomes.set(index, outcomeOf(applied));
    this.entryCount++;
    if (command.kind === "epoch" && command.epoch > this.epoch) this.beginEpoch(command.epoch);
    if (command.epoch !== this.epoch) {
      this.reach.command_of_a_deposed_master();
      cluster.check(
        changes.length === 0 && applied.session === undefined,
        `entry ${index} of a deposed master has an effect`,
      );
      return;
    }
    if (command.kind === "begin-session")
      this.sessions.set(applied.session as string, {
        client: command.client,
        endsAt: 0,
        epoch: 0,
        toldByEpoch: new Map(),
      });
    if (command.kind === "call") this.onCall(command, applied);
    for (const change of changes) this.onChange(change);
    if (command.kind === "remove-ephemeral")
      cluster.check(
        changes.every(([, before]) => before?.stat.isEphemeral),
        `the permanent ${command.path} is removed`,
      );
    if (command.kind === "end-session") this.onSessionEnded(command.session, changes);
    for (const [path] of changes) this.changed.emit(path);
  }

  private beginEpoch(epoch: number): void {
    this.reach.fail_over_during_a_fail_over(this.unacknowledged.size > 0);
    [this.epoch, this.unacknowledged] = [epoch, new Set(this.sessions.keys())];
    this.epochCount++;
  }

  private onCall({ session, number, call }: Command & { kind: "call" }, { changes, result }: Applied): void {
    const { cluster, settledCalls } = this;
    const name = handleIdOf(session, number);
    if (changes.length > 0) {
      cluster.check(!settledCalls.has(name), `call ${name} takes effect although it has had its answer`);
      cluster.check(this.sessions.has(session), `call ${name} takes effect after its session has ended`);
      const guard = "guard" in call ? call.guard : undefined;
      cluster.check(guard === undefined || this.isValid(guard), `call ${name} takes effect under a stale sequencer`);
    }
    if (result?.refusal !== "busy" || call.call !== "acquire" || !call.waits) settledCalls.add(name);
  }

  private onChange([path, before, after]: Change): void {
    const { cluster, nodes, lockedPaths } = this;
    if (after === null && before?.stat.isDirectory)
      cluster.check(
        ![...nodes.keys()].some((other) => directoryOf(other) === path),
        `${path} goes while it has children`,
      );
    if (after === null) nodes.delete(path);
    else nodes.set(path, after);
    if (after?.holders.length) lockedPaths.add(path);
    else lockedPaths.delete(path);
    if (after?.delay !== undefined && after.delay !== before?.delay)
      this.delayEndsS.set(path, cluster.nowS + after.delay.seconds);
    if (before?.delay !== undefined && after !== null && after.delay === undefined && cluster.hasTrueClocks)
      cluster.check(cluster.nowS >= (this.delayEndsS.get(path) ?? 0), `the lock-delay of ${path} is lifted early`);
    if (before === undefined || after === null || after.holders.length <= before.holders.length) return;
    const isFree = before.holders.length === 0;
    cluster.check(
      isFree || (before.mode === "shared" && after.mode === "shared"),
      `two sessions both hold ${path} in the log`,
    );
    cluster.check(before.delay === undefined, `${path} is given within a failed holder's lock-delay`);
    cluster.check(
      after.stat.lockGeneration === before.stat.lockGeneration + Number(isFree),
      `the generation of the lock ${path} does not count its holders`,
    );
  }

  private onSessionEnded(id: string, changes: readonly Change[]): void {
    const { cluster } = this;
    const session = this.sessions.get(id);
    this.reach.lock_of_an_expired_session(changes.length > 0);
    cluster.check(
      session === undefined || !cluster.hasTrueClocks || cluster.clockOf(session.client) >= session.endsAt,
      `the session of P${session?.client} is ended while its lease runs`,
    );
    this.sessions.delete(id);
    this.unacknowledged.delete(id);
    for (const path of this.lockedPaths)
      cluster.check(
        !this.nodes.get(path)?.holders.some((holder) => holder.session === id),
        () => `${path} stays locked by a session that has ended`,
      );
  }

  private onRequest(client: number, request: ClientMessage): void {
    const session = request.type === "keep-alive" ? this.sessions.get(request.session) : undefined;
    if (request.type !== "keep-alive" || session === undefined) return;
    this.cluster.check(request.epoch >= session.epoch, () => `P${client} goes back to the epoch of a deposed master`);
    session.epoch = request.epoch;
    this.cluster.check(
      request.heard <= (session.toldByEpoch.get(request.epoch) ?? 0),
      () => `P${client} acknowledges notices that this master has not sent`,
    );
  }

  private onReply(master: number, reply: ClientMessage): void {
    const { cluster } = this;
    // A refusal tells the client that its call has had no effect, so a late copy must have none either.
    if (reply.type === "result" && reply.result.refusal !== undefined)
      this.settledCalls.add(handleIdOf(reply.session, reply.number));
    if (reply.type === "result")
      cluster.check(
        reply.epoch !== this.epoch || this.unacknowledged.size === 0,
        () => `P${master} answers a call before every session has acknowledged the fail-over or expired`,
      );
    if (
      reply.type === "lease" ||
      reply.type === "expired" ||
      (reply.type === "result" && reply.cacheUpTo !== undefined)
    )
      cluster.check(
        this.paxos.leases.isHeldBy(master),
        () => `P${master} speaks of a session without a majority's lease`,
      );
    const session = reply.type === "lease" ? this.sessions.get(reply.session) : undefined;
    if (reply.type !== "lease" || session === undefined) return;
    // A KeepAlive is held for most of one lease, and then earns another.
    cluster.check(
      reply.leaseS < 3 * this.longestLeaseS,
      () => `P${master} keeps up the session of P${session.client}, who is silent`,
    );
    session.toldByEpoch.set(reply.epoch, reply.heard + reply.notices.length);
    session.endsAt = Math.max(session.endsAt, reply.sentAt + reply.leaseS * (1 - 2 * cluster.drift));
  }
}

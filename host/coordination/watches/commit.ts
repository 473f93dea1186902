// The invariants of atomic commit, judged from its messages and from what is safely on each disk.

import type { Cluster } from "../../cluster/cluster.js";
import { LOG, type LogRecord } from "../commit/coordinator.js";
import { DECIDED, PREPARED } from "../commit/participant.js";
import { type CommitMessage, type Decision, isDecision, type Phases } from "../commit/protocol.js";

interface Watched {
  readonly coordinator: number;
  readonly participants: readonly number[];
  readonly yesVoters: Set<number>;
  /** Processes that a precommit has reached, and those that have crashed since they voted. */
  readonly committable: Set<number>;
  readonly crashed: Set<number>;
}

export class CommitWatch {
  private readonly transactions = new Map<string, Watched>();
  /** Those that nobody has decided yet. */
  private readonly open = new Map<string, Watched>();
  private readonly reach;

  /** With `maySplit`, decisions may differ. */
  constructor(
    private readonly cluster: Cluster,
    private readonly phases: Phases,
    private readonly maySplit = false,
  ) {
    this.reach = cluster.rareStatesNamed("crash_while_undecided", "decision_from_a_peer", "prepare_after_the_decision");
    cluster.posted.subscribe(({ from, message }) => this.onPosted(from, message as CommitMessage));
    cluster.delivered.subscribe(({ from, to, message }) => this.onDelivered(from, to, message as CommitMessage));
    cluster.switched.subscribe((id) => {
      for (const [name, { participants, coordinator, crashed, yesVoters }] of this.open) {
        this.reach.crash_while_undecided(id === coordinator || participants.includes(id));
        if (yesVoters.has(id) || cluster.diskOf(id).read(PREPARED + name) !== undefined) crashed.add(id);
      }
    });
    for (const id of cluster.ids) cluster.diskOf(id).written.subscribe((key, value) => this.onWritten(id, key, value));
  }

  private safeDecision(participant: number, id: string): Decision | undefined {
    return this.cluster.diskOf(participant).readSafe(DECIDED + id);
  }

  private onDelivered(from: number, to: number, message: CommitMessage): void {
    const watched = this.transactions.get(message.id);
    if (watched === undefined || to === watched.coordinator) return;
    const hasDecided = this.safeDecision(to, message.id) !== undefined;
    if (message.type === "precommit") watched.committable.add(to);
    if (message.type === "prepare") this.reach.prepare_after_the_decision(hasDecided);
    if (message.type === "decision-reply")
      this.reach.decision_from_a_peer(!hasDecided && from !== watched.coordinator && isDecision(message.standing));
  }

  private onPosted(from: number, message: CommitMessage): void {
    const { cluster, transactions } = this;
    const { id } = message;
    if (message.type === "prepare" && !transactions.has(id)) {
      const watched = {
        coordinator: from,
        participants: message.participants,
        yesVoters: new Set<number>(),
        committable: new Set<number>(),
        crashed: new Set<number>(),
      };
      transactions.set(id, watched);
      this.open.set(id, watched);
    }
    const watched = transactions.get(id);
    if (watched === undefined) return;
    const demand = (isSafe: boolean, what: string): void =>
      cluster.check(isSafe, () => `P${from} sends ${what} for transaction ${id} before it is safely on disk`);
    const told = message.type === "decision" ? message.decision : message.type === "decision-reply" && message.standing;
    if (message.type === "precommit") this.demandVotes(id, watched);
    if (message.type === "precommit-ack")
      cluster.check(
        !watched.crashed.has(from),
        () => `P${from} becomes committable after a crash, though others may have aborted`,
      );
    if (from === watched.coordinator) {
      const disk = cluster.diskOf(from);
      const state = disk.readSafe<LogRecord>(LOG + id)?.state;
      if (message.type === "precommit") demand(state === "precommit", "a precommit");
      // What has no record is presumed aborted, which misleads nobody once all have decided.
      if (told === "commit") demand(state === "commit", "its commit");
      else if (told === "abort" && !this.isKnownToAll(id, watched)) this.onDecided(id, watched, "abort");
    } else if (message.type === "vote" && message.isYes) {
      watched.yesVoters.add(from);
      demand((cluster.diskOf(from).readSafe(PREPARED + id) ?? this.safeDecision(from, id)) !== undefined, "a yes vote");
    } else if (message.type === "vote") this.onDecided(id, watched, "abort");
    else if (message.type === "ack") demand(this.safeDecision(from, id) !== undefined, "an ack");
    else if (told && isDecision(told)) demand(this.safeDecision(from, id) === told, "its decision");
  }

  private isKnownToAll(id: string, { participants }: Watched): boolean {
    return participants.every((participant) => this.safeDecision(participant, id) !== undefined);
  }

  private demandVotes(id: string, { participants, yesVoters }: Watched): void {
    this.cluster.check(yesVoters.size === participants.length, () => `transaction ${id} commits without every vote`);
  }

  private onWritten(writer: number, key: string, value: unknown): void {
    const prefix = [DECIDED, LOG].find((one) => key.startsWith(one));
    const id = key.slice(prefix?.length);
    const watched = prefix && this.transactions.get(id);
    if (!watched) return;
    const state = prefix === LOG ? (value as LogRecord | undefined)?.state : (value as Decision);
    if (state === undefined)
      this.cluster.check(
        this.isKnownToAll(id, watched),
        () => `P${writer} forgets transaction ${id} before every participant has its decision`,
      );
    else if (isDecision(state)) this.onDecided(id, watched, state, writer);
  }

  private onDecided(id: string, watched: Watched, decision: Decision, writer?: number): void {
    const { cluster } = this;
    // A crash can take back a decision that nobody has heard of, so only those that are safe bind the others.
    const rivals = [watched.coordinator, ...watched.participants].map((one) =>
      one === watched.coordinator
        ? cluster.diskOf(one).readSafe<LogRecord>(LOG + id)?.state
        : this.safeDecision(one, id),
    );
    cluster.check(
      this.maySplit || !rivals.some((rival) => isDecision(rival) && rival !== decision),
      () => `transaction ${id} is both committed and aborted`,
    );
    if (decision === "commit") this.demandVotes(id, watched);
    if (!this.open.delete(id) || this.phases === 2 || this.maySplit) return;
    // This is what keeps three-phase commit from blocking: the survivors can always tell which way it may have gone.
    const survivors = watched.participants.filter((one) => cluster.isUp(one) && !watched.crashed.has(one));
    cluster.check(
      survivors.every(
        (one) => watched.committable.has(one) === (decision === "commit") || (one === writer && decision === "commit"),
      ),
      () =>
        `transaction ${id} ends in ${decision} while a live participant is ${decision === "commit" ? "uncertain" : "committable"}`,
    );
  }
}

import type { Port } from "../../cluster/port.js";
import type { Log } from "./log.js";
import type { Ballot, PaxosMessage, PaxosMessageOf } from "./protocol.js";

const NOBODY = 0;

/** Promises, accepts, and grants the master its lease: for that long it promises nothing to anybody else. */
export class Acceptor<Command, State> {
  promised: Ballot;
  private leaseHolder = NOBODY;
  private leaseEndsAt = Number.NEGATIVE_INFINITY;
  private through = { ballot: 0, index: 0 };

  constructor(
    private readonly port: Port<PaxosMessage<Command, State>>,
    private readonly log: Log<Command, State>,
    private readonly leaseS: number,
  ) {
    this.promised = port.disk.read("promised") ?? 0;
    // It may have granted a lease just before its crash, and does not know to whom.
    if (this.promised > 0) this.grantLease(NOBODY);
  }

  get master(): number | undefined {
    return this.leaseLeftS > 0 && this.leaseHolder !== NOBODY ? this.leaseHolder : undefined;
  }

  get leaseLeftS(): number {
    return this.leaseEndsAt - this.port.now();
  }

  grantLease(to: number): void {
    [this.leaseHolder, this.leaseEndsAt] = [to, this.port.now() + this.leaseS];
  }

  onPrepare(proposer: number, { ballot, from }: PaxosMessageOf<"prepare", Command, State>): void {
    const { log } = this;
    if ((this.leaseLeftS > 0 && proposer !== this.leaseHolder) || !this.promise(proposer, ballot)) return;
    const snapshot = from <= log.snapshot.index ? log.snapshot : undefined;
    this.replyOnceSafe(proposer, { type: "promise", ballot, from, entries: log.entriesFrom(from), snapshot });
  }

  onAccept(
    master: number,
    { ballot, first, commands, chosen, sentAt, snapshot }: PaxosMessageOf<"accept", Command, State>,
  ): void {
    const { log } = this;
    if (!this.promise(master, ballot)) return;
    this.grantLease(master);
    log.install(snapshot);
    for (const [offset, command] of commands.entries()) log.put(first + offset, { ballot, command });
    let index = Math.max(log.applied, this.through.ballot === ballot ? this.through.index : 0);
    while (log.at(index + 1)?.ballot === ballot) index++;
    this.through = { ballot, index };
    log.applyThrough(Math.min(index, chosen));
    this.replyOnceSafe(master, { type: "accepted", ballot, through: index, sentAt });
  }

  private promise(proposer: number, ballot: Ballot): boolean {
    if (ballot < this.promised) {
      this.port.send(proposer, { type: "refuse", promised: this.promised });
      return false;
    }
    if (ballot > this.promised) this.port.disk.write("promised", ballot);
    this.promised = ballot;
    return true;
  }

  private replyOnceSafe(to: number, reply: PaxosMessage<Command, State>): void {
    this.port.disk.sync(() => this.port.send(to, reply));
  }
}

import { every, type Port, type Timer } from "../../cluster/port.js";
import type { Acceptor } from "./acceptor.js";
import type { Log } from "./log.js";
import {
  type Ballot,
  type PaxosMessage,
  type PaxosMessageOf,
  type PaxosOptions,
  reachedByMajority,
} from "./protocol.js";

const HEARTBEATS_PER_LEASE = 5;
const MOST_COMMANDS_AT_ONCE = 64;

interface Follower {
  /** The most that it has ever had safely. */
  safe: number;
  /** What it last said that it has, which a crash can set back. */
  has: number;
  sent: number;
  /** When the latest lease that it granted was asked for. */
  grantedAt: number;
}

/** One replica's time as master, from its election until it loses its lease. */
export class Leader<Command, State> {
  private readonly followers: Map<number, Follower>;
  private readonly own: Follower;
  private readonly heartbeat: Timer;
  private readonly electedAt: number;
  private last: number;
  private leaseEndsAt = Number.NEGATIVE_INFINITY;
  private isFlushDue = false;
  private isOver = false;

  constructor(
    private readonly port: Port<PaxosMessage<Command, State>>,
    private readonly options: PaxosOptions,
    private readonly log: Log<Command, State>,
    private readonly acceptor: Acceptor<Command, State>,
    readonly ballot: Ballot,
    private readonly onLost: () => void,
  ) {
    this.last = log.applied;
    this.electedAt = port.now();
    const fresh = (): Follower => ({ safe: 0, has: this.last, sent: this.last, grantedAt: Number.NEGATIVE_INFINITY });
    this.own = fresh();
    this.followers = new Map(options.replicas.filter((id) => id !== port.id).map((id) => [id, fresh()]));
    this.heartbeat = every(port, options.leaseS / HEARTBEATS_PER_LEASE, () => this.beat());
  }

  /** While it does, no other master exists, so its own state is the latest. */
  holdsLease(): boolean {
    return this.port.now() < this.leaseEndsAt;
  }

  /** Commands of one instant share their messages and their sync. */
  propose(command: Command | null): void {
    if (this.isOver) return;
    this.log.put(++this.last, { ballot: this.ballot, command });
    if (this.isFlushDue) return;
    this.isFlushDue = true;
    this.port.after(0, () => this.flush());
  }

  onAccepted(from: number, { through, sentAt }: PaxosMessageOf<"accepted", Command, State>): void {
    const follower = this.followers.get(from) as Follower;
    const isLatest = sentAt >= follower.grantedAt;
    const hasGained = through > follower.has;
    if (isLatest) [follower.has, follower.grantedAt] = [through, sentAt];
    follower.safe = Math.max(follower.safe, through);
    this.advance();
    if (hasGained && through >= follower.sent && through < this.last) this.sendFrom(from, follower, through + 1);
  }

  end(): void {
    this.isOver = true;
    this.heartbeat.cancel();
  }

  private beat(): void {
    if (!this.holdsLease() && this.port.now() > this.electedAt + this.options.leaseS) {
      this.onLost();
      return;
    }
    this.renewOwnLease();
    for (const [id, follower] of this.followers) this.sendFrom(id, follower, follower.has + 1);
    this.advance();
  }

  private flush(): void {
    const { last } = this;
    this.isFlushDue = false;
    if (this.isOver) return;
    this.renewOwnLease();
    // One that is far behind catches up at its own pace.
    for (const [id, follower] of this.followers)
      if (follower.sent >= Math.max(this.log.snapshot.index, follower.has) || follower.has >= this.log.applied)
        this.sendFrom(id, follower, Math.max(follower.sent, follower.has) + 1);
    this.port.disk.sync(() => {
      this.own.safe = last;
      this.advance();
    });
  }

  private renewOwnLease(): void {
    this.acceptor.grantLease(this.port.id);
    this.own.grantedAt = this.port.now();
  }

  private sendFrom(to: number, follower: Follower, wanted: number): void {
    const { log, port, ballot } = this;
    const snapshot = wanted <= log.snapshot.index ? log.snapshot : undefined;
    const first = Math.max(wanted, log.snapshot.index + 1);
    const count = Math.max(0, Math.min(MOST_COMMANDS_AT_ONCE, this.last - first + 1));
    const commands = Array.from({ length: count }, (_, offset) => log.at(first + offset)?.command ?? null);
    follower.sent = first + count - 1;
    port.send(to, { type: "accept", ballot, first, commands, chosen: log.applied, sentAt: port.now(), snapshot });
  }

  private advance(): void {
    if (this.isOver) return;
    const { options, port } = this;
    const all = [this.own, ...this.followers.values()];
    // Its own clock may be slow by as much as the grantors' are fast.
    this.leaseEndsAt =
      reachedByMajority(
        all.map(({ grantedAt }) => grantedAt),
        options,
      ) +
      options.leaseS * (1 - 2 * port.drift);
    this.log.applyThrough(
      Math.min(
        this.last,
        reachedByMajority(
          all.map(({ safe }) => safe),
          options,
        ),
      ),
    );
  }
}

import { every, type Port, type Process } from "../../cluster/port.js";
import type { Leader } from "../paxos/leader.js";
import type { PaxosMessage } from "../paxos/protocol.js";
import { Replica } from "../paxos/replica.js";
import { type Applied, type Command, Database, type DatabaseState, restoredFrom } from "./database.js";
import { Master } from "./master.js";
import { type ClientMessage, type Request, type Timing, timingOf } from "./protocol.js";

export type LockMessage = ClientMessage | PaxosMessage<Command, DatabaseState>;

export interface LockServerOptions {
  /** Its files are under /ls/CELL. */
  readonly cell: string;
  readonly replicas: readonly number[];
  readonly snapshotEvery?: number;
  /** Leases grow from 12 s to 60 s so as to stay near this. */
  readonly keepAlivesPerS?: number;
  /** In place of that, every session but a proxy's gets this lease, in a LAN's seconds. */
  readonly sessionLeaseS?: number;
  /** Where the master puts a copy of the database, and how often. */
  readonly backup?: { readonly everyS: number; save(state: DatabaseState): void };
  /** For a cell that starts on empty disks. Give every replica the same. */
  readonly restore?: DatabaseState;
  /** For a checker. */
  onApplied?(applied: Applied, index: number): void;
}

const REQUESTS = ["hello", "keep-alive", "call"];

/** One replica of a cell. */
export class LockServer implements Process<LockMessage> {
  readonly database: Database;
  readonly replica: Replica<Command, DatabaseState>;
  private readonly timing: Timing;
  private leader?: Leader<Command, DatabaseState>;
  private master?: Master;

  constructor(
    private readonly port: Port<LockMessage>,
    private readonly options: LockServerOptions,
  ) {
    const { cell, replicas, snapshotEvery = 100, restore } = options;
    this.timing = timingOf(port);
    this.database = new Database(`/ls/${cell}`);
    if (restore !== undefined) this.database.load(restoredFrom(restore));
    this.database.onApplied = (applied, index): void => {
      const { command } = applied;
      options.onApplied?.(applied, index);
      if (command.epoch !== this.leader?.ballot) return;
      if (command.kind === "epoch") this.beginEpoch(this.leader);
      else this.master?.onApplied(applied);
    };
    this.replica = new Replica(port, { replicas, snapshotEvery, leaseS: this.timing.masterLeaseS }, this.database, {
      onElected: (leader): void => {
        this.leader = leader;
        leader.propose({ kind: "epoch", epoch: leader.ballot });
      },
      onDeposed: (): void => {
        if (this.master !== undefined) port.note("deposed");
        [this.leader, this.master] = [undefined, undefined];
      },
    });
  }

  get isServing(): boolean {
    return this.master?.isServing ?? false;
  }

  receive(from: number, message: LockMessage): void {
    const { master } = this.replica;
    if (!REQUESTS.includes(message.type)) this.replica.receive(from, message as PaxosMessage<Command, DatabaseState>);
    else if (this.isServing) this.master?.receive(from, message as Request);
    else this.port.send(from, { type: "redirect", master: master === this.port.id ? undefined : master });
  }

  private beginEpoch(leader: Leader<Command, DatabaseState>): void {
    const { keepAlivesPerS = 1000, sessionLeaseS, backup } = this.options;
    const { leaseS, longestLeaseS, secondS } = this.timing;
    // Many sessions get longer leases, so that their KeepAlives do not swamp the master.
    const leaseFor = (sessionCount: number): number =>
      sessionLeaseS === undefined
        ? Math.min(longestLeaseS, Math.max(leaseS, sessionCount / keepAlivesPerS))
        : sessionLeaseS * secondS;
    const after: Port["after"] = (seconds, action) =>
      this.port.after(seconds, () => {
        if (this.leader === leader) action();
      });
    this.port.note("master");
    this.master = new Master({ ...this.port, after }, this.timing, leaseFor, this.database, leader);
    if (backup !== undefined) every({ after }, backup.everyS, () => backup.save(this.database.save()));
  }
}

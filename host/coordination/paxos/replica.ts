import type { Port, Process } from "../../cluster/port.js";
import { Acceptor } from "./acceptor.js";
import { Leader } from "./leader.js";
import { Log } from "./log.js";
import {
  type Ballot,
  type Entry,
  majorityOf,
  type PaxosMessage,
  type PaxosMessageOf,
  type PaxosOptions,
  type StateMachine,
} from "./protocol.js";

export interface Tenure<Command, State> {
  /** What earlier masters left has been proposed again. The next command that is applied settles all of it. */
  onElected(leader: Leader<Command, State>): void;
  onDeposed(): void;
}

interface Campaign<Command, State> {
  readonly prepare: PaxosMessageOf<"prepare", Command, State>;
  readonly promises: Map<number, PaxosMessageOf<"promise", Command, State>>;
}

/** One replica of a replicated state machine. It stands for master whenever it knows of no lease. */
export class Replica<Command, State> implements Process<PaxosMessage<Command, State>> {
  readonly log: Log<Command, State>;
  private readonly acceptor: Acceptor<Command, State>;
  private leader?: Leader<Command, State>;
  private campaign?: Campaign<Command, State>;
  private highestSeen: Ballot = 0;

  constructor(
    private readonly port: Port<PaxosMessage<Command, State>>,
    private readonly options: PaxosOptions,
    machine: StateMachine<Command, State>,
    private readonly tenure: Tenure<Command, State>,
  ) {
    this.log = new Log(port.disk, machine, options.snapshotEvery);
    this.acceptor = new Acceptor(port, this.log, options.leaseS);
    this.watch(0);
  }

  /** As far as this replica knows. */
  get master(): number | undefined {
    return this.acceptor.master;
  }

  receive(from: number, message: PaxosMessage<Command, State>): void {
    const ballot = message.type === "refuse" ? message.promised : message.ballot;
    this.highestSeen = Math.max(this.highestSeen, ballot);
    const isOutranked = ballot > (this.leader?.ballot ?? ballot);
    if (isOutranked && (message.type !== "prepare" || this.acceptor.master === undefined)) this.stepDown();
    if (message.type === "prepare") this.acceptor.onPrepare(from, message);
    else if (message.type === "accept") this.acceptor.onAccept(from, message);
    else if (message.type === "promise") this.onPromise(from, message);
    else if (message.type === "accepted" && ballot === this.leader?.ballot) this.leader.onAccepted(from, message);
  }

  /** The random part keeps two replicas from standing against each other for ever. */
  private watch(leastS: number): void {
    const { port, acceptor } = this;
    port.after(Math.max(leastS, acceptor.leaseLeftS) + (port.random() * this.options.leaseS) / 4, () => {
      if (this.leader === undefined && (acceptor.leaseLeftS <= 0 || acceptor.master === port.id)) this.stand();
      this.watch(4 * (port.delayS + port.syncS));
    });
  }

  private stand(): void {
    const { replicas } = this.options;
    const round = Math.floor(Math.max(this.highestSeen, this.acceptor.promised) / replicas.length) + 1;
    const ballot = round * replicas.length + replicas.indexOf(this.port.id);
    this.campaign = { prepare: { type: "prepare", ballot, from: this.log.applied + 1 }, promises: new Map() };
    // It asks itself last. One that is cut off so promises nothing that would unseat the master on its return.
    for (const id of replicas)
      if (id !== this.port.id || replicas.length === 1) this.port.send(id, this.campaign.prepare);
  }

  private onPromise(from: number, promise: PaxosMessageOf<"promise", Command, State>): void {
    const { campaign, port } = this;
    if (
      promise.ballot !== campaign?.prepare.ballot ||
      promise.from !== campaign.prepare.from ||
      campaign.promises.has(from)
    )
      return;
    campaign.promises.set(from, promise);
    if (from === port.id) this.takeOver(campaign);
    else if (campaign.promises.size === majorityOf(this.options) - 1) port.send(port.id, campaign.prepare);
  }

  private takeOver({ prepare: { ballot }, promises }: Campaign<Command, State>): void {
    const { log } = this;
    this.campaign = undefined;
    if (this.acceptor.promised !== ballot) return;
    const latest = new Map<number, Entry<Command>>();
    for (const { entries, snapshot } of promises.values()) {
      log.install(snapshot);
      for (const [index, entry] of entries)
        if (entry.ballot > (latest.get(index)?.ballot ?? 0)) latest.set(index, entry);
    }
    const last = [...latest.keys()].reduce((a, b) => Math.max(a, b), 0);
    this.leader = new Leader(this.port, this.options, log, this.acceptor, ballot, () => this.stepDown());
    for (let index = log.applied + 1; index <= last; index++) this.leader.propose(latest.get(index)?.command ?? null);
    this.tenure.onElected(this.leader);
  }

  private stepDown(): void {
    this.leader?.end();
    this.leader = undefined;
    this.tenure.onDeposed();
  }
}

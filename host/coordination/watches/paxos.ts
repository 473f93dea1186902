// The invariants of Multi-Paxos and its master lease, judged from the replicas' messages and disks.

import type { Cluster } from "../../cluster/cluster.js";
import { mostOf } from "../../cluster/lab.js";
import {
  type Ballot,
  type Entry,
  majorityOf,
  type PaxosMessage,
  type PaxosMessageOf,
  type PaxosOptions,
  type Snapshot,
} from "../paxos/protocol.js";
import { PaxosLeaseWatch } from "./paxos-lease.js";

type Spoken<Command, Type = string> = PaxosMessageOf<Type, Command, unknown>;

interface Campaign<Command> {
  readonly prepare: Spoken<Command, "prepare">;
  readonly promises: Map<number, Spoken<Command, "promise">>;
}

interface Reign<Command> {
  /** By index, the entries that its promises hold. */
  readonly reported: Map<number, Entry<Command>[]>;
  /** Up to here a promise had a snapshot. */
  readonly settled: number;
  readonly proposed: Map<number, string>;
}

const LOG = "log/";

export class PaxosWatch<Command> {
  readonly leases: PaxosLeaseWatch;
  private readonly chosen = new Map<number, string>();
  private readonly campaigns = new Map<number, Campaign<Command>>();
  private readonly reigns = new Map<Ballot, Reign<Command>>();
  /** By acceptor: the highest ballot that it has answered, and how far it has acknowledged that one. */
  private readonly vows: Map<number, { ballot: Ballot; through: number }>;
  /** By replica, in its present life. */
  private readonly appliedThrough = new Map<number, number>();
  private latestReign: Ballot = 0;
  private readonly reach;

  /** `identify` tells a command from all others. `isServing` is whether a replica believes in its lease. */
  constructor(
    private readonly cluster: Cluster,
    private readonly options: PaxosOptions,
    private readonly identify: (command: Command) => string,
    isServing: (id: number) => boolean,
  ) {
    this.leases = new PaxosLeaseWatch(cluster, options, isServing);
    this.vows = new Map(options.replicas.map((id) => [id, { ballot: 0, through: 0 }]));
    this.reach = cluster.rareStatesNamed(
      "duelling_leaders",
      "prepare_below_a_promise",
      "accept_below_a_promise",
      "promises_that_disagree",
      "snapshot_in_a_promise",
    );
    for (const id of options.replicas)
      cluster.diskOf(id).written.subscribe((key, value, before) => this.onWritten(id, key, value, before));
    cluster.posted.subscribe(({ from, to, message }) => {
      if (this.vows.has(from)) this.onPosted(from, to, message as PaxosMessage<Command, unknown>);
    });
    cluster.delivered.subscribe(({ from, to, message }) => {
      if (this.vows.has(to)) this.onDelivered(from, to, message as PaxosMessage<Command, unknown>);
    });
    cluster.switched.subscribe((id) => {
      this.campaigns.delete(id);
      this.appliedThrough.delete(id);
    });
  }

  /** Returns whether that replica is the first to apply the entry. */
  onApplied(id: number, index: number, command: Command): boolean {
    const { cluster, chosen } = this;
    const [name, known] = [this.identify(command), chosen.get(index)];
    this.appliedThrough.set(id, index);
    if (known !== undefined) {
      cluster.check(known === name, () => `P${id} applies another command than its peers at entry ${index}`);
      return false;
    }
    const ballot = cluster.diskOf(id).read<Entry<Command>>(LOG + index)?.ballot ?? 0;
    cluster.check(
      this.isChosen(index, { ballot, command }),
      () => `P${id} applies entry ${index} before a majority has it safely on disk`,
    );
    chosen.set(index, name);
    return true;
  }

  private nameOf({ command }: Pick<Entry<Command>, "command">): string {
    return command === null ? "" : this.identify(command);
  }

  private safeEntry(id: number, index: number): Entry<Command> | undefined {
    return this.cluster.diskOf(id).readSafe(LOG + index);
  }

  private safeSnapshotIndex(id: number): number {
    return this.cluster.diskOf(id).readSafe<Snapshot<unknown>>("snapshot")?.index ?? 0;
  }

  private isChosen(index: number, entry: Entry<Command>): boolean {
    const keepers = this.options.replicas.filter((id) => {
      const kept = this.safeEntry(id, index);
      if (kept === undefined) return this.safeSnapshotIndex(id) >= index;
      return kept.ballot >= entry.ballot && this.nameOf(kept) === this.nameOf(entry);
    });
    return keepers.length >= majorityOf(this.options);
  }

  private onWritten(id: number, key: string, value: unknown, before: unknown): void {
    const { cluster } = this;
    const disk = cluster.diskOf(id);
    if (key === "promised")
      cluster.check(
        Number(value) >= Number(before ?? 0),
        `P${id} lowers its promise from ballot ${before} to ${value}`,
      );
    if (key === "snapshot") {
      const { index } = value as Snapshot<unknown>;
      cluster.check(
        index >= (this.appliedThrough.get(id) ?? 0),
        () => `P${id} goes back to a snapshot of entry ${index}`,
      );
    }
    if (!key.startsWith(LOG)) return;
    const [index, entry] = [Number(key.slice(LOG.length)), value as Entry<Command> | undefined];
    if (entry === undefined) {
      const isCovered = index <= (disk.read<Snapshot<unknown>>("snapshot")?.index ?? 0);
      cluster.check(isCovered, () => `P${id} drops entry ${index} before a snapshot covers it`);
      return;
    }
    const promised = disk.read<Ballot>("promised") ?? 0;
    cluster.check(
      entry.ballot === promised,
      () => `P${id} accepts ballot ${entry.ballot} while its promise is to ${promised}`,
    );
    this.onProposed(id, index, entry);
  }

  /** The rule that makes Paxos safe: a ballot proposes the command of the highest ballot that its promises report. */
  private onProposed(id: number, index: number, entry: Entry<Command>): void {
    const { cluster } = this;
    const { ballot } = entry;
    const { reported, settled, proposed } = this.reigns.get(ballot) ?? this.beginReign(id, ballot);
    const [name, known] = [this.nameOf(entry), proposed.get(index)];
    if (known !== undefined) {
      cluster.check(known === name, () => `ballot ${ballot} has two commands for entry ${index}`);
      return;
    }
    proposed.set(index, name);
    const rivals = (reported.get(index) ?? []).sort((a, b) => b.ballot - a.ballot);
    this.reach.promises_that_disagree(rivals.some((rival) => this.nameOf(rival) !== this.nameOf(rivals[0])));
    cluster.check(index > settled, () => `P${id} proposes entry ${index}, which a promise's snapshot has settled`);
    cluster.check(
      rivals.length === 0 || this.nameOf(rivals[0]) === name,
      () => `P${id} proposes another command for entry ${index} than that of the highest ballot in its promises`,
    );
  }

  private beginReign(id: number, ballot: Ballot): Reign<Command> {
    const campaign = this.campaigns.get(id);
    const promises = campaign?.prepare.ballot === ballot ? [...campaign.promises.values()] : [];
    this.cluster.check(
      promises.length >= majorityOf(this.options),
      `P${id} leads ballot ${ballot} without the promises of a majority`,
    );
    const reported = new Map<number, Entry<Command>[]>();
    for (const [index, entry] of promises.flatMap(({ entries }) => entries))
      reported.set(index, [...(reported.get(index) ?? []), entry]);
    const settled = mostOf(promises.map(({ snapshot }) => snapshot?.index ?? 0));
    const reign = { reported, settled, proposed: new Map() };
    this.reach.snapshot_in_a_promise(settled > 0);
    this.reigns.set(ballot, reign);
    this.latestReign = Math.max(this.latestReign, ballot);
    this.cluster.elected.emit(id);
    return reign;
  }

  private onPosted(from: number, to: number, message: PaxosMessage<Command, unknown>): void {
    // A candidate asks itself last, within the same campaign.
    if (message.type === "prepare" && (to !== from || this.vows.size === 1))
      this.campaigns.set(from, { prepare: message, promises: new Map() });
    else if (message.type === "accept") this.reach.duelling_leaders(message.ballot < this.latestReign);
    else if (message.type === "promise") this.onPromise(from, message);
    else if (message.type === "accepted") this.onAccepted(from, message);
  }

  private onDelivered(from: number, to: number, message: PaxosMessage<Command, unknown>): void {
    if (message.type === "prepare" || message.type === "accept")
      this.reach[`${message.type}_below_a_promise`](message.ballot < (this.vows.get(to)?.ballot ?? 0));
    if (message.type !== "promise") return;
    const campaign = this.campaigns.get(to);
    const isAnswer = message.ballot === campaign?.prepare.ballot && message.from === campaign.prepare.from;
    if (isAnswer && !campaign.promises.has(from)) campaign.promises.set(from, message);
  }

  private vow(id: number, ballot: Ballot, verb: string): { through: number } {
    const { cluster } = this;
    const vow = this.vows.get(id) as { ballot: Ballot; through: number };
    cluster.check(
      ballot >= vow.ballot,
      () => `P${id} ${verb} ballot ${ballot} after it has answered ballot ${vow.ballot}`,
    );
    cluster.check(
      ballot <= (cluster.diskOf(id).readSafe<Ballot>("promised") ?? 0),
      () => `P${id} ${verb} ballot ${ballot} before its promise is safely on disk`,
    );
    if (ballot > vow.ballot) [vow.ballot, vow.through] = [ballot, 0];
    return vow;
  }

  private onPromise(id: number, { ballot, from, entries, snapshot }: Spoken<Command, "promise">): void {
    this.vow(id, ballot, "promises");
    const told = new Map(entries);
    const first = Math.max(from, (snapshot?.index ?? 0) + 1);
    const disk = this.cluster.diskOf(id);
    for (const key of disk.keys(LOG)) {
      const [index, kept] = [Number(key.slice(LOG.length)), disk.read(key) as Entry<Command>];
      this.cluster.check(
        index < first || kept.ballot >= ballot || told.get(index)?.ballot === kept.ballot,
        () => `P${id} promises ballot ${ballot}, and does not report what it has accepted at entry ${index}`,
      );
    }
  }

  private onAccepted(id: number, { ballot, through }: Spoken<Command, "accepted">): void {
    const vow = this.vow(id, ballot, "accepts");
    for (let index = Math.max(vow.through, this.safeSnapshotIndex(id)) + 1; index <= through; index++) {
      const kept = this.safeEntry(id, index);
      this.cluster.check(
        kept !== undefined && (kept.ballot >= ballot || this.isChosen(index, { ...kept, ballot: 0 })),
        () => `P${id} acknowledges entry ${index} of ballot ${ballot} before it is safely on disk`,
      );
    }
    vow.through = Math.max(vow.through, through);
  }
}

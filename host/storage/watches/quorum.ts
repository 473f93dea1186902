// The invariants of quorum replication, judged from its messages and disks. Its writes have the commit's own watch.

import type { Cluster } from "../../cluster/cluster.js";
import { DECIDED, PREPARED } from "../../coordination/commit/participant.js";
import { CommitWatch } from "../../coordination/watches/commit.js";
import { COPY, type Copy, copyOn, type QuorumMessage, type Quorums } from "../replication/quorum.js";

export class QuorumWatch {
  private readonly valueByVersion = new Map<string, string>();
  /** By replica and key, the latest transaction that it has voted for. */
  private readonly votes = new Map<string, string>();

  /** Only with `isStrict` must quorums meet. */
  constructor(
    private readonly cluster: Cluster,
    { replicas, w }: Quorums,
    private readonly isStrict: boolean,
  ) {
    new CommitWatch(cluster, 2);
    const reach = cluster.rareStatesNamed("read_of_a_key_in_doubt");
    for (const id of replicas)
      cluster.diskOf(id).written.subscribe((key, value, before) => {
        if (key.startsWith(COPY)) this.onKept(id, value as Copy, before as Copy | undefined);
        else if (key.startsWith(PREPARED) && value !== undefined)
          this.onVoted(id, key.slice(PREPARED.length), (value as { work: Copy }).work);
      });
    cluster.delivered.subscribe(({ to, message }) => {
      const ask = message as QuorumMessage;
      if (ask.type === "ask") reach.read_of_a_key_in_doubt(this.isInDoubt(to, ask.key));
    });
    cluster.posted.subscribe(({ from, message: posted }) => {
      const message = posted as QuorumMessage;
      if (message.type === "copy")
        cluster.check(
          !this.isInDoubt(from, message.copy.key),
          () => `P${from} gives its copy of ${message.copy.key} while a write of it is in doubt`,
        );
      else if (message.type === "prepare")
        cluster.check(new Set(message.participants).size >= w, () => `P${from} writes to fewer than ${w} replicas`);
    });
  }

  /** A write is no longer in doubt where repair has brought its version or a later one. */
  private isInDoubt(id: number, key: string): boolean {
    const [transaction, disk] = [this.votes.get(`${id} ${key}`), this.cluster.diskOf(id)];
    const version = disk.read<{ work: Copy }>(PREPARED + transaction)?.work.version ?? 0;
    return version > copyOn(disk, key).version && disk.read(DECIDED + transaction) === undefined;
  }

  private onVoted(id: number, transaction: string, { key }: Copy): void {
    // A crash may have taken its first vote back.
    const isAgain = this.votes.get(`${id} ${key}`) === transaction;
    this.cluster.check(isAgain || !this.isInDoubt(id, key), () => `P${id} votes for two writes of ${key} at once`);
    this.votes.set(`${id} ${key}`, transaction);
  }

  private onKept(id: number, { key, value, version }: Copy, before: Copy | undefined): void {
    const { cluster, valueByVersion } = this;
    cluster.check(version >= (before?.version ?? 0), () => `P${id} replaces its copy of ${key} with an older one`);
    const known = valueByVersion.get(`${version} ${key}`) ?? value;
    valueByVersion.set(`${version} ${key}`, known);
    cluster.check(
      !this.isStrict || known === value,
      () => `two writes of ${key} have version ${version}, so the history is not linearizable`,
    );
  }
}

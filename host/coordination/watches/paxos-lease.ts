// The master lease: a master believes in it no longer than a majority has granted, and no grantor breaks it.

import type { Cluster } from "../../cluster/cluster.js";
import { type PaxosMessage, type PaxosOptions, reachedByMajority } from "../paxos/protocol.js";

type Spoken = PaxosMessage<unknown, unknown>;

/** Its times are by the master's clock. */
interface Lease {
  readonly ballot: number;
  readonly endsByGrantor: Map<number, number>;
  endsAt: number;
}

const MICROSECOND_S = 1e-6;

export class PaxosLeaseWatch {
  private readonly byMaster = new Map<number, Lease>();
  private readonly latestGrantBy = new Map<number, { readonly master: number; readonly endsAt: number }>();
  private readonly awaited = new Set<number>();
  private readonly leaseS: number;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: PaxosOptions,
    private readonly isServing: (id: number) => boolean,
  ) {
    const replicas = new Set(options.replicas);
    this.leaseS = options.leaseS * (1 - 2 * cluster.drift);
    cluster.posted.subscribe(({ from, to, message }) => {
      if (replicas.has(from)) this.onPosted(from, to, message as Spoken);
    });
    cluster.delivered.subscribe(({ from, to, message }) => {
      if (message.type === "accepted" && replicas.has(to))
        this.onGranted(from, to, message as Spoken & { type: "accepted" });
    });
    cluster.stepped.subscribe((id) => {
      if (replicas.has(id)) this.review(id);
    });
  }

  isHeldBy(id: number): boolean {
    return this.options.replicas.length === 1 || this.cluster.clockOf(id) < (this.byMaster.get(id)?.endsAt ?? 0);
  }

  private onPosted(from: number, to: number, message: Spoken): void {
    const { cluster } = this;
    if (message.type === "accepted") this.latestGrantBy.set(from, { master: to, endsAt: message.sentAt + this.leaseS });
    if (message.type !== "promise" || !cluster.hasTrueClocks) return;
    const { master, endsAt } = this.latestGrantBy.get(from) ?? { master: to, endsAt: 0 };
    cluster.check(
      master === to || cluster.clockOf(master) >= endsAt,
      `P${from} gives P${to} a promise while the lease that it granted P${master} runs`,
    );
  }

  private onGranted(grantor: number, master: number, { ballot, sentAt }: Spoken & { type: "accepted" }): void {
    const known = this.byMaster.get(master);
    if (ballot < (known?.ballot ?? 0)) return;
    const lease = known?.ballot === ballot ? known : { ballot, endsByGrantor: new Map<number, number>(), endsAt: 0 };
    const { endsByGrantor } = lease;
    endsByGrantor.set(grantor, Math.max(endsByGrantor.get(grantor) ?? 0, sentAt + this.leaseS));
    lease.endsAt = reachedByMajority([Number.POSITIVE_INFINITY, ...endsByGrantor.values()], this.options) ?? 0;
    this.byMaster.set(master, lease);
    if (!this.awaited.has(master)) this.awaitEnd(master);
  }

  /** A lease that is a little too long shows only in the moment after its true end. */
  private awaitEnd(master: number): void {
    const { cluster, awaited } = this;
    const leftS = (this.byMaster.get(master) as Lease).endsAt - cluster.clockOf(master);
    awaited.delete(master);
    if (leftS <= 0) this.review(master);
    else {
      awaited.add(master);
      cluster.after(leftS / (1 + cluster.drift) + MICROSECOND_S, () => this.awaitEnd(master));
    }
  }

  private review(id: number): void {
    const { cluster } = this;
    if (!this.isServing(id)) return;
    cluster.check(this.isHeldBy(id), () => `P${id} serves as master without a majority's lease`);
    const rival = cluster.hasTrueClocks && this.options.replicas.find((other) => other !== id && this.isServing(other));
    cluster.check(!rival, () => `P${id} and P${rival} both serve as master`);
  }
}

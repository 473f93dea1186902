// The invariants of caches under leases: no copy that could be served differs from the origin's.

import type { Cluster } from "../../cluster/cluster.js";
import { type Cache, type CacheMessage, HAS_RUN, VALUE } from "../replication/cache.js";

type Stored = { readonly value: string; readonly numbers: Readonly<Record<number, number>> };

/** `caches` has each process's present one. */
export function watchCaches(cluster: Cluster, origin: number, caches: ReadonlyMap<number, Cache>): void {
  const disk = cluster.diskOf(origin);
  const reach = cluster.rareStatesNamed("write_of_a_cached_key", "fill_of_a_replaced_value");
  const isLatest = (key: string, value: string): boolean => value === (disk.read<Stored>(VALUE + key)?.value ?? "");
  const review = (id: number, key: string): void => {
    const copy = cluster.isUp(id) ? caches.get(id)?.peek(key) : undefined;
    cluster.check(
      copy === undefined || isLatest(key, copy.value),
      () => `P${id} could serve a copy of ${key} that the origin has replaced`,
    );
  };
  const keyByCall = new Map<string, string>();
  let filled: string | undefined;
  disk.written.subscribe((key) => {
    if (key.startsWith(VALUE)) for (const id of caches.keys()) review(id, key.slice(VALUE.length));
  });
  cluster.delivered.subscribe(({ from, message: delivered }) => {
    const message = delivered as CacheMessage;
    if (message.type === "store") keyByCall.set(`${from} ${message.number}`, message.key);
    else if (message.type === "invalidate") reach.write_of_a_cached_key();
    else if (message.type === "fill") {
      filled = message.key;
      reach.fill_of_a_replaced_value(message.leaseS > 0 && !isLatest(filled, message.value));
    }
  });
  cluster.stepped.subscribe((id) => {
    if (filled !== undefined) review(id, filled);
    filled = undefined;
  });
  cluster.posted.subscribe(({ from, to, message: posted }) => {
    const message = posted as CacheMessage;
    if (message.type === "fill")
      cluster.check(
        cluster.diskOf(from).readSafe(HAS_RUN) === true,
        () => `P${from} gives a lease that it would not know of after a crash`,
      );
    else if (message.type === "stored") {
      const stored = disk.readSafe<Stored>(VALUE + keyByCall.get(`${to} ${message.number}`));
      cluster.check(
        (stored?.numbers[to] ?? 0) >= message.number,
        () => `the origin acknowledges a write of P${to} before it is safely on disk`,
      );
    }
  });
}

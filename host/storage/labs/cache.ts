import { FAULT_KINDS } from "../../cluster/faults.js";
import { defineLab, setting } from "../../cluster/lab.js";
import type { Port } from "../../cluster/port.js";
import { zipfSampler } from "../../cluster/zipf.js";
import { timingOf } from "../../coordination/lock/protocol.js";
import { Cache, CacheClient, type CacheMessage, Origin } from "../replication/cache.js";
import { watchCaches } from "../watches/cache.js";
import { RegisterUsers } from "./register-users.js";

export const cache = defineLab({
  name: "cache",
  summary: "Client caches, proxies and a hash-partitioned cache tier",
  nodes: setting.whole(8, 1, 200, "Clients"),
  settings: {
    proxies: setting.whole(2, 0, 50, "Proxies, each for some of the clients"),
    tier: setting.whole(3, 0, 50, "Servers of the cache tier, each for some of the keys"),
    client_keys: setting.whole(20, 0, 1e6, "What a client's cache holds"),
    proxy_keys: setting.whole(100, 0, 1e6, "What a proxy's holds"),
    tier_keys: setting.whole(150, 0, 1e6, "What each server of the tier holds"),
    keys: setting.whole(1000, 1, 1e6, "Keys"),
    skew: setting.real(0.9, 0, 3, "The k-th key is asked for in proportion to k to the minus this"),
    write_share: setting.real(0.01, 0, 1, "The share of calls that write"),
    coherence: setting.choice(
      ["leases", "ttl"],
      "A write waits for invalidations; or copies just run out, and stale reads are counted",
    ),
    lease_s: setting.seconds(30, 0.001, 1e5, "How long a copy is good. On a slow network all times stretch"),
    origin_s: setting.seconds(0.02, 0, 10, "A read at the origin"),
    duration: setting.seconds(60, 1, 10_000, "Seconds of work, from empty caches"),
    think: setting.seconds(0.1, 0.001, 1000, "Mean seconds between a client's calls"),
  },
  tolerates: FAULT_KINDS,
  totals: ["reads", "writes", "stale_reads"],
  processes: ({ nodes, proxies, tier }) => 1 + tier + proxies + nodes,
  start(cluster, values) {
    const { secondS } = timingOf(cluster);
    const [[origin], tier, proxies, clients] = [
      cluster.take(1, "origin"),
      cluster.take(values.tier, "tier"),
      cluster.take(values.proxies, "proxy"),
      cluster.take(values.nodes, "client"),
    ];
    const coherence = { leaseS: values.lease_s * secondS, invalidates: values.coherence === "leases" };
    const [busyS, draw] = [values.duration * secondS, zipfSampler(values.keys, values.skew)];
    const users = new RegisterUsers(cluster, {
      thinkS: values.think * secondS,
      untilS: busyS,
      writeShare: values.write_share,
      keyOf: (port: Port) => `key ${draw(port.random())}`,
    });
    const served = new Map<number, number>();
    const onServed = (by: number): unknown => served.set(by, (served.get(by) ?? 0) + 1);

    const caches = new Map<number, Cache>();
    const cacheOn = (port: Port<CacheMessage>, parents: readonly number[], capacity: number): Cache => {
      const own = new Cache(port, coherence, parents, capacity);
      caches.set(port.id, own);
      return own;
    };
    if (coherence.invalidates) watchCaches(cluster, origin, caches);
    const aboveProxies = tier.length > 0 ? tier : [origin];
    cluster.start<CacheMessage>(origin, (port) => new Origin(port, coherence, values.origin_s));
    for (const id of tier) cluster.start<CacheMessage>(id, (port) => cacheOn(port, [origin], values.tier_keys));
    for (const id of proxies) cluster.start<CacheMessage>(id, (port) => cacheOn(port, aboveProxies, values.proxy_keys));
    for (const [place, id] of clients.entries()) {
      cluster.start<CacheMessage>(id, (port) => {
        const own = cacheOn(
          port,
          proxies.length > 0 ? [proxies[place % proxies.length]] : aboveProxies,
          values.client_keys,
        );
        const client = new CacheClient(port, own, origin, values.origin_s + 8 * (port.delayS + port.syncS), onServed);
        users.start(port, client);
        return client;
      });
    }
    const shareOf = (ids: readonly number[]): number | null =>
      users.readCount === 0 ? null : ids.reduce((count, id) => count + (served.get(id) ?? 0), 0) / users.readCount;
    return {
      busyS,
      crashable: [origin, ...tier, ...proxies],
      isDone: () => users.isDone,
      progress: () => users.endedCount,
      longestWaitS: coherence.leaseS,
      finish: () => ({
        hit_rate: shareOf([...clients, ...proxies, ...tier]),
        ...users.finish(coherence.invalidates ? "linearizable" : undefined),
        client_hit_rate: shareOf(clients),
        proxy_hit_rate: shareOf(proxies),
        tier_hit_rate: shareOf(tier),
      }),
    };
  },
});

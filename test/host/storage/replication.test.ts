import { expect, test } from "vitest";
import { Cache, QuorumReplica } from "../../../host/labs.js";
import { ShardLog } from "../../../host/storage/replication/primary-backup/log.js";
import { check, firstViolation, lab, plant } from "../../support/clusters.js";

test.each([
  ["primary-backup", { mode: "local-write" }],
  ["primary-backup", { mode: "local-write", shards: 3 }],
  ["primary-backup", { shards: 2, standby: "cold" }],
  ["quorum", { r: 1, w: 5 }],
  ["quorum", { r: 2, w: 4, repair: false }],
  ["cache", { keys: 5, write_share: 0.3, duration: 10, lease_s: 2 }],
])("%s with %j keeps its promises", async (name, settings) => {
  const { found, totals } = await check(name, 30, settings);
  expect(found).toEqual([]);
  expect(totals.writes).toBeGreaterThan(300);
});

test.each([
  ["R + W <= N", "quorum", { r: 2, w: 3 }, /not linearizable/],
  ["2W <= N", "quorum", { nodes: 4, r: 4, w: 2 }, /not linearizable/],
  [
    "local reads of several shards",
    "primary-backup",
    { shards: 2, read_from: "local", clients: 6, think: 0.005, duration: 30, affinity: 0, loss: 0.2, outage: 0 },
    /not sequentially consistent/,
  ],
  ["a gateway primary without fencing", "gateway", { fencing: false }, /are lost/],
])("the check catches %s", async (_, name, settings, violation) => {
  expect(await firstViolation(name, settings, 100)).toMatch(violation);
});

test.each([
  [
    "a backup that acknowledges what it does not keep",
    "primary-backup",
    {},
    ShardLog,
    "accept",
    (_, { first, entries }) => ({ length: first + entries.length, fits: true }),
    /before they are safely on disk/,
  ],
  [
    "a replica that votes for any write",
    "quorum",
    {},
    QuorumReplica,
    "prepare",
    (original, ...values) => original(...values) ?? { reading: null },
    /votes for two writes/,
  ],
  [
    "a cache that acknowledges an invalidation and keeps its copy",
    "cache",
    { keys: 5, duration: 5 },
    Cache,
    "receive",
    (original, from, message) => original(from, message.type === "invalidate" ? { ...message, key: "other" } : message),
    /could serve a copy/,
  ],
])("the check catches %s", async (_, name, settings, Class, method, body, violation) => {
  plant(Class, method, body);
  expect(await firstViolation(name, settings, 100)).toMatch(violation);
});

test("a cold standby's outage is longer by its start and its replay", async () => {
  const outageOf = async (settings) =>
    (await lab("primary-backup", { think: 0.1, write_share: 1, outage: 200, ...settings })).outage_s;
  const [hot, cold, slow] = [
    await outageOf({}),
    await outageOf({ standby: "cold", boot_s: 20, replay_per_s: 1e9 }),
    await outageOf({ standby: "cold", boot_s: 20, replay_per_s: 10 }),
  ];
  expect(hot).toBeLessThan(25);
  expect(cold).toBeGreaterThan(hot + 10);
  expect(slow).toBeGreaterThan(cold + 30);
});

test("under local-write the primary follows its writer", async () => {
  const rowOf = (mode) => lab("primary-backup", { mode, shards: 3, affinity: 1, outage: 0 });
  const [local, remote] = [await rowOf("local-write"), await rowOf("remote-write")];
  expect([local.takeovers, remote.takeovers]).toEqual([3, 3]);
  expect((await lab("primary-backup", { mode: "local-write", outage: 0 })).takeovers).toBeGreaterThan(30);
});

test("with keys that are all as popular, the hit rate is the share that the caches hold", async () => {
  const settings = {
    skew: 0,
    keys: 300,
    write_share: 0,
    client_keys: 0,
    lease_s: 1e4,
    think: 0.01,
    duration: 100,
    origin_s: 0,
  };
  expect((await lab("cache", { ...settings, proxies: 0, tier: 3, tier_keys: 40 })).hit_rate).toBeCloseTo(
    120 / 300,
    1.7,
  );
  expect((await lab("cache", { ...settings, proxies: 3, tier: 0, proxy_keys: 40 })).hit_rate).toBeCloseTo(
    40 / 300,
    1.7,
  );
});

test("copies that only run out give stale reads, and repair makes those of a small quorum rarer", async () => {
  expect((await lab("cache", { coherence: "ttl", duration: 20 })).stale_reads).toBeGreaterThan(10);
  const staleOf = async (repair) =>
    (await lab("quorum", { r: 1, w: 3, strict: false, calls: 1000, write_share: 0.02, repair })).stale_reads;
  expect(await staleOf(true)).toBeLessThan((await staleOf(false)) / 2);
});

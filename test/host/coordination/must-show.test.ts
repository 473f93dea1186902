import { expect, test } from "vitest";
import { lab } from "../../support/clusters.js";

const SIZES = Array.from({ length: 48 }, (_, index) => index + 3);

async function overSizes(name, settings, column) {
  const values = [];
  for (const nodes of SIZES) values.push((await lab(name, { ...settings, nodes, seed: nodes }))[column]);
  return values;
}

test("the clocks of the worked example", async () => {
  expect(await lab("logical-clocks", { reordering: 0.3, loss: 0.2 })).toMatchObject({
    lamport: "a=1 b=2 c=3 d=4 e=5 f=1 g=3 h=6 i=7 j=8 k=9 l=10",
    vector: "a=100 b=200 c=300 d=310 e=320 f=001 g=202 h=323 i=324 j=424 k=524 l=534",
  });
  // f with a to e, and g with c, d and e.
  expect((await lab("logical-clocks", { steps: 0 })).concurrent_pairs).toBe(8);
});

test("every process delivers every multicast", async () => {
  expect((await lab("logical-clocks", { nodes: 12, multicasts: 3 })).ordered_deliveries).toBe(12 * 12 * 3);
});

test.each([
  ["lamport-mutex", { entries: 2 }, "messages_per_entry", (n) => 3 * (n - 1)],
  ["ricart-agrawala", { entries: 2 }, "messages_per_entry", (n) => 2 * (n - 1)],
  ["central-mutex", {}, "messages_per_entry", () => 3],
  ["token-ring", { entries: 2 }, "entries_made", (n) => 2 * n],
  ["bully", { case: "best" }, "coordinator_messages", (n) => n - 2],
  ["bully", { case: "worst" }, "election_messages", (n) => (n * (n - 1)) / 2],
  ["bully", { case: "worst" }, "leader", (n) => n - 1],
  ["bully", { case: "restart" }, "leader", (n) => n],
  ["ring-election", { case: "worst" }, "messages", (n) => 3 * n - 1],
  ["ring-election", { case: "best" }, "messages", (n) => 2 * n],
  ["ring-election", { case: "several" }, "leader", (n) => n],
  ["two-phase-commit", { transactions: 1 }, "messages", (n) => 4 * (n - 1)],
  ["three-phase-commit", { transactions: 1 }, "messages", (n) => 6 * (n - 1)],
])("%s with %j: %s for n = 3 to 50", async (name, settings, column, formula) => {
  expect(await overSizes(name, settings, column)).toEqual(SIZES.map(formula));
});

test("repeats are no messages", async () => {
  const row = await lab("ricart-agrawala", { nodes: 7, loss: 0.3, duplication: 0.2, reordering: 0.2 });
  expect(row.messages_per_entry).toBe(12);
  expect(row.datagrams).toBeGreaterThan(2.5 * row.messages);
});

test("under full contention a Ricart-Agrawala waiter is passed at most n - 1 times", async () => {
  for (const nodes of [3, 8, 20]) {
    const row = await lab("ricart-agrawala", { nodes, think: 0, hold: 5 });
    expect(row.entries_made).toBe(5 * nodes);
    expect([nodes - 2, nodes - 1]).toContain(row.most_passes);
  }
});

test("P1 starts, P4 is dead, P3 dies before it announces: P2 wins", async () => {
  expect(await lab("bully", { nodes: 4, case: "second-crash" })).toMatchObject({ leader: 2, crashes: 2 });
});

test("a ring with several starters", async () => {
  expect((await lab("ring-election", { nodes: 30 })).starters).toBeGreaterThan(3);
});

test("rpc repeats lost calls from its cache, and runs none twice through a crash", async () => {
  const lossy = await lab("rpc", { loss: 0.3, tries: 100 });
  expect(lossy).toMatchObject({ answered: 150, executions: 150 });
  expect(lossy.cached_replies).toBeGreaterThan(10);
  const crashed = await lab("rpc", {
    tries: 100,
    slow_share: 0.5,
    events: [{ type: "crash", node: 1, at: 0.3, until: 0.5 }],
  });
  expect(crashed.unknown).toBeGreaterThan(0);
  expect(crashed.answered + crashed.unknown).toBe(150);
  expect(crashed.executions).toBeLessThanOrEqual(150);
});

test("a slow server keeps its clients waiting with status messages, which back off", async () => {
  const row = await lab("rpc", { slow_share: 1, tries: 2 });
  expect(row).toMatchObject({ answered: 150, unknown: 0 });
  // Without back-off, a call of 20 round trips would be asked after 13 times.
  expect(row.status_messages / 150).toBeGreaterThanOrEqual(3);
  expect(row.status_messages / 150).toBeLessThan(5);
});

test("pipelining divides the time by the window", async () => {
  const [one, ten] = await Promise.all([1, 10].map((window) => lab("rpc", { window, slow_share: 0 })));
  expect(one.time_s / ten.time_s).toBeCloseTo(10, -0.5);
});

test("two-phase commit takes 3 rounds and the acks, or 5 with termination", async () => {
  expect(await lab("two-phase-commit", { transactions: 1 })).toMatchObject({
    rounds: 3,
    ack_messages: 3,
    committed: 1,
  });
  expect(await lab("two-phase-commit", { case: "termination" })).toMatchObject({ rounds: 5, committed: 1, blocked: 0 });
});

test("when all are uncertain two-phase commit blocks, and three-phase commit does not", async () => {
  expect((await lab("two-phase-commit", { case: "blocked" })).blocked).toBe(1);
  expect((await lab("three-phase-commit", { case: "blocked" })).blocked).toBe(0);
});

test("a partition splits three-phase commit, and only blocks two-phase commit", async () => {
  expect((await lab("three-phase-commit", { case: "partition" })).split_transactions).toBe(1);
  expect(await lab("two-phase-commit", { case: "partition" })).toMatchObject({ split_transactions: 0, blocked: 1 });
});

test.each([
  [1, 40],
  [1, 600],
  [3, 35],
  [5, 35],
])("%d replicas down for %d s lose no lock, and a stale sequencer is refused", async (down, outage) => {
  for (let seed = 1; seed <= 10; seed++) {
    const row = await lab("lock-service", { case: "failover", down, outage, seed });
    expect(row).toMatchObject({ locks_lost: 0, stale_sequencers_refused: 1 });
    expect(row.masterless_s).toBeGreaterThan(down === 1 ? 2 : outage);
    expect(row.jeopardies).toBeGreaterThanOrEqual(down === 1 ? 0 : 10);
  }
});

test("a cell that is down for longer than lease and grace loses them all", async () => {
  expect((await lab("lock-service", { case: "failover", down: 5, outage: 70 })).locks_lost).toBe(10);
});

test("a proxy absorbs KeepAlives and reads, and partitions share out reads and writes", async () => {
  const load = (settings) =>
    lab("lock-service", { case: "scale", clients: 200, duration: 200, think: 0.5, ...settings });
  const [plain, proxied, split] = [await load({}), await load({ proxies: 2 }), await load({ shards: 4 })];
  const shareOf = (row, kind) => row[`master_${kind}_per_s`] / plain[`master_${kind}_per_s`];
  expect(plain.operations_per_s / (200 / 0.5)).toBeCloseTo(1, 1);
  // A proxy's KeepAlives follow the few writes of a run, so one seed says too little.
  const [direct, absorbed] = [[plain], [proxied]];
  for (const seed of [2, 3, 4]) {
    direct.push(await load({ seed }));
    absorbed.push(await load({ seed, proxies: 2 }));
  }
  const keepAlivesOf = (rows) => rows.reduce((sum, row) => sum + row.master_keep_alives_per_s, 0);
  expect(keepAlivesOf(absorbed) / keepAlivesOf(direct)).toBeLessThan(0.05);
  expect(shareOf(proxied, "reads")).toBeLessThan(0.1);
  expect(shareOf(proxied, "writes")).toBeGreaterThan(0.7);
  expect(shareOf(split, "reads")).toBeLessThan(0.55);
  expect(shareOf(split, "writes")).toBeLessThan(0.55);
  expect(split.master_keep_alives_per_s).toBeGreaterThan((0.9 * 200) / 10);
});

test("a mirror's lag is a few crossings of the world, and then what its clients cost the local master", async () => {
  const lagOf = async (settings) => {
    const row = await lab("lock-service", { case: "mirror", clients: 100, duration: 60, ...settings });
    expect(row.updates).toBe(3);
    return row.mirror_lag_mean_s;
  };
  const [near, far, loaded] = [await lagOf({ wan_delay_s: 0 }), await lagOf({}), await lagOf({ service_s: 0.005 })];
  // The write, its replication and the event take four crossings, and the mirror then asks twice.
  expect(far - near).toBeGreaterThan(8 * 0.125 - 0.05);
  // Each client acknowledges the invalidation and the event, and reads.
  expect(loaded - far).toBeGreaterThan(2 * 100 * 0.005);
});

test("KeepAlives overload a master, and longer leases or proxies relieve it", async () => {
  const load = (settings) =>
    lab("lock-service", {
      case: "scale",
      clients: 600,
      think: 200,
      duration: 50,
      delay_s: 0.078,
      service_s: 0.016,
      queue_limit: 1000,
      ...settings,
    });
  const [short, long, proxied] = [await load({}), await load({ session_lease_s: 60 }), await load({ proxies: 6 })];
  expect(short).toMatchObject({ overloaded: 1 });
  expect(short.jeopardies).toBeGreaterThan(100);
  for (const row of [long, proxied]) expect(row).toMatchObject({ overloaded: 0, jeopardies: 0 });
  // A KeepAlive is answered when a sixth of its lease is left.
  expect(long.master_keep_alives_per_s / (600 / 50)).toBeCloseTo(1, 0.5);
});

test("heavy loss makes work slow, and no violation", async () => {
  expect((await lab("ricart-agrawala", { loss: 0.8 })).entries_made).toBe(25);
  for (const name of ["token-ring", "ring-election", "logical-clocks"])
    expect((await lab(name, { loss: 0.9 })).time_s).toBeGreaterThan(1);
});

test("a name follows its primary within a lease and two times to live, and the front rarely asks the master", async () => {
  const row = await lab("lock-service", { case: "names" });
  expect(row.primaries).toBe(2);
  expect(row.name_switch_s).toBeLessThan(12 + 2 + 2 * 2);
  expect(row.front_calls).toBeLessThan(row.queries / 50);
});

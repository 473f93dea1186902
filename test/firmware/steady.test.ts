import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { gapBefore } from "../../firmware/abi/readings.js";
import { sweep } from "../../host/index.js";
import { FATES } from "../../host/scenario/metrics/ledger.js";
import { lineFile, mean, quietRun, quietSimulation, recordFrames, runToEnd, worldOf } from "../support/worlds.js";

const MACS = ["slot", "csma", "lpl", "ri"];
const fatesOf = (row) => FATES.reduce((sum, fate) => sum + row[fate], 0);

describe("the readings", () => {
  const gaps = (seed, count) => Array.from({ length: count }, (_, reading) => gapBefore(seed, reading, true) / 65_536);

  test.each([0, 1, -77_123])("of Poisson traffic have independent exponential gaps, for seed %i", (seed) => {
    const drawn = gaps(seed, 20_000);
    const distances = drawn.toSorted((a, b) => a - b).map((gap, rank) => Math.abs(1 - Math.exp(-gap) - rank / 20_000));
    // Kolmogorov and Smirnov's bound at 0.1%.
    expect(Math.max(...distances)).toBeLessThan(1.95 / Math.sqrt(20_000));
    expect(Math.abs(mean(drawn.slice(1).map((gap, at) => (gap - 1) * (drawn[at] - 1))))).toBeLessThan(0.025);
  });

  test("of periodic traffic leave the mote one interval apart", async () => {
    const world = await worldOf({ topology: lineFile(2), mac: "csma", traffic: "periodic", interval: 7, duration: 70 });
    const frames = recordFrames(world);
    runToEnd(world);
    expect(frames).toHaveLength(10);
    for (let at = 1; at < 10; at++) expect(Math.abs(frames[at].startS - frames[at - 1].startS - 7)).toBeLessThan(0.011);
  });

  test("are the same under every MAC, and all arrive at a light load", async () => {
    const rows = await sweep({ traffic: "poisson", mac: MACS, duration: 600 }, { onWarning() {}, jobs: 1 });
    expect(new Set(rows.map((row) => row.generated)).size).toBe(1);
    expect(Math.abs(rows[0].generated - 290)).toBeLessThan(60);
    expect(rows.map((row) => row.yield)).toEqual([1, 1, 1, 1]);
    expect(rows.map((row) => row.throughput_pps)).toEqual(rows.map((row) => row.generated / 600));
  });

  test.each(MACS)("that a mote misses while it is down count as lost, under %s", async (mac) => {
    const events = [{ type: "crash", node: 1, at: 1000, until: 1500 }];
    const settings = { topology: lineFile(2), mac, scheduler: "bst", traffic: "periodic", interval: 10, events };
    const row = await quietRun({ ...settings, duration: 3000, period: 2 });
    expect(row.generated).toBe(300);
    expect(row.crash_loss).toBeGreaterThanOrEqual(50);
    expect(row.crash_loss).toBeLessThanOrEqual(52);
    expect(row.delivered).toBe(300 - row.crash_loss);
  });

  test("wait in the log of a mote that cannot keep up, and the wait is part of their latency", async () => {
    // The link carries about 137 a second, so by the end the last has waited for a third of the 10 s.
    const row = await quietRun({
      topology: lineFile(2),
      mac: "csma",
      traffic: "periodic",
      interval: 0.005,
      duration: 10,
    });
    expect(row.delivered).toBe(2000);
    expect(row.latency_mean_s).toBeCloseTo((2000 / 137 - 10) / 2, 0);
  });
});

test.each([
  ["bst", "preloaded"],
  ["sat", "preloaded"],
  ["search", "preloaded"],
  ["ddf", "preloaded"],
  ["tdma", "preloaded"],
  ["sat", "air"],
  ["tdma", "air"],
])("%s serves every node's readings, with setup %s", async (scheduler, setup) => {
  const row = await quietRun({ nodes: 60, traffic: "poisson", scheduler, setup, duration: 2000 });
  expect(row.yield).toBeGreaterThan(0.99);
  expect(row.worst_node_yield).toBeGreaterThan(0.85);
  expect(row.battery_duty_cycle).toBeLessThan(0.006);
});

test("a round is lengthened until the far end of a long line is served", async () => {
  expect(
    (await quietRun({ topology: lineFile(25), traffic: "periodic", scheduler: "tdma", interval: 600 })).yield,
  ).toBe(1);
});

test("the time to drain does not flatter the lifetime", async () => {
  const settings = { traffic: "periodic", mac: "lpl", interval: 10, duration: 200 };
  const [short, long] = [await quietRun({ ...settings, drain: 5 }), await quietRun({ ...settings, drain: 600 })];
  expect(long.lifetime_days / short.lifetime_days).toBeCloseTo(1, 3);
  expect(long.energy_mj).toBeGreaterThan(short.energy_mj);
});

test("the extrapolated lifetime is when a small battery really empties", async () => {
  const settings = { topology: lineFile(4), traffic: "periodic", mac: "lpl", interval: 5, wake: 0.1 };
  const guess = await quietRun({ ...settings, duration: 1000, battery: 2 });
  const real = await quietRun({ ...settings, duration: 20_000, battery: 2 });
  expect(real.crash_loss).toBeGreaterThan(0);
  expect(real.lifetime_node).toBe(guess.lifetime_node);
  expect(Math.abs(guess.lifetime_days / real.lifetime_days - 1)).toBeLessThan(0.05);
});

test("at 100 nodes, tdma over the air outlives lpl and ri twice over", async () => {
  const settings = { nodes: 100, traffic: "periodic", seed: 7 };
  const ours = await quietRun({ ...settings, scheduler: "tdma", setup: "air", wake: 200, duration: 7200 });
  expect(ours.yield).toBeGreaterThanOrEqual(0.99);
  for (const mac of ["lpl", "ri"])
    expect(ours.lifetime_days).toBeGreaterThan(
      2 * (await quietRun({ ...settings, mac, duration: 1200 })).lifetime_days,
    );
});

test.each(["csma", "lpl", "ri"])("over the air, %s routes round a dead relay", async (mac) => {
  const simulation = await quietSimulation({ mac, setup: "air", traffic: "periodic", duration: 3000 });
  simulation.runUntil(300);
  const parents = simulation.motes.map((mote) => mote.result().parent);
  const relay = parents.find((parent) => parent !== null && parent !== "0");
  simulation.mote(relay).crashAt(300);
  simulation.run();
  const orphans = simulation.motes.filter((_, node) => parents[node] === relay).map((mote) => mote.result());
  expect(orphans.filter((orphan) => orphan.parent === relay)).toEqual([]);
  expect(mean(orphans.map((orphan) => orphan.yield))).toBeGreaterThan(0.8);
});

test("whatever fails, the fates add up and both engines agree", () =>
  fc.assert(
    fc.asyncProperty(
      fc.record({
        mac: fc.constantFrom(...MACS),
        traffic: fc.constantFrom("periodic", "poisson"),
        radio: fc.constantFrom("tossim", "ieee802154"),
        seed: fc.nat(1000),
        buffer: fc.constantFrom(0, 2, 100),
        interval: fc.constantFrom(0.5, 20),
        events: fc.array(
          fc.record({
            type: fc.constantFrom("crash", "reboot", "boot"),
            node: fc.nat(7),
            at: fc.integer({ min: 1, max: 90 }),
          }),
          { maxLength: 4 },
        ),
      }),
      async (drawn) => {
        const settings = { ...drawn, nodes: 8, area: 60, duration: 100, drain: 20, wake: 0.5 };
        const row = await quietRun(settings);
        expect(fatesOf(row)).toBe(row.generated);
        expect(row.generated).toBe((await quietRun({ ...settings, events: [], mac: "csma" })).generated);
        expect(await quietRun({ ...settings, engine: "isolated" })).toEqual(row);
      },
    ),
    { seed: 7, numRuns: 25 },
  ));

test("a sweep keeps apart the copies of a run that ignores a varied key", async () => {
  const settings = {
    nodes: 5,
    area: 30,
    traffic: "periodic",
    duration: 60,
    mac: ["slot", "csma"],
    scheduler: ["bst", "sat"],
  };
  const rows = await sweep(settings, { onWarning() {}, jobs: 1 });
  expect(new Set(rows.map((row) => `${row.mac} ${row.scheduler}`)).size).toBe(4);
});

test.each([
  [{ interval: 5 }, /interval is for steady readings/],
  [{ traffic: "periodic", interval: 0.001, duration: 1e6 }, /readings, and the limit is 100,000,000/],
  [{ traffic: "periodic", interval: 1e5, duration: 104 * 86_400 }, /duration \+ drain is 104 days/],
  [{ wake: 1, period: 20, slot: 2 }, /wake is period × slot/],
  [{ wake: 1, slot: 0.3 }, /whole number of slots/],
  [{ mac: "ri", sync: "ntp", ntp: { key: "ab".repeat(16) } }, /keyed ntp/],
])("%j is refused", (settings, message) => expect(quietRun(settings)).rejects.toThrow(message));

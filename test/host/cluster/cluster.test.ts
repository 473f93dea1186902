import fc from "fast-check";
import { expect, test } from "vitest";
import { all, injectNow, overReliableChannels, sleep } from "../../../host/labs.js";
import { expectShare } from "../../support/chance.js";
import { clusterOf, finish, pass, startAll } from "../../support/clusters.js";

const counting = (count) => Array.from({ length: count }, (_, n) => n);

test("a quiet lan keeps the order, within its delay", () => {
  const cluster = clusterOf(2);
  const { ports, heard } = startAll(cluster);
  for (const n of counting(200)) ports[0].send(2, { type: "n", n });
  pass(cluster, 0.00049);
  expect(heard[1]).toEqual([]);
  pass(cluster, 0.00101);
  expect(heard[1]).toEqual(counting(200));
});

test("noise loses, doubles and reorders at its rates", () => {
  const heardWith = (noise) => {
    const cluster = clusterOf(2, noise);
    const { ports, heard } = startAll(cluster);
    for (const n of counting(10_000)) ports[0].send(2, { type: "n", n });
    pass(cluster, 20);
    return heard[1];
  };
  expectShare(heardWith({ loss: 0.3 }).length / 10_000, 0.7, 10_000);
  const doubled = heardWith({ duplication: 0.2 });
  expect(new Set(doubled).size).toBe(10_000);
  expectShare(doubled.length / 10_000 - 1, 0.2, 10_000);
  const shuffled = heardWith({ reordering: 0.2 });
  expect(shuffled).not.toEqual(counting(10_000));
  expect(shuffled.sort((a, b) => a - b)).toEqual(counting(10_000));
});

test.each([
  [true, [[2], []]],
  [false, [[], []]],
])("a partition with one_way %s", (one_way, expected) => {
  const cluster = clusterOf(2);
  const { ports, heard } = startAll(cluster);
  injectNow(cluster, { type: "partition", node: 1, duration: 1, one_way });
  ports[0].send(2, { type: "n", n: 1 });
  ports[1].send(1, { type: "n", n: 2 });
  pass(cluster, 2);
  expect(heard).toEqual(expected);
  ports[0].send(2, { type: "n", n: 3 });
  pass(cluster, 1);
  expect(heard[1]).toEqual([3]);
});

test("a crash keeps what was synced, a prefix of the rest, and no timer", () => {
  const keptCounts = new Set();
  for (let seed = 1; seed <= 60; seed++) {
    const cluster = clusterOf(1, { seed });
    const { ports } = startAll(cluster);
    const called = [];
    ports[0].disk.write("safe", 1);
    ports[0].disk.sync(() => called.push("first sync"));
    pass(cluster, 1);
    for (const n of counting(3)) ports[0].disk.write(`n${n}`, n);
    ports[0].disk.sync(() => called.push("second sync"));
    ports[0].after(0.5, () => called.push("timer"));
    injectNow(cluster, { type: "crash", node: 1, duration: 0.001 });
    pass(cluster, 1);
    const kept = ports[0].disk.keys("n").map((key) => ports[0].disk.read(key));
    expect([called, ports[0].disk.read("safe"), kept]).toEqual([["first sync"], 1, counting(kept.length)]);
    keptCounts.add(kept.length);
  }
  expect(keptCounts.size).toBe(4);
});

test("clocks drift, within their bound", () => {
  const cluster = clusterOf(50, { driftPpm: 1000 });
  const { ports } = startAll(cluster);
  const before = ports.map((port) => port.now());
  pass(cluster, 1000);
  const errorsS = ports.map((port, index) => Math.abs(port.now() - before[index] - 1000));
  expect(Math.max(...errorsS)).toBeLessThanOrEqual(1);
  expect(Math.max(...errorsS)).toBeGreaterThan(0.8);
});

test("reliable channels deliver each message once and in order, through any noise", () => {
  const chance = fc.double({ min: 0, max: 0.5, noNaN: true });
  fc.assert(
    fc.property(fc.nat(), chance, chance, chance, (seed, loss, duplication, reordering) => {
      const cluster = clusterOf(2, { seed, loss, duplication, reordering });
      const { ports, heard } = startAll(cluster, overReliableChannels);
      for (const n of counting(80)) ports[n % 2].send(2 - (n % 2), { type: "n", n });
      pass(cluster, 100);
      expect(heard).toEqual([1, 0].map((parity) => counting(80).filter((n) => n % 2 === parity)));
      expect(cluster.counts.messages).toBe(80);
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("tasks run side by side, and a failure reaches the one that waits for them", () => {
  const cluster = clusterOf(1, { driftPpm: 0 });
  const [port] = startAll(cluster).ports;
  function* nap(seconds) {
    yield* sleep(port, seconds);
    if (seconds === 3) throw new Error("too long");
    return seconds;
  }
  expect(finish(cluster, all([nap(2), nap(1)]))).toEqual([2, 1]);
  expect(cluster.nowS).toBeCloseTo(2);
  function* guarded() {
    try {
      return yield* all([nap(3), nap(1)]);
    } catch (error) {
      return error.message;
    }
  }
  expect(finish(cluster, guarded())).toBe("too long");
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { shrink } from "../../../host/cluster/shrink.js";
import { defineLab, every, injectNow, setting } from "../../../host/labs.js";
import { check, clusterOf, lab, pass, startAll } from "../../support/clusters.js";

test("a paused process does nothing while its clock runs, and then sees its messages or its timers first", () => {
  const orders = new Set();
  for (let seed = 1; seed <= 10; seed++) {
    const cluster = clusterOf(2, { seed, driftPpm: 0 });
    const { ports, heard } = startAll(cluster);
    const before = ports[0].now();
    ports[0].after(1, () => heard[0].push(`timer at ${Math.round(ports[0].now() - before)}`));
    const cancelled = ports[0].after(2, () => heard[0].push("cancelled"));
    injectNow(cluster, { type: "pause", node: 1, duration: 5 });
    for (const n of [1, 2]) ports[1].send(1, { type: "n", n });
    pass(cluster, 4);
    expect(heard[0]).toEqual([]);
    cancelled.cancel();
    pass(cluster, 2);
    orders.add(heard[0].join());
  }
  expect([...orders].sort()).toEqual(["1,2,timer at 5", "timer at 5,1,2"]);
});

test("a clock that jumps fires the timers that it passes, in their order, and hastens the rest", () => {
  const cluster = clusterOf(1, { driftPpm: 0 });
  const [port] = startAll(cluster).ports;
  const [before, fired] = [port.now(), []];
  for (const seconds of [8, 3, 15]) port.after(seconds, () => fired.push([seconds, Math.round(cluster.nowS)]));
  pass(cluster, 1);
  injectNow(cluster, { type: "clock-jump", node: 1, by_s: 10 });
  pass(cluster, 19);
  expect(fired).toEqual([
    [3, 1],
    [8, 1],
    [15, 5],
  ]);
  expect([Math.round(port.now() - before), cluster.hasTrueClocks]).toEqual([30, false]);
});

test("a slow disk keeps its syncs in order, and a write is safe only after its own", () => {
  const cluster = clusterOf(1);
  const [{ disk }] = startAll(cluster).ports;
  const done = [];
  const save = (key) => {
    disk.write(key, true);
    disk.sync(() => done.push([key, cluster.nowS, cluster.diskOf(1).readSafe("late")]));
  };
  injectNow(cluster, { type: "slow-disk", node: 1, by_s: 2, duration: 1 });
  save("early");
  pass(cluster, 1.5);
  save("late");
  pass(cluster, 1);
  expect(done).toEqual([
    ["early", 2.005, undefined],
    ["late", 2.005, true],
  ]);
});

test.each([
  ["hold", [], [3, 1, 2]],
  ["echo", [1, 2], [1, 2, 3, 1, 2]],
])("a %s sends its messages on when it ends", (type, during, after) => {
  const cluster = clusterOf(3);
  const { ports, heard } = startAll(cluster);
  injectNow(cluster, { type, node: 1, duration: 2 });
  for (const n of [1, 2]) ports[0].send(2, { type: "n", n });
  pass(cluster, 1);
  expect(heard[1]).toEqual(during);
  ports[2].send(2, { type: "n", n: 3 });
  pass(cluster, 2);
  expect(heard[1]).toEqual(after);
});

test("shrinking finds just the faults that a failure needs", async () => {
  const faults = Array.from({ length: 30 }, (_, index) => index + 1);
  await fc.assert(
    fc.asyncProperty(fc.subarray(faults, { maxLength: 8 }), async (needed) => {
      const attempt = async (kept) => (needed.every((fault) => kept.includes(fault)) ? kept : undefined);
      expect(await shrink(faults, attempt)).toEqual(needed);
    }),
    { seed: 1 },
  );
});

const labOf = (tolerates, start) =>
  defineLab({ name: "own", nodes: setting.whole(3, 3, 3, ""), settings: {}, tolerates, start });

test("a check shrinks a run to the one crash that breaks its promise, and names a state that it never reached", async () => {
  const fragile = labOf(["crashes", "partitions", "pauses", "loss"], (cluster) => {
    const reach = cluster.rareStatesNamed("a_crash", "a_miracle");
    startAll(cluster);
    cluster.switched.subscribe((id) => {
      reach.a_crash();
      cluster.check(id !== 2, "P2 is down");
    });
    return { busyS: 10, isDone: () => true, finish: () => ({}) };
  });
  const { found, reached, violations } = await check(fragile, 20);
  expect(found[0].shrunk.faults).toEqual([expect.stringMatching(/^\d+: crash of .*P2/)]);
  expect(reached.a_crash).toBeGreaterThanOrEqual(violations);
  expect(reached.a_miracle).toBe(0);
});

test("work may take any time while it makes steps, and not once it stops", async () => {
  const slowLab = (lastStep) =>
    labOf([], (cluster) => {
      let steps = 0;
      every(startAll(cluster).ports[0], 5, () => {
        steps = Math.min(lastStep, steps + 1);
      });
      return { busyS: 1, isDone: () => steps === 1000, progress: () => steps, finish: () => ({}) };
    });
  expect((await lab(slowLab(1000))).time_s).toBeCloseTo(5000, -1);
  await expect(lab(slowLab(999))).rejects.toThrow("no more progress");
});

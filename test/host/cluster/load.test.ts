import { expect, test } from "vitest";
import { randomWaitS } from "../../../host/labs.js";
import { check, clusterOf, lab, pass, startAll } from "../../support/clusters.js";

test.each([0.3, 0.8])("at a load of %d a process makes its messages wait as an M/D/1 queue does", (load) => {
  const [serviceS, count] = [1, 40_000];
  const cluster = clusterOf(2, { serviceS });
  const { ports } = startAll(cluster);
  let [sent, waitedS] = [0, 0];
  const next = () => {
    ports[0].send(2, { type: "n", sentAtS: cluster.nowS });
    if (++sent < count) cluster.after(randomWaitS(cluster, serviceS / load), next);
  };
  cluster.received.subscribe(({ message }) => {
    waitedS += cluster.nowS - message.sentAtS - serviceS;
  });
  next();
  pass(cluster, (2 * count) / load);
  // Pollaczek and Khinchine's mean.
  expect(waitedS / count / ((load * serviceS) / (2 * (1 - load)))).toBeCloseTo(1, 0.7);
});

test("a full queue drops what comes, and a crash empties it", () => {
  const cluster = clusterOf(2, { serviceS: 1, queueLimit: 4 });
  const { ports, heard } = startAll(cluster);
  for (const n of [1, 2, 3, 4, 5, 6]) ports[0].send(2, { type: "n", n });
  pass(cluster, 2.5);
  cluster.crash(2);
  cluster.restart(2);
  ports[0].send(2, { type: "n", n: 7 });
  pass(cluster, 10);
  expect([heard[1], cluster.machineOf(2).inbox.droppedCount]).toEqual([[1, 2, 7], 2]);
});

test("each link has its own delay, and sends one message at a time", () => {
  const wires = [
    { between: [1], delay_s: 0.5 },
    { between: [3], and: [1], delay_s: 2, bandwidth_mbps: 0.008 },
  ];
  const cluster = clusterOf(3, { wiring: { wires, bytesOf: () => 1000 } });
  const { ports } = startAll(cluster);
  const arrivals = [];
  cluster.received.subscribe(({ from, to }) => arrivals.push(`${from}>${to} ${cluster.nowS.toFixed(1)}`));
  for (const [from, to] of [
    [2, 3],
    [2, 1],
    [1, 3],
    [1, 3],
    [3, 1],
  ])
    ports[from - 1].send(to, { type: "n" });
  pass(cluster, 10);
  expect(arrivals.sort()).toEqual(["1>3 3.0", "1>3 4.0", "2>1 0.5", "2>3 0.0", "3>1 3.0"]);
  expect(cluster.delayS).toBe(2.0015);
});

test("a server's time caps the calls that it answers, and so does a narrow link", async () => {
  const settings = { nodes: 2, calls: 200, window: 2, slow_share: 0, disk_sync_s: 0 };
  const slow = await lab("rpc", { ...settings, window: 3, service_s: "100ms" });
  expect(slow.time_s / (slow.call_messages * 0.1)).toBeCloseTo(1, 1);
  expect(slow.busiest_use).toBeGreaterThan(0.95);
  const [narrow, wider] = await Promise.all(
    [0.01, 0.02].map((mbps) => lab("rpc", { ...settings, bandwidth_mbps: mbps })),
  );
  expect(narrow.time_s / wider.time_s).toBeCloseTo(2, 0.7);
});

test.each(["bully", "three-phase-commit"])("the time-outs of %s allow for its queues", async (name) => {
  expect((await check(name, 30, { service_s: 0.01, bandwidth_mbps: 1 })).found).toEqual([]);
});

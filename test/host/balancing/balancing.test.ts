import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { RESOURCE_CLASSES } from "../../../host/balancing/cloud/policies.js";
import { generateDocuments, KMeans, VOCABULARY } from "../../../host/balancing/jobs/k-means.js";
import { hashRing, loadRatioOf } from "../../../host/balancing/web/policies.js";
import { Random } from "../../../host/kernel/random.js";
import { CLOUD_POLICIES, JOB_POLICIES, WEB_POLICIES } from "../../../host/labs.js";
import { check, lab } from "../../support/clusters.js";

const ADDRESSES = Array.from({ length: 3000 }, (_, number) => `10.0.${number >> 8}.${number & 255}`);
const POOL = { capacities: [1, 2, 3], healthy: [0, 1, 2], loadRatios: [0, 0, 0] };

test("the ring has four points for each MD5 digest, in proportion to capacity", () => {
  const digestOf = (text) => createHash("md5").update(text).digest();
  const points = [20, 40, 60].flatMap((digests, server) =>
    Array.from({ length: 4 * digests }, (_, at) => ({
      server,
      point: digestOf(`server ${server}-${at >> 2}`).readUInt32LE(4 * (at % 4)),
    })),
  );
  const nextAfter = (own, healthy) =>
    points
      .filter(({ server }) => healthy.includes(server))
      .reduce((a, b) => ((b.point - own) >>> 0 < (a.point - own) >>> 0 ? b : a)).server;
  const ring = hashRing(POOL.capacities);
  for (const healthy of [
    [0, 1, 2],
    [0, 2],
  ])
    expect(ADDRESSES.map((address) => ring({ ...POOL, healthy }, address))).toEqual(
      ADDRESSES.map((address) => nextAfter(digestOf(address).readUInt32LE(0), healthy)),
    );
});

test("wrr interleaves its turns, for the weights 5, 1 and 1", () => {
  const policy = WEB_POLICIES.wrr([5, 1, 1]);
  expect(Array.from({ length: 7 }, () => policy(POOL, ""))).toEqual([0, 0, 1, 0, 2, 0, 0]);
});

test("feedback overrules only a server above the mean", () => {
  const [ring, chmdc] = [hashRing(POOL.capacities), WEB_POLICIES.chmdc(POOL.capacities)];
  const pool = { ...POOL, loadRatios: [0.1, 0.2, 0.9] };
  expect(ADDRESSES.map((address) => chmdc(pool, address))).toEqual(
    ADDRESSES.map((address) => [0, 1, 0][ring(pool, address)]),
  );
  const ratios = [0, 1, 3, 4, 9].map((seconds) => loadRatioOf(seconds, { baseS: 1, criticalS: 3, stallS: 5 }));
  expect(ratios).toEqual([0, 0, 0.5, 1, 2]);
});

test("one web server answers as a plain queue with six slots does", async () => {
  const [random, freeAtS, count] = [new Random(1, "oracle"), Array(6).fill(0), 300_000];
  const drawS = (meanS) => -meanS * Math.log(1 - random.unit());
  let [nowS, totalS] = [0, 0];
  for (let request = 0; request < count; request++) {
    nowS += drawS(1 / 55);
    freeAtS.sort((a, b) => a - b);
    freeAtS[0] = Math.max(nowS, freeAtS[0]) + 0.058 + drawS(0.029);
    totalS += freeAtS[0] - nowS;
  }
  // The health checks are the 55th request of each second.
  const row = await lab("web-balancing", { nodes: 1, requests: 108_000, duration: 2000, delay_s: 1e-6 });
  expect(row.response_mean_s / (totalS / count)).toBeCloseTo(1, 1.2);
});

test("a standby balancer, or clients that fail over, keep the service up; local logins are lost on a move", async () => {
  const rowOf = (settings) => lab("web-balancing", { requests: 3000, clients: 100, policy: "wrr", ...settings });
  expect((await rowOf({ crash: "balancer", standby: false })).success_rate).toBeCloseTo(2 / 3, 1);
  expect((await rowOf({ crash: "balancer" })).success_rate).toBeGreaterThan(0.92);
  const direct = await rowOf({ crash: "server", front: "addresses" });
  expect(direct.success_rate).toBe(1);
  expect(direct.clients_moved).toBeLessThan(60);
  const [shared, local] = [await rowOf({}), await rowOf({ logins: "local" })];
  expect([shared.logins_lost, local.logins_lost]).toEqual([0, local.moves]);
  expect(local.response_mean_s).toBeGreaterThan(1.4 * shared.response_mean_s);
});

test("k-means equals Lloyd's steps on dense vectors", () => {
  const documents = generateDocuments(150, 1).filter(({ length }) => length > 12);
  const vectors = documents.map((terms) =>
    Array.from({ length: VOCABULARY }, (_, term) => terms.includes(term) / Math.sqrt(terms.length)),
  );
  const means = new KMeans(documents, 2);
  let centres = vectors.slice(0, 2);
  // Ties are broken by rounding, so the oracle goes on from the same choices.
  for (let round = 0; round < 3; round++) {
    means.map(0, documents.length);
    for (const [index, vector] of vectors.entries()) {
      const distances = centres.map((centre) =>
        vector.reduce((sum, weight, term) => sum + (weight - centre[term]) ** 2, 0),
      );
      expect(means.distances[index]).toBeCloseTo(Math.min(...distances), 9);
      expect(distances[means.nearest[index]]).toBeCloseTo(Math.min(...distances), 9);
    }
    centres = centres.map((centre, place) => {
      const own = vectors.filter((_, index) => means.nearest[index] === place);
      return centre.map((_, term) => own.reduce((sum, vector) => sum + vector[term], 0) / own.length);
    });
    means.reduce();
  }
});

const SMALL = { documents: 3000, centres: 100 };

test("every scheduler gets the same clusters, also through faults and a failing worker", async () => {
  const { inertia } = await lab("job-scheduling", SMALL);
  for (const policy of Object.keys(JOB_POLICIES)) {
    const row = await lab("job-scheduling", { ...SMALL, policy, failure: 0.8, faults: "random", arrival_s: 10 });
    expect(row.inertia).toBe(inertia);
    expect(row.set_aside).toBeGreaterThan(0);
  }
});

test("each scheduler picks the job and the node that it should", () => {
  const report = { cores: 1, gigahertz: 3, cpuUse: 0, freeMemoryMb: 512, freeDiskGb: 64, diskMbPerS: 100 };
  const nodes = [1, 1, 2].map((cores) => ({ report: { ...report, cores }, free: { map: 1, reduce: 1 }, failures: 0 }));
  const jobs = [
    [0, 5, 100],
    [1, 2, 100],
    [1, 1, 100],
    [0, 0, 1],
  ].map(([user, running, demandS], arrivedAt) => ({ user, running, demandS, arrivedAt, ready: "map" }));
  const choices = ["fifo", "capacity", "fair", "dplb", "sjf"].map((name) =>
    JOB_POLICIES[name](8)({ jobs, nodes, caller: nodes[0], now: 10 }),
  );
  expect(choices.map(([job, node]) => [jobs.indexOf(job), nodes.indexOf(node)])).toEqual([
    [0, 0],
    [1, 0],
    [2, 0],
    [3, 2],
    [3, 0],
  ]);
});

test("shortest job first gains by what it is told, and told nothing it is first in, first out", async () => {
  const meanOf = async (policy, knowledge) =>
    (await lab("job-scheduling", { documents: 6000, centres: 100, arrival_s: 10, policy, knowledge })).job_time_mean_s;
  const fifoS = await meanOf("fifo", "exact");
  expect(await meanOf("sjf", "none")).toBe(fifoS);
  expect(await meanOf("sjf", "estimated")).toBeLessThan(fifoS);
});

test("the pool goes by the request's class", () => {
  const free = RESOURCE_CLASSES.map((kind) => ({ kind, used: 0 }));
  expect(["data", "visits", "storage"].map((kind) => CLOUD_POLICIES.pool(kind, free).kind.name)).toEqual([
    "special",
    "high-throughput",
    "high-density",
  ]);
});

test("ordinary resources are as busy as the load, and wait as an M/M/4 queue does", async () => {
  const row = await lab("cloud-policy", { nodes: 1, load: 0.5, requests: 10_000, delay_s: 0.05, disk_sync_s: 0 });
  expect(row.utilisation).toBeCloseTo(0.5, 1.5);
  expect(row.cost_per_request).toBeCloseTo(10, 0);
  expect(row.wait_mean_s).toBeCloseTo(0.87, 0.3);
});

test("lbaps lowers the overloaded share and the spread, with messages that grow as n²", async () => {
  const [none, small, large] = [
    await lab("process-migration", { policy: "none" }),
    await lab("process-migration", {}),
    await lab("process-migration", { nodes: 100 }),
  ];
  expect(small.overloaded_share_mean).toBeLessThan(none.overloaded_share_mean / 2);
  expect(small.load_spread).toBeLessThan(none.load_spread);
  expect(Math.max(small.messages / 50 ** 2, large.messages / 100 ** 2)).toBeLessThan(10);
});

test.each(["round-robin", "wrr", "mdc"])("the service recovers from faults under %s", async (policy) => {
  expect((await check("web-balancing", 20, { policy, requests: 500 })).found).toEqual([]);
});

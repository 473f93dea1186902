import fc from "fast-check";
import { expect, test } from "vitest";
import { RpcPeer } from "../../../host/coordination/rpc-peer.js";
import { BlockClient } from "../../../host/labs.js";
import { assign } from "../../../host/storage/blocks/placement.js";
import { WorkerRig } from "../../../host/storage/labs/workers.js";
import { clusterOf, finish, lab, pass } from "../../support/clusters.js";

const costsOf = (row) => [row.local_blocks, row.stored_blocks, row.time, row.total_work];

test.each([
  ["round-robin", 100, 1, [5, 22, 1850, 5600]],
  ["round-robin", 100, 2, [17, 44, 1150, 3200]],
  ["round-robin", 100, 3, [22, 66, 650, 2200]],
  ["round-robin", 100, 4, [22, 88, 650, 2200]],
  ["local", 100, 1, [22, 22, 750, 2200]],
  ["local", 100, 3, [22, 66, 750, 2200]],
  ["local", 25, 1, [88, 88, 625, 2200]],
  ["local", 50, 1, [44, 44, 650, 2200]],
  ["local", 220, 1, [10, 10, 710, 2200]],
  ["local", 550, 1, [4, 4, 600, 2200]],
  ["balanced", 100, 2, [22, 44, 650, 2200]],
])("the locality table: %s, blocks of %i, %i copies", async (assignment, blockRows, replicas, costs) => {
  expect(costsOf(await lab("locality", { rows: 2200, workers: 4, assignment, blockRows, replicas }))).toEqual(costs);
});

test("one worker reads everything", async () => {
  expect(costsOf(await lab("locality", { workers: 1 }))).toEqual([22, 22, 2250, 2200]);
});

const firstHolder = (block, workers) =>
  Number(
    [...Buffer.from(`blok${block}`)].reduce(
      (hash, byte) => ((hash ^ BigInt(byte)) * 16777619n) % 2n ** 32n,
      2166136261n,
    ) % BigInt(workers),
  );
const holdersOf = (block, workers, copies) =>
  Array.from({ length: copies }, (_, step) => (firstHolder(block, workers) + step) % workers);
const sizesOf = (rows, blockRows) =>
  Array.from({ length: Math.ceil(rows / blockRows) }, (_, block) => Math.min(blockRows, rows - block * blockRows));
const upTo = (max) => fc.integer({ min: 1, max });

test("other sizes follow the same rules", () =>
  fc.assert(
    fc.asyncProperty(
      upTo(3000),
      upTo(400),
      upTo(9),
      upTo(4),
      upTo(6),
      fc.boolean(),
      async (rows, extraRows, workers, most, remoteCost, isLocal) => {
        const [blockRows, replicas, costs] = [20 + extraRows, Math.min(most, workers), Array(workers).fill(0)];
        const sizes = sizesOf(rows, blockRows);
        let localBlocks = 0;
        for (const [block, size] of sizes.entries()) {
          const reader = isLocal ? firstHolder(block, workers) : block % workers;
          const holds = holdersOf(block, workers, replicas).includes(reader);
          costs[reader] += holds ? size : size * remoteCost;
          localBlocks += holds;
        }
        const row = await lab("locality", {
          rows,
          blockRows,
          workers,
          replicas,
          remoteCost,
          taskCost: 7,
          assignment: isLocal ? "local" : "round-robin",
        });
        expect(costsOf(row)).toEqual([
          localBlocks,
          sizes.length * replicas,
          Math.max(...costs) + 7,
          costs.reduce((a, b) => a + b),
        ]);
      },
    ),
    { seed: 1, numRuns: 40 },
  ));

test("balanced has the least peak of all choices among the copies", () =>
  fc.assert(
    fc.property(upTo(90), upTo(7), upTo(3), (rows, workerCount, most) => {
      const [sizes, copies] = [sizesOf(rows, 10), Math.min(most, workerCount)];
      const holders = sizes.map((_, block) => holdersOf(block, workerCount, copies));
      const leastPeak = (choices, block = 0, loads = Array(workerCount).fill(0)) =>
        block === sizes.length
          ? Math.max(...loads)
          : Math.min(
              ...choices[block].map((worker) =>
                leastPeak(choices, block + 1, loads.with(worker, loads[worker] + sizes[block])),
              ),
            );
      const readers = assign("balanced", { workerCount, copies, label: "blok" }, sizes);
      expect(readers.every((reader, block) => holders[block].includes(reader))).toBe(true);
      expect(leastPeak(readers.map((reader) => [reader]))).toBe(leastPeak(holders));
    }),
    { seed: 1, numRuns: 200 },
  ));

function storeOf(workerCount) {
  const cluster = clusterOf(workerCount + 1);
  const store = { workers: cluster.take(workerCount, "worker"), copies: 3 };
  const rig = new WorkerRig(cluster, store, { stages: new Map(), remoteCost: 3, costS: 0, repairEveryS: 2 });
  let peer = null;
  cluster.start(workerCount + 1, (port) => {
    peer = new RpcPeer(port);
    return peer;
  });
  return { cluster, rig, client: new BlockClient(peer, store) };
}

const WORKERS = [1, 2, 3, 4, 5, 6];
test.each(WORKERS.flatMap((a) => WORKERS.slice(a).map((b) => [a, b])))(
  "with 3 copies, workers %i and %i die and no block is lost, nor when two more follow",
  (...dead) => {
    const { cluster, rig, client } = storeOf(6);
    const rows = Array.from({ length: 200 }, (_, number) => ({ number }));
    const blocks = finish(cluster, client.write("file", rows, 7));
    const readBack = () => blocks.flatMap((name) => finish(cluster, client.get(name)));
    for (const id of dead) cluster.destroy(id);
    expect(Math.min(...rig.copiesOf("file", blocks.length))).toBeLessThan(3);
    expect(readBack()).toEqual(rows);
    pass(cluster, 20);
    expect(new Set(rig.copiesOf("file", blocks.length))).toEqual(new Set([3]));
    for (const id of WORKERS.filter((one) => !dead.includes(one)).slice(0, 2)) cluster.destroy(id);
    expect(readBack()).toEqual(rows);
  },
);

test("spare copies go once a worker is back, and an earlier generation is refused", () => {
  const { cluster, rig, client } = storeOf(5);
  const name = { file: "file", index: 0, generation: 2 };
  const [first] = client.ringOf(0);
  finish(cluster, client.put(name, ["new"]));
  cluster.crash(first);
  pass(cluster, 20);
  cluster.restart(first);
  expect(rig.copiesOf("file", 1)).toEqual([4]);
  pass(cluster, 20);
  expect(rig.copiesOf("file", 1)).toEqual([3]);
  expect(finish(cluster, client.put({ ...name, generation: 1 }, ["old"]))).toBe(false);
  expect(finish(cluster, client.get(name))).toEqual(["new"]);
});

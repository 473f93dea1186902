import fc from "fast-check";
import { expect, test } from "vitest";
import { TraceEvent } from "../../../firmware/abi/interface.js";
import { run } from "../../../host/index.js";
import { Kernel } from "../../../host/kernel/kernel.js";
import { Trace } from "../../../host/kernel/trace.js";
import { Latencies } from "../../../host/scenario/metrics/latencies.js";
import { FATES, Ledger } from "../../../host/scenario/metrics/ledger.js";
import { rowOf } from "../../../host/scenario/row.js";
import { gainFile, mean, quietRun, runToEnd, seedsTo, worldOf } from "../../support/worlds.js";

test.each([
  ["0 Created, 1 Queued, 0 PassedOn, 2 Delivered, 1 PassedOn", "delivered"],
  ["0 Created, 1 Queued, 0 LinkLoss, 2 Delivered, 2 Delivered, 1 LinkLoss", "delivered"],
  ["0 Created, 1 Queued, 0 LinkLoss", "stranded"],
  ["0 Created, 0 LinkLoss", "link_loss"],
  ["0 Created, 1 Overflow, 0 PassedOn", "overflow"],
  ["0 Created, 1 Overflow, 0 LinkLoss", "overflow"],
  ["0 Created, 1 Queued, 1 LinkLoss, 0 PassedOn", "link_loss"],
  ["0 Created, 1 Queued, 1 crash, 0 LinkLoss", "crash_loss"],
  ["0 Created, 1 Queued, 0 crash, 2 Delivered", "delivered"],
  ["0 Created, 0 crash", "crash_loss"],
  ["0 Created, 1 Unroutable, 0 PassedOn", "unroutable"],
])("%s: %s", (story, fate) => {
  const trace = new Trace();
  const ledger = new Ledger(new Kernel(), trace, [true, true, true], { isBroadcast: false }, () => {});
  for (const [node, event] of story.split(", ").map((step) => step.split(" "))) {
    if (event === "crash") trace.power.emit(Number(node), false);
    else trace.firmware.emit(Number(node), TraceEvent[`Packet${event}`], 0, 0);
  }
  expect(ledger.fatesOf(0)).toEqual(Object.fromEntries(FATES.map((name) => [name, name === fate ? 1 : 0])));
});

test("the fates add up to what the tasks offer, and arrivals equal the destinations' own serial output", () => {
  const scenarios = fc.record({
    seed: fc.nat(),
    nodes: fc.integer({ min: 2, max: 25 }),
    area: fc.integer({ min: 20, max: 160 }),
    layout: fc.constant({ connected: false }),
    traffic: fc.constantFrom("tree", "walk"),
    scheduler: fc.constantFrom("bst", "sag"),
    packets: fc.integer({ min: 1, max: 40 }),
    deadline: fc.integer({ min: 1, max: 80 }),
    period: fc.integer({ min: 1, max: 12 }),
    slot: fc.constantFrom(0.05, 0.3, 2),
    buffer: fc.nat(30),
    rounds: fc.integer({ min: 1, max: 3 }),
    payload: fc.constantFrom(7, 17, 28, 60),
    hop_limit: fc.option(fc.nat(10), { nil: undefined }),
    csma: fc.record({ retries: fc.nat(5) }),
  });
  return fc.assert(
    fc.asyncProperty(scenarios, async (settings) => {
      const world = await worldOf(settings);
      const arrived = new Set();
      world.trace.serial.subscribe((_node, bytes) => arrived.add(bytes.subarray(0, 6).join()));
      runToEnd(world);
      const row = rowOf(world);
      expect(row.generated).toBe((settings.nodes - 1) * settings.packets * settings.rounds);
      expect(FATES.reduce((sum, fate) => sum + row[fate], 0)).toBe(row.generated);
      expect(row.delivered + row.late).toBe(arrived.size);
      expect(row.unroutable).toBe(row.cut_off_nodes * settings.packets * settings.rounds);
      expect(row.crash_loss).toBe(0);
      expect(row.buffer_mean).toBeLessThanOrEqual(settings.buffer * 2);
      expect(row.delay_slots ?? 1).toBeLessThanOrEqual(settings.deadline);
    }),
    { numRuns: 150 },
  );
});

test("nodes with no path are named in a warning and counted", async () => {
  const topology = gainFile([
    [10, 11, -60],
    [11, 12, -101],
    [13, 10, -60, null],
    [14, 15, -60],
  ]);
  const warnings = [];
  const row = await run({ topology, packets: 5 }, { onWarning: (warning) => warnings.push(warning) });
  expect(warnings).toEqual([
    "4 nodes have no path to the sink: 12, 13, 14, 15",
    expect.stringMatching(/^1 node is cut off by links with no way back.*"13" reaches "10"/),
  ]);
  expect(row).toMatchObject({
    generated: 25,
    delivered: 5,
    unroutable: 20,
    cut_off_nodes: 4,
    yield: 0.2,
    worst_node_yield: 0,
  });
});

test("with the same MAC, SAT's yield at 30 nodes is near twice BST's", async () => {
  const yieldOf = async (scheduler) =>
    mean(await Promise.all(seedsTo(10).map(async (seed) => (await quietRun({ scheduler, seed })).yield)));
  const ratio = (await yieldOf("sat")) / (await yieldOf("bst"));
  expect(ratio).toBeGreaterThan(1.5);
  expect(ratio).toBeLessThan(2.6);
});

test("latency percentiles are within 0.1% of the sorted list's", () => {
  fc.assert(
    fc.property(
      fc.array(fc.double({ min: 1e-3, max: 1e5, noNaN: true }), { minLength: 1, size: "medium" }),
      (values) => {
        const latencies = new Latencies();
        for (const value of values) latencies.add(value);
        const sorted = values.toSorted((a, b) => a - b);
        for (const percent of [50, 95]) {
          expect(
            Math.abs(latencies.percentileS(percent) / sorted[Math.ceil((percent / 100) * sorted.length) - 1] - 1),
          ).toBeLessThan(0.00101);
        }
      },
    ),
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Setting } from "../../firmware/abi/settings.js";
import { rowOf } from "../../host/scenario/row.js";
import {
  cliqueFile,
  gainFile,
  lineFile,
  mean,
  quietRun,
  quietSimulation,
  recordFrames,
  runToEnd,
  seedsTo,
  worldOf,
} from "../support/worlds.js";

const TDMA = { scheduler: "tdma" };
const FRAME_S = 128 / 65_536;
const rowsOver = (seeds, settings) => Promise.all(seedsTo(seeds).map((seed) => quietRun({ ...settings, seed })));
const meanOf = (rows, column) => mean(rows.map((row) => row[column]));

test.each([
  [30, 0.9],
  [50, 0.85],
  [100, 0.85],
])("at %i nodes it reaches %f of the ceiling, on under half of SAT's energy per packet", async (nodes, share) => {
  const [tdma, sat] = [await rowsOver(5, { ...TDMA, nodes }), await rowsOver(5, { nodes })];
  expect(meanOf(tdma, "yield")).toBeGreaterThan(share * meanOf(tdma, "ceiling"));
  expect(meanOf(tdma, "energy_per_packet_mj")).toBeLessThan(meanOf(sat, "energy_per_packet_mj") / 2);
});

test("on walks it delivers 1.5 times what SAG does", async () => {
  expect(meanOf(await rowsOver(5, { ...TDMA, traffic: "walk" }), "yield")).toBeGreaterThan(
    1.5 * meanOf(await rowsOver(5, { traffic: "walk" }), "yield"),
  );
});

test.each([1_000_000, 32_768])(
  "with drifting %i Hz crystals no two packets overlap, and each is in its receiver's slot",
  async (tick_hz) => {
    const world = await worldOf({ ...TDMA, topology: cliqueFile(12), packets: 500, clock: { tick_hz } });
    const frames = recordFrames(world);
    runToEnd(world);
    const packets = frames.filter((frame) => frame.to !== 0xffff);
    const gaps = packets.slice(1).map((frame, index) => frame.startS - packets[index].startS);
    expect(Math.min(...gaps)).toBeGreaterThan(FRAME_S);
    // One sender alone needs 150 symbols a frame.
    expect(gaps.filter((gap) => gap < 145 / 65_536).length).toBeGreaterThan(0.9 * gaps.length);
    expect(
      packets.filter(
        ({ startS, to }) => (Math.floor(startS / 2) % 20) + 1 !== world.motes.all[to].config[Setting.WakeSlot],
      ),
    ).toEqual([]);
    expect(rowOf(world).delivered).toBe(packets.length);
  },
);

test("distant links share a slot", async () => {
  const world = await worldOf({
    ...TDMA,
    topology: lineFile(40),
    traffic: "walk",
    walk_hops: 1,
    period: 1,
    deadline: 1,
    packets: 60,
  });
  runToEnd(world);
  // One link at a time would carry under 900.
  expect(rowOf(world).delivered).toBeGreaterThan(1800);
});

test("no scheduler passes the ceiling, and tdma neither drops a packet nor falls below SAT", () => {
  const scenarios = fc.record({
    seed: fc.nat(1e6),
    nodes: fc.integer({ min: 3, max: 20 }),
    packets: fc.constantFrom(1, 20, 300),
    buffer: fc.constantFrom(0, 10, 100),
    period: fc.constantFrom(3, 20),
    deadline: fc.constantFrom(20, 47, 100),
    rounds: fc.constantFrom(1, 3),
    radio: fc.constantFrom("tossim", "ieee802154"),
  });
  return fc.assert(
    fc.asyncProperty(scenarios, async (scenario) => {
      const rows = await Promise.all(
        ["tdma", "sat", "dsf"].map((scheduler) => quietRun({ ...scenario, spacing: 15, scheduler })),
      );
      for (const row of rows) expect(row.yield).toBeLessThanOrEqual(row.ceiling);
      expect(rows[0]).toMatchObject({ overflow: 0, link_loss: 0 });
      if (scenario.buffer === 100) expect(rows[0].yield).toBeGreaterThanOrEqual(rows[1].yield);
    }),
    { numRuns: 40 },
  );
});

test("it makes up for lost frames and polls", async () => {
  const row = await quietRun({
    ...TDMA,
    topology: gainFile([
      [0, 1, -99.8],
      [1, 2, -99.8],
    ]),
    packets: 50,
    rounds: 20,
  });
  expect(row.frames_sent).toBeGreaterThan(1.2 * 150 * 20);
  expect(row.yield).toBeGreaterThan(0.98);
});

test("a relay that cannot pass its packets on stops taking more", async () => {
  const row = await quietRun({
    ...TDMA,
    topology: lineFile(3),
    packets: 50,
    buffer: 20,
    rounds: 3,
    events: [{ type: "cut", from: 0, to: 1 }],
  });
  expect(row).toMatchObject({ overflow: 0, link_loss: 0, stranded: 300 });
});

test("a mote that missed its plan sends no data, and the others lose nothing", async () => {
  // Mote 5 is deaf through the session that mote 7 causes, and keeps its old list.
  const events = [
    { type: "boot", node: 7, at: 300 },
    { type: "jam", node: 5, dbm: -40, at: 330, until: 2000 },
  ];
  const simulation = await quietSimulation({
    ...TDMA,
    setup: "air",
    topology: cliqueFile(8),
    packets: 300,
    rounds: 8,
    events,
  });
  let strays = 0;
  simulation.onFrame(({ node, timeS, bytes }) => {
    if (node === "5" && timeS > 335 && bytes[9] === 0x33) strays++;
  });
  simulation.run();
  expect(strays).toBe(0);
  expect(simulation.rounds().at(-1).delivered).toBeGreaterThanOrEqual(6 * 300 - 6);
});

test("an overloaded network keeps its yield from round to round", async () => {
  const simulation = await quietSimulation({ ...TDMA, nodes: 60, rounds: 4 });
  simulation.run();
  const [first, , , last] = simulation.rounds();
  expect(last.delivered).toBeGreaterThan(0.95 * first.delivered);
});

test("several sinks each take their share", async () => {
  const [one, two] = [await quietRun({ ...TDMA, nodes: 100 }), await quietRun({ ...TDMA, nodes: 100, sinks: [0, 1] })];
  expect(two.delivered).toBeGreaterThan(1.5 * one.delivered);
  expect(two.yield).toBeLessThanOrEqual(two.ceiling);
});

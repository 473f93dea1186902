import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FATES } from "../../../host/scenario/metrics/ledger.js";
import { fileWith } from "../../support/files.js";
import {
  buildFixture,
  cliqueFile,
  gainFile,
  lineFile,
  quietRun,
  quietSimulation,
  runToEnd,
  worldOf,
} from "../../support/worlds.js";

const FLAT = { shadowing_db: 0 };
const pairApart = (metres) => fileWith(`id,x,y\n0,0,0\n1,${metres},0\n`);
const gainAt = (metres) => -55 - 30 * Math.log10(metres);

/** The whole seconds in which `receiver` got a frame. */
async function secondsHeard(settings, receiver = 0) {
  const world = await worldOf({ app: "saturate", duration: 10, topology: cliqueFile(2), ...settings });
  const seconds = new Set();
  world.trace.frameReceived.subscribe((node, { startNs }) => {
    const intoSecond = (startNs % 1e9) / 1e9;
    if (node === receiver && intoSecond > 0.02 && intoSecond < 0.98) seconds.add(Math.floor(startNs / 1e9));
  });
  runToEnd(world);
  return [...seconds].join("");
}

describe.each(["tossim", "ieee802154"])("on %s", (radio) => {
  test.each([
    [[], "0123456789"],
    [[{ type: "crash", node: 1, at: 3 }], "012"],
    [[{ type: "crash", node: 0, at: 3, until: 6 }], "0126789"],
    [[{ type: "boot", node: 1, at: 4 }], "456789"],
    [[{ type: "reboot", node: [0, 1], at: 4 }], "0123456789"],
    [[{ type: "cut", from: 0, to: 1, at: 2, until: 5 }], "0156789"],
    [[{ type: "cut", from: 0, to: 1, at: 2, one_way: true }], "0123456789"],
    [[{ type: "link", from: 1, to: 0, at: 7, gain_db: -115, one_way: true }], "0123456"],
    [
      [
        { type: "cut", from: 0, to: 1, at: 1, until: 8 },
        { type: "link", from: 0, to: 1, at: 3, until: 5, gain_db: -70 },
      ],
      "03489",
    ],
    [[{ type: "jam", dbm: -40, at: 2, until: 4 }], "01456789"],
    [[{ type: "jam", dbm: -40, node: 0, on_s: 1, off_s: 2 }], "124578"],
    [[{ type: "jam", dbm: -40, channel: 11 }], "0123456789"],
    [[{ type: "jam", dbm: -90 }], "0123456789"],
  ])("under %j the sink hears in seconds %s", async (events, seconds) => {
    expect(await secondsHeard({ radio, events })).toBe(seconds);
  });

  test("any mix of faults leaves the fates adding up, the air clean, and the engines in step", () => {
    const node = fc.integer({ min: 0, max: 5 });
    const span = fc.tuple(fc.double({ min: 0, max: 11, noNaN: true }), fc.double({ min: 0.001, max: 4, noNaN: true }));
    const timed = (fields) =>
      fc.tuple(fields, span).map(([event, [at, lasts]]) => ({ ...event, at, until: at + lasts }));
    const event = fc.oneof(
      timed(fc.record({ type: fc.constant("crash"), node })),
      timed(node.map((to) => ({ type: "cut", from: (to + 1) % 6, to }))),
      timed(fc.record({ type: fc.constant("jam"), node, dbm: fc.integer({ min: -100, max: -40 }) })),
      timed(fc.record({ type: fc.constant("random_waypoint"), node, speed: fc.constant(30) })),
      fc.record({ type: fc.constantFrom("boot", "reboot"), node, at: span.map(([at]) => at) }),
    );
    const base = { radio, nodes: 6, area: 60, slot: 0.1, period: 4, deadline: 20, rounds: 8, packets: 12, buffer: 8 };
    return fc.assert(
      fc.asyncProperty(fc.array(event, { maxLength: 8 }), fc.nat(1000), async (events, seed) => {
        const settings = { ...base, sync_interval_s: 0.4, move_step_s: 0.1, events, seed };
        const row = await quietRun(settings);
        expect(FATES.map((fate) => row[fate]).filter((count) => count < 0)).toEqual([]);
        expect(row.generated).toBe(5 * 8 * 12);
        expect(await quietRun({ ...settings, engine: "isolated" })).toEqual(row);
        const world = await worldOf(settings);
        runToEnd(world);
        for (const { address } of world.motes.all) world.motes.halt(address);
        expect([...world.motes.world.medium.airOn(26)]).toEqual([0, 0, 0, 0, 0, 0]);
      }),
      { numRuns: 40 },
    );
  });
});

test("a link event can join nodes that had no link", async () => {
  const topology = gainFile([[0, 2, -60]].concat([[1, 2, -200]]));
  const events = [{ type: "link", from: 0, to: 1, gain_db: -60, at: 5 }];
  expect(await secondsHeard({ app: "beacon", topology, events }, 1)).toBe("56789");
});

test("a jammer with a position is heard through the path loss", async () => {
  const jamFrom = (x) =>
    secondsHeard({ topology: pairApart(10), links: FLAT, events: [{ type: "jam", dbm: 0, position: [x, 0] }] });
  expect(await jamFrom(-5)).toBe("");
  expect(await jamFrom(-40)).toBe("0123456789");
});

test("a crash loses what the relay holds, and it rejoins after a reboot", async () => {
  const events = [{ type: "crash", node: 1, at: 250, until: 450 }];
  const simulation = await quietSimulation({ topology: lineFile(3), packets: 10, rounds: 10, events });
  simulation.runUntil(1200);
  const before = simulation.result().delivered;
  const row = simulation.run();
  expect(row.delivered - before).toBeGreaterThanOrEqual(79);
  expect(row.crash_loss).toBeGreaterThanOrEqual(10);
  expect(simulation.mote(1).result().off_s).toBe(200);
});

describe("movement", () => {
  const beacon = { app: "beacon", links: FLAT, duration: 100 };

  test("a node passes its waypoints at its speed, and its links follow", async () => {
    const waypoints = [
      [30, 0],
      [30, 40],
    ];
    const events = [{ type: "move", node: 1, at: 10, speed: 2, pause_s: 5, waypoints }];
    const simulation = await quietSimulation({ ...beacon, topology: pairApart(10), events });
    for (const [timeS, x, y] of [
      [9, 10, 0],
      [15, 20, 0],
      [24, 30, 0],
      [35, 30, 20],
      [99, 30, 40],
    ]) {
      simulation.runUntil(timeS);
      expect(simulation.mote(1).result()).toMatchObject({ x_m: expect.closeTo(x), y_m: expect.closeTo(y) });
      expect(simulation.gainDb(0, 1)).toBeCloseTo(gainAt(Math.hypot(x, y)), 6);
    }
  });

  test("without a speed it jumps, out of reach and back", async () => {
    const jump = (at, x) => ({ type: "move", node: 1, at, waypoints: [[x, 0]] });
    expect(await secondsHeard({ topology: pairApart(10), links: FLAT, events: [jump(2, 5000), jump(6, 5)] })).toBe(
      "016789",
    );
  });

  test("random waypoint stays in the field and under its speed, and every link matches the distance", async () => {
    const events = [{ type: "random_waypoint", speed: [1, 3], until: 90 }];
    const simulation = await quietSimulation({ ...beacon, nodes: 12, area: 300, layout: { connected: false }, events });
    const places = () => simulation.motes.map((mote) => mote.result()).map(({ x_m, y_m }) => [x_m, y_m]);
    const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    for (let timeS = 10, before = places(); timeS <= 100; timeS += 10) {
      simulation.runUntil(timeS);
      const now = places();
      for (const [node, place] of now.entries()) {
        expect(apart(place, before[node])).toBeLessThanOrEqual(30.001);
        expect(apart(place, before[node]) > 0).toBe(node !== 0 && timeS <= 90);
        expect(Math.min(...place) >= 0 && Math.max(...place) <= 300).toBe(true);
        const expectedDb = gainAt(Math.max(1, apart(place, now[(node + 1) % 12])));
        expect(simulation.gainDb(node, (node + 1) % 12)).toEqual(
          expectedDb < -120 ? null : expect.closeTo(expectedDb, 6),
        );
      }
      before = now;
    }
  });
});

test("with several sinks each node sends to the nearest", async () => {
  const simulation = await quietSimulation({ topology: lineFile(6), sinks: [0, 5], packets: 5, csma: { retries: 30 } });
  expect(simulation.run()).toMatchObject({ generated: 20, delivered: 20 });
  expect(simulation.motes.map((mote) => mote.result().parent)).toEqual([null, "0", "1", "4", "5", null]);
});

test("motes with another app are background: they take the air, and have no part in the yield", async () => {
  const settings = { topology: cliqueFile(8), deadline: 20 };
  const withOthers = (app) => quietRun({ ...settings, motes: [{ node: [2, 3, 4, 5, 6, 7], app }] });
  const [calm, busy] = [await withOthers("beacon"), await withOthers("saturate")];
  expect([calm.generated, busy.generated]).toEqual([100, 100]);
  expect(busy.delivered).toBeLessThan(calm.delivered);
  expect(busy.firmware_hash).toMatch(/^\w{16}\+\w{16}$/);
});

test("one mote can run a module of its own", async () => {
  const firmware = await buildFixture("echo");
  const simulation = await quietSimulation({ app: "beacon", topology: cliqueFile(3), motes: [{ node: 2, firmware }] });
  simulation.run();
  expect(simulation.mote(2).read("framesHeard")).toBe(120);
  expect(simulation.mote(1).read("beaconsHeard")).toBe(60);
});

test.each([
  [{ type: "crash", at: 1 }, /events\[0\]: a crash event needs node/],
  [{ type: "crash", node: 9 }, /node "9" is not in the network/],
  [{ type: "crsh", node: 1 }, /did you mean crash/],
  [{ type: "crash", node: 1, untill: 3 }, /unknown key "untill".*did you mean until/],
  [{ type: "crash", node: 1, at: 3, until: 2 }, /until must be later/],
  [{ type: "reboot", node: 1, dbm: -3 }, /has no dbm/],
  [{ type: "move", node: 1, waypoints: [[1, 1]] }, /needs the nodes' positions/],
  [{ type: "cut", from: 1, to: 1 }, /two different nodes/],
])("the event %j is refused", (event, message) =>
  expect(quietRun({ topology: cliqueFile(2), events: [event] })).rejects.toThrow(message),
);

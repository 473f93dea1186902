import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Setting } from "../../firmware/abi/settings.js";
import { run } from "../../host/index.js";
import { FATES } from "../../host/scenario/metrics/ledger.js";
import {
  cliqueFile,
  gainFile,
  lineFile,
  mean,
  quietRun,
  quietSimulation,
  runToEnd,
  seedsTo,
  worldOf,
} from "../support/worlds.js";

const AIR = { setup: "air" };
const LIGHT = { ...AIR, packets: 1, csma: { retries: 30 } };
const ROUND_S = 200;

async function started(settings) {
  const simulation = await quietSimulation(settings);
  while (simulation.startS === null) simulation.runUntil(simulation.nowS + 1);
  return simulation;
}

const yieldsOf = (simulation) => simulation.rounds().map((round) => round.yield);
const meanOver = async (seeds, settings, column) =>
  mean(await Promise.all(seedsTo(seeds).map(async (seed) => (await quietRun({ ...settings, seed }))[column])));

function busiestRelay(simulation) {
  const rows = simulation.motes.map((mote) => mote.result());
  const below = (id) => rows.filter((row) => row.parent === id).reduce((count, row) => count + 1 + below(row.node), 0);
  return rows.slice(1).reduce((best, row) => (below(row.node) > below(best.node) ? row : best)).node;
}

test("a mote is told nothing of the network, and only the gateway the time", async () => {
  const world = await worldOf(AIR);
  runToEnd(world);
  const secrets = [
    Setting.PlanWords,
    Setting.NeighbourSlotCount,
    Setting.KnowsTime,
    Setting.SyncRootHops,
    Setting.RosterSize,
  ];
  for (const { config } of world.motes.all.slice(1)) {
    expect(config).toHaveLength(Setting.Count);
    expect(secrets.map((setting) => config[setting])).toEqual([0, 0, 0, 0, 0]);
  }
});

test.each([30, 100])("at %i nodes all join, and a light load arrives", async (nodes) => {
  expect(await meanOver(4, { ...LIGHT, nodes }, "joined")).toBeGreaterThanOrEqual(0.99);
  expect(await meanOver(4, { ...LIGHT, nodes }, "yield")).toBeGreaterThanOrEqual(0.99);
});

test("the yield is at least 90% of preloaded's", async () => {
  expect(await meanOver(10, AIR, "yield")).toBeGreaterThan(0.9 * (await meanOver(10, {}, "yield")));
});

test("on a line the gateway makes the very plan that the host does", async () => {
  const settings = { ...LIGHT, topology: lineFile(7), deadline: 150, rounds: 2 };
  const [air, preloaded] = [await quietRun(settings), await quietRun({ ...settings, setup: "preloaded" })];
  expect(air).toMatchObject({ yield: 1, peak_load: preloaded.peak_load, delay_slots: preloaded.delay_slots });
});

test("the set-up has columns of its own, and the deadline counts from the start", async () => {
  const simulation = await quietSimulation({ ...LIGHT, topology: lineFile(4) });
  const row = simulation.run();
  expect(row.setup_s).toBe(simulation.startS);
  expect(simulation.nowS - row.setup_s).toBeCloseTo(ROUND_S, 1);
  // Four radios listen for all but the set-up's last moment, at 3 V and 18.95 mA.
  expect(row.setup_energy_mj / (4 * 3 * 18.95 * row.setup_s)).toBeCloseTo(1, 1);
  expect(row.duty_cycle).toBeLessThan(0.052);
  expect(row.lifetime_days).toBeCloseTo(2500 / 24 / (row.energy_mj / 4 / 3 / ROUND_S), -1);
});

test.each(["sat", "tdma"])(
  "with %s, the yield is back within 3 rounds of the busiest relay's death",
  async (scheduler) => {
    const [before, after] = [[], []];
    // Under sat, one new tree may yield half as much again as another.
    for (const seed of seedsTo(scheduler === "sat" ? 24 : 6)) {
      const simulation = await started({ ...AIR, scheduler, seed, rounds: 6 });
      simulation.runUntil(simulation.startS + 2.5 * ROUND_S);
      simulation.mote(busiestRelay(simulation)).crashAt(simulation.nowS);
      simulation.run();
      before.push(mean(yieldsOf(simulation).slice(0, 2)));
      after.push((yieldsOf(simulation)[5] * 29) / 28);
    }
    expect(mean(after)).toBeGreaterThan(0.9 * mean(before));
  },
);

describe.each(["sat", "dsf", "tdma"])("with %s", (scheduler) => {
  const ladder = () =>
    gainFile([
      [0, 1, -60],
      [1, 2, -60],
      [2, 3, -60],
      [0, 4, -70],
      [4, 5, -70],
      [5, 6, -70],
      [6, 3, -70],
    ]);
  const lastYield = async (events, rounds = 10) => {
    const simulation = await quietSimulation({
      ...LIGHT,
      scheduler,
      topology: ladder(),
      deadline: 200,
      rounds,
      events,
    });
    simulation.run();
    return yieldsOf(simulation).at(-1);
  };

  test("an orphan turns to what was its own child", async () => {
    expect(await lastYield([{ type: "crash", node: 1, at: 500 }])).toBe(5 / 6);
  });

  test("a mote that boots late joins, with those behind it", async () => {
    expect(await lastYield([{ type: "boot", node: [2, 3], at: 900 }])).toBe(1);
  });

  test("a relay that reboots behind a cut link makes no lasting loop", async () => {
    expect(
      await lastYield(
        [
          { type: "cut", from: 0, to: 1, at: 500 },
          { type: "reboot", node: 1, at: 501 },
        ],
        14,
      ),
    ).toBe(1);
  });

  test("the gateway can reboot", async () => {
    expect(await lastYield([{ type: "crash", node: 0, at: 500, until: 600 }])).toBe(1);
  });
});

test("a link that works only one way is not taken for a route", async () => {
  const topology = gainFile([
    [0, 1, -60],
    [1, 2, -60],
    [0, 2, -50, null],
  ]);
  const simulation = await quietSimulation({ ...LIGHT, topology });
  expect(simulation.run().yield).toBe(1);
  expect(simulation.mote(2).result().parent).toBe("1");
});

test.each(["sag", "tdma"])("probes find walks of the right length over real links, for %s", async (scheduler) => {
  const simulation = await quietSimulation({ ...LIGHT, traffic: "walk", scheduler, deadline: 200 });
  const hopsByOrigin = new Map();
  simulation.onFrame(({ node, bytes }) => {
    if (bytes[9] !== 0x33) return;
    hopsByOrigin.set(bytes[10], new Set([...(hopsByOrigin.get(bytes[10]) ?? []), node]));
  });
  expect(simulation.run().yield).toBeGreaterThan(0.9);
  expect(hopsByOrigin.size).toBe(29);
  expect([...hopsByOrigin.values()].filter((senders) => senders.size === 4).length).toBeGreaterThan(25);
});

test("whatever fails, the fates add up and both engines agree", () => {
  const event = fc.record({
    type: fc.constantFrom("crash", "reboot", "boot"),
    node: fc.nat(9),
    at: fc.integer({ min: 0, max: 700 }),
  });
  const scenarios = fc.record({
    seed: fc.nat(1e6),
    events: fc.array(event, { maxLength: 5 }),
    scheduler: fc.constantFrom("bst", "ddf", "tdma"),
  });
  return fc.assert(
    fc.asyncProperty(scenarios, async (scenario) => {
      const settings = { ...AIR, nodes: 10, area: 70, packets: 10, rounds: 6, ...scenario };
      const row = await quietRun(settings);
      expect(FATES.reduce((sum, fate) => sum + row[fate], 0)).toBe(9 * 10 * 6);
      expect(await quietRun({ ...settings, engine: "isolated" })).toEqual(row);
    }),
    { numRuns: 25 },
  );
});

describe("what goes wrong is named", () => {
  async function warningsOf(settings) {
    const warnings = [];
    return {
      row: await run({ ...LIGHT, ...settings }, { onWarning: (text) => warnings.push(text) }),
      text: warnings.join("\n"),
    };
  }

  test("a full neighbour table, which still leaves every mote its route", async () => {
    const { row, text } = await warningsOf({ topology: cliqueFile(40) });
    expect(text).toMatch(/40 nodes have filled the neighbour table \(32 entries\)/);
    expect(row).toMatchObject({ joined: 1, yield: 1 });
  });

  test("a mote with no path, which does not stay awake for ever", async () => {
    const simulation = await quietSimulation({
      ...LIGHT,
      rounds: 100,
      topology: gainFile([
        [0, 1, -60],
        [2, 3, -60],
      ]),
    });
    expect(simulation.run()).toMatchObject({ unroutable: 200, delivered: 100, joined: 1, cut_off_nodes: 2 });
    expect(simulation.mote(2).result().duty_cycle).toBeLessThan(0.2);
  });

  test("a gateway that never starts", async () => {
    const { row, text } = await warningsOf({ topology: lineFile(3), events: [{ type: "crash", node: 0, at: 1 }] });
    expect(text).toMatch(/announced no start/);
    expect(row).toMatchObject({ delivered: 0, unroutable: 2, joined: 0 });
  });

  test.each([
    [{ sync: "none" }, /nobody hands the motes the time/],
    [{ scheduler: "optimal" }, /use search/],
    [{ sinks: [0, 1] }, /one gateway/],
    [{ period: 600 }, /at most 512 slots/],
  ])("%j is refused", (settings, message) => expect(quietRun({ ...AIR, ...settings })).rejects.toThrow(message));
});

// The columns that sum a run up must not say more, or less, than happened.

import { describe, expect, test } from "vitest";
import { run } from "../../../host/index.js";
import { runSummary } from "../../../host/report/run-summary.js";
import { nodeRowsOf } from "../../../host/scenario/node-rows.js";
import { rowOf } from "../../../host/scenario/row.js";
import { starvedNamesOf } from "../../../host/scenario/sources.js";
import { gainFile, lineFile, quietRun, runToEnd, seedsTo, worldOf } from "../../support/worlds.js";

async function runWithWarnings(settings) {
  const warnings = [];
  return { ...(await run(settings, { onWarning: (warning) => warnings.push(warning) })), warnings };
}

describe("lifetime", () => {
  const site = { mac: "lpl", traffic: "periodic", setup: "air" };
  const crash = (at, until) => [{ type: "crash", node: 28, at, until }];
  const ratio = async (settings, reference) =>
    (await quietRun(settings)).lifetime_days / (await quietRun(reference)).lifetime_days;

  test.each([1500, 6000])(
    "after a repair in a run of %i s is that of a network that never had the node",
    async (duration) => {
      const base = { ...site, duration };
      expect(await ratio({ ...base, events: crash(300) }, { ...base, events: crash(0) })).toBeCloseTo(1, 1);
    },
  );

  test("after an outage that has healed is that of a run without it", async () => {
    const base = { traffic: "periodic", duration: 14_400 };
    const events = [{ type: "jam", dbm: -50, at: 3000, until: 6000 }];
    expect(await ratio({ ...base, events }, base)).toBeCloseTo(1, 1);
  });

  test("counts a fault that lasts: a mote whose parent is dead for good strobes in vain for good", async () => {
    const base = { topology: lineFile(3), mac: "lpl", wake: 0.2, traffic: "periodic", sinks_listen: false };
    const dead = (at) => ({ ...base, events: [{ type: "crash", node: 1, at }] });
    expect(await ratio(dead(1800), dead(0))).toBeCloseTo(1, 1);
    expect(await ratio(dead(1800), base)).toBeLessThan(0.2);
  });

  test("is left out, with the reason, where no part of the run is calm", async () => {
    const row = await runWithWarnings({
      ...site,
      duration: 400,
      events: [{ type: "jam", dbm: -50, at: 40, until: 380 }],
    });
    expect(row.lifetime_days).toBeNull();
    expect(row.warnings).toContainEqual(expect.stringMatching(/to give a lifetime: lengthen duration/));
  });
});

describe("the ceiling", () => {
  test("bounds motes that find links too weak to count on", async () => {
    const sparse = { scheduler: "tdma", nodes: 20, area: 140, layout: { connected: false }, setup: "air", packets: 20 };
    for (const seed of seedsTo(8)) {
      const row = await quietRun({ ...sparse, seed: 100 + seed });
      expect(row.yield).toBeGreaterThan(0);
      expect(row.ceiling).toBeGreaterThanOrEqual(row.yield);
    }
  });

  test("is left out once a link has improved, and stays where one is only cut", async () => {
    const withEvent = (event) =>
      quietRun({ topology: lineFile(3), packets: 5, events: [{ at: 1, until: 2, ...event }] });
    expect((await withEvent({ type: "link", from: 0, to: 2, gain_db: -60 })).ceiling).toBeNull();
    expect((await withEvent({ type: "cut", from: 0, to: 1 })).ceiling).toBe(1);
  });
});

describe("a path", () => {
  const steady = { traffic: "periodic", mac: "csma" };

  test.each(["preloaded", "air"])("over a weak link is used and named, under setup %s", async (setup) => {
    const row = await runWithWarnings({
      ...steady,
      setup,
      topology: gainFile([
        [0, 1, -60],
        [1, 2, -100.3],
      ]),
    });
    expect(row).toMatchObject({ yield: 1, cut_off_nodes: 0 });
    expect(row.warnings).toEqual([expect.stringMatching(/^1 node has only a path with a weak link.*: 2$/)]);
  });

  test("that opens late counts for motes that set themselves up", async () => {
    const topology = gainFile([
      [0, 1, -60],
      [2, 3, -60],
    ]);
    const events = [{ type: "link", from: 1, to: 2, gain_db: -60, at: 5 }];
    const row = await runWithWarnings({ ...steady, setup: "air", topology, events });
    expect(row).toMatchObject({ yield: 1, cut_off_nodes: 0, joined: 1, warnings: [] });
  });
});

describe("starved sources", () => {
  async function summaryOf(settings) {
    const world = await worldOf(settings);
    runToEnd(world);
    const row = rowOf(world);
    return { row, nodes: nodeRowsOf(world), summary: runSummary(row, starvedNamesOf(world)) };
  }

  test("are counted and named in an overload, with the commonest cause", async () => {
    const { row, nodes, summary } = await summaryOf({ nodes: 15 });
    const starved = nodes.filter((node) => node.yield !== null && node.yield < 0.5);
    const lost = (fate) => starved.reduce((sum, node) => sum + node[fate], 0);
    expect(starved.length).toBeGreaterThan(1);
    expect(row.starved_nodes).toBe(starved.length);
    for (const fate of ["late", "overflow", "link_loss", "stranded"])
      expect(lost(row.starved_cause)).toBeGreaterThanOrEqual(lost(fate));
    expect(summary).toContain(`delivered under half: ${starved.map(({ node }) => node).join(", ")}\n`);
    expect(summary).toContain(`${row.starved_cause}: their packets`);
    expect(nodes.find(({ node }) => node === row.worst_node).yield).toBe(row.worst_node_yield);
    expect(summary).toContain(`, at node ${row.worst_node}\n`);
  });

  test("leave out those that are cut off", async () => {
    const { row, summary } = await summaryOf({
      topology: gainFile([
        [0, 1, -60],
        [2, 3, -60],
      ]),
      packets: 5,
    });
    expect(row).toMatchObject({ cut_off_nodes: 2, starved_nodes: 0, starved_cause: null });
    expect(summary).not.toContain("Starved");
  });
});

// Deeper, denser, slower and after a fault: single cases, beside the random ones of test/envelope.

import { describe, expect, test } from "vitest";
import { TraceEvent } from "../../firmware/abi/interface.js";
import { rowOf } from "../../host/scenario/row.js";
import { shortfallsOf } from "../envelope/judge.js";
import { quietRun, runToEnd, worldOf } from "../support/worlds.js";

const LINE = { spacing: 20, layout: { shape: "line" }, links: { shadowing_db: 0 } };
const STEADY = { traffic: "periodic" };

async function sessionsAndRow(settings) {
  const world = await worldOf({ ...settings, setup: "air" });
  let sessions = 0;
  world.trace.firmware.subscribe((_node, event) => {
    if (event === TraceEvent.SessionCalled) sessions++;
  });
  runToEnd(world);
  return { sessions, ...rowOf(world) };
}

describe("every source delivers 99%", () => {
  test.each([
    ["on a line of 21 that seldom sends", { nodes: 21, ...LINE, interval: 600, seed: 5 }],
    ["on a line of 101", { nodes: 101, ...LINE, interval: 600, seed: 5 }],
    [
      "under tdma with more sources than a short round has turns",
      { nodes: 200, spacing: 15, interval: 300, scheduler: "tdma", wake: 2 },
    ],
    ["under tdma in the shortest slots", { nodes: 5, ...LINE, scheduler: "tdma", wake: 0.1 }],
    ["under dsf, whose quickest routes would share one slot", { nodes: 100, scheduler: "dsf", seed: 8 }],
    [
      "under lpl with beacons in a clique",
      { nodes: 100, area: 15, mac: "lpl", wake: 0.5, sync: "pulse", interval: 300, duration: 900 },
    ],
  ])("%s", async (_name, settings) => {
    expect((await quietRun({ ...STEADY, ...settings })).worst_node_yield).toBeGreaterThanOrEqual(0.99);
  });

  test("after an outage at the start", async () => {
    const events = [{ type: "jam", dbm: -50, until: 600 }];
    const row = await quietRun({ ...STEADY, duration: 86_400, seed: 3, events });
    expect(row.worst_node_yield).toBeGreaterThanOrEqual(0.99);
  });
});

test("motes that never learnt their rates find the time after six hours without it", async () => {
  const world = await worldOf({ ...STEADY, duration: 40_000, events: [{ type: "jam", dbm: -50, until: 21_600 }] });
  // Searches come up to a quarter of the outage apart, and one may miss its beacon.
  expect(shortfallsOf(world, 1.5 * 21_600)).toEqual([]);
});

describe("over the air, one session sets up", () => {
  test.each([
    ["a clique of 300", { nodes: 300, area: 20, interval: 600, duration: 600 }],
    ["a line of 101", { nodes: 101, ...LINE, interval: 600, duration: 1800 }],
  ])("%s", async (_name, settings) => {
    const row = await sessionsAndRow({ ...STEADY, scheduler: "tdma", ...settings });
    expect(row).toMatchObject({ sessions: 1, joined: 1, yield: 1 });
  });

  test("a line whose beacons meet in short slots, for a thousand periods", async () => {
    const row = await sessionsAndRow({
      ...STEADY,
      scheduler: "tdma",
      nodes: 18,
      ...LINE,
      radio: "ieee802154",
      wake: 2,
      duration: 2000,
    });
    expect(row).toMatchObject({ sessions: 1, joined: 1 });
  });
});

describe("what cannot work is refused, with the setting to change", () => {
  test.each([
    [{ sync: "none", duration: 86_400 }, /^sync none .* choose a sync protocol/],
    [{ nodes: 60, ...LINE, spacing: 30, sync: "ftsp" }, /^sync ftsp .* use sync pulse/],
    [
      { nodes: 100, area: 15, mac: "lpl", wake: 0.5, sync: "ntp" },
      /^wake 0.5 s .* 125% of the air. Set wake to 0.06 s/,
    ],
  ])("%j", async (settings, message) => {
    await expect(worldOf({ ...STEADY, ...settings })).rejects.toThrow(message);
  });
});

// Faults that users have reported against other simulators.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { run } from "../host/index.js";
import { LIMITS } from "../host/kernel/limits.js";
import { fileWith, motesim, scratchPath } from "./support/files.js";
import {
  buildFixture,
  cliqueFile,
  gainFile,
  lineFile,
  quietRun,
  quietSimulation,
  recordFrames,
  runToEnd,
  worldOf,
} from "./support/worlds.js";

describe.each(["tossim", "ieee802154"])("on %s", (radio) => {
  test("watching the battery or the trace changes no result", async () => {
    const settings = { radio, nodes: 12, area: 40, packets: 20, noise: "bursty", battery: 0.04 };
    const unwatched = await quietRun(settings);
    expect(unwatched.lifetime_days * 86_400).toBeLessThan(200);
    expect(await run(settings, { out: scratchPath(), pcap: scratchPath(), onWarning() {} })).toEqual(unwatched);
    const simulation = await quietSimulation(settings);
    simulation.onFrame(() => simulation.mote(3).result());
    for (let timeS = 0; timeS < 199; timeS += 0.77) simulation.at(timeS, () => simulation.result());
    expect(simulation.run()).toEqual(unwatched);
  });

  test("a saturated link stays under the radio's bit rate", async () => {
    for (const payload of [7, 116]) {
      const row = await quietRun({ app: "saturate", radio, payload, duration: 10, topology: cliqueFile(5) });
      expect(row.throughput_pps).toBeGreaterThan(100);
      expect(row.throughput_pps * (payload + 17) * 8).toBeLessThan(250_000);
    }
  });

  test("state times add up to the run", async () => {
    const events = [
      { type: "crash", node: 2, at: 21.3, until: 90 },
      { type: "boot", node: 3, at: 50 },
    ];
    const simulation = await quietSimulation({ radio, nodes: 10, area: 40, events });
    for (const timeS of [20.5, 21.31, simulation.endS]) {
      simulation.runUntil(timeS);
      for (const node of simulation.motes.map((mote) => mote.result()))
        expect(node.off_s + node.sleep_s + node.idle_s + node.listen_s + node.send_s).toBeCloseTo(timeS, 9);
    }
  });

  test("no slot length makes the MAC stick", async () => {
    for (const slot of [0.03, 0.032768, 0.065536, 0.1, 0.131072, 1, 1.048576, 1073.741824, 2000]) {
      const row = await quietRun({
        radio,
        slot,
        topology: lineFile(3),
        packets: 1,
        period: 3,
        rounds: 2,
        deadline: 30,
      });
      expect(row.yield, `${slot} s`).toBe(1);
    }
  });
});

test("the seed is recorded, and the stored scenario repeats the run", () => {
  const out = scratchPath();
  const first = motesim("run", "--nodes", 9, "--area", 40, "--seed", 77, "--noise", "bursty", "--out", out, "--json");
  expect(JSON.parse(first.stdout).seed).toBe(77);
  expect(motesim("run", join(out, "scenario.yaml"), "--json").stdout).toBe(first.stdout);
});

test("delivery counts queued packets and nodes that never joined", async () => {
  const topology = gainFile([
    [0, 1, -60],
    [2, 3, -60],
    [0, 4, -60],
  ]);
  const row = await quietRun({ topology, packets: 2000, deadline: 20, events: [{ type: "boot", node: 4, at: 1e6 }] });
  expect(row).toMatchObject({ generated: 8000, unroutable: 4000, crash_loss: 2000, stranded: 2000 - row.delivered });
  expect(row.yield).toBe(row.delivered / 8000);
});

test("duplicates never push delivery above 1", async () => {
  const row = await quietRun({ topology: gainFile([[1, 0, -60, -92.7]]), noise: -98, csma: { retries: 30 } });
  expect(row.frames_received).toBeGreaterThan(110);
  expect(row).toMatchObject({ delivered: 100, yield: 1 });
});

test("a crystal drifts the same asleep and awake", async () => {
  const clocksAfter = async (period) => {
    const simulation = await quietSimulation({ topology: lineFile(4), sync: "none", period, packets: 1, rounds: 10 });
    simulation.runUntil(1500);
    return simulation.motes.map((mote) => Number(mote.read("networkTicks")) - 1500e6);
  };
  const awake = await clocksAfter(1);
  expect(new Set(awake).size).toBe(4);
  expect(await clocksAfter(100)).toEqual(awake);
});

test("a wrapped sequence number is no duplicate", async () => {
  const world = await worldOf({ topology: lineFile(2), packets: 256, rounds: 4 });
  const frames = recordFrames(world);
  runToEnd(world);
  const numbers = frames.filter((frame) => frame.to === 0).map((frame) => frame.bytes[2]);
  expect(new Set(numbers).size).toBeLessThan(numbers.length);
  expect(world.metrics.ledger.fatesOf(1).delivered).toBe(1024);
});

test("a new packet is no duplicate though it repeats the last sequence number, as after a reboot", async () => {
  const world = await worldOf({ topology: lineFile(2), packets: 1, sync: "none" });
  const frames = recordFrames(world);
  let written = 0;
  world.trace.serial.subscribe(() => written++);
  runToEnd(world);
  const { bytes } = frames.at(-1);
  world.motes.inject(0, bytes);
  expect(written).toBe(1);
  bytes[12]++;
  world.motes.inject(0, bytes);
  expect(written).toBe(2);
});

test("more neighbours than any table holds lose nothing, and a table that does fill is named", async () => {
  const row = await quietRun({ topology: cliqueFile(80), packets: 1, csma: { retries: 100 } });
  expect(row.yield).toBe(1);
  await expect(quietRun({ app: "beacon", payload: 22, firmware: await buildFixture("misbehave") })).rejects.toThrow(
    /filled its timers table, and needs a size of 10/,
  );
});

test("the timeline stops at its limit, and the report says where", async () => {
  const out = scratchPath();
  await run({ app: "saturate", topology: cliqueFile(17), duration: 400 }, { out });
  const { timeline } = JSON.parse(gunzipSync(readFileSync(join(out, "detail.json.gz"))));
  expect(timeline.rows.reduce((count, row) => count + row.marks.length, 0)).toBe(LIMITS.timelineMarks + 17);
  expect(timeline.untilS).toBeLessThan(400);
  expect(readFileSync(join(out, "report.html"), "utf8")).toMatch(/It covers 0 s to [\d.]+ s of 400 s/);
});

test("a misspelt key is refused, with its line and the right spelling", () => {
  const { status, stderr } = motesim("run", fileWith("nodes: 10\ncsma:\n  retrys: 5\n", "scenario.yaml"));
  expect(status).toBe(2);
  expect(stderr).toMatch(/^error: .*scenario\.yaml:3: unknown key "csma.retrys": did you mean csma.retries\?\n$/);
});

test("when nothing arrives, the cut-off nodes are named", () => {
  const { status, stdout, stderr } = motesim(
    "run",
    "--topology",
    fileWith("id,x,y\ngate,0,0\nshed,900,0\nwell,905,0\n"),
    "--sink",
    "gate",
    "--json",
  );
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ delivered: 0, cut_off_nodes: 2 });
  expect(stderr).toBe("warning: 2 nodes have no path to the sink: shed, well\n");
});

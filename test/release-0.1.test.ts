// What users of release 0.1 have on their disks. test/fixtures/0.1/make.sh says how each file was made.

import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { readSlotFile } from "../host/experiment/pack-folder.js";
import { compare, report, schedule } from "../host/index.js";
import { motesim, ROOT, readCsv, scratchPath } from "./support/files.js";
import { mean, quietRun } from "./support/worlds.js";

const FIXTURES = join(ROOT, "test", "fixtures", "0.1");
const moduleOf = (name) => join(FIXTURES, "modules", `${name}.wasm`);
const SMALL = { nodes: 5, area: 30, packets: 5 };
const FOLDERS = [
  ["run", "run", "scenario.yaml"],
  ["sweep", "sweep", "experiment.yaml"],
  ["lab", "sweep", "experiment.yaml"],
];

/** All of them, since a results folder names its input files by relative paths. */
function copyOfFixtures() {
  const copy = scratchPath();
  cpSync(FIXTURES, copy, { recursive: true });
  return copy;
}

function succeed(...words) {
  const { status, stdout, stderr } = motesim(...words);
  expect(status, stderr).toBe(0);
  return stdout;
}

describe("a module", () => {
  test.each(["beacon", "slot", "tdma", "lpl", "air-mote", "air-gateway", "chances"])("%s keeps every rule", (name) => {
    expect(JSON.parse(succeed("firmware", "check", moduleOf(name), "--json")).breaches).toEqual([]);
  });

  test.each(["beacon", "slot"])("%s, with every setting given, sends the very frames that it sent then", (name) => {
    const then = JSON.parse(readFileSync(join(FIXTURES, "rows", `${name}.json`), "utf8"));
    const now = JSON.parse(
      succeed("run", join(FIXTURES, "rows", `${name}.yaml`), "--firmware", moduleOf(name), "--json"),
    );
    for (const column of ["firmware_hash", "trace_hash", "frames_received", "delivered"])
      expect(now[column], column).toBe(then[column]);
  });

  test.each([
    ["slot", {}],
    ["tdma", { scheduler: "tdma" }],
    ["lpl", { mac: "lpl", traffic: "periodic", interval: 60, duration: 300 }],
    ["air-mote", { setup: "air", motes: [{ node: 0, firmware: moduleOf("air-gateway") }] }],
  ])("%s delivers everything on a small network, on both engines", async (name, more) => {
    const settings = { ...SMALL, ...more, firmware: moduleOf(name) };
    const row = await quietRun(settings);
    expect(row).toMatchObject({ generated: 20, delivered: 20 });
    expect((await quietRun({ ...settings, engine: "isolated" })).trace_hash).toBe(row.trace_hash);
  });

  test("of a user's reads its own setting and reports its own metric", async () => {
    const runWith = (own) => quietRun({ firmware: moduleOf("chances"), packets: 10, csma: { retries: 0 }, own });
    const [none, usual] = [await runWith({ chances: 0 }), await runWith({})];
    expect([none.own_requeued, usual["own.chances"]]).toEqual([0, 2]);
    expect(usual.own_requeued).toBeGreaterThan(0);
    expect(usual.yield).toBeGreaterThan(none.yield + 0.1);
  });

  test("that is a planner solves a bare problem and plans a run", async () => {
    const planner = moduleOf("stagger");
    const tasks = [0, 1, 2].map((source) => ({ path: [source, 3], deadline: 15 }));
    expect(await schedule({ period: 5, activeSlot: [1, 1, 1, 2], tasks }, "own", { planner })).toEqual({
      peakLoad: 1,
      schedule: [[2], [7], [12]],
    });
    expect(await quietRun({ ...SMALL, scheduler: "own", planner })).toMatchObject({ generated: 20, delivered: 20 });
  });
});

test("a slot image passes the check before an upload, and holds its module", async () => {
  const slot = await readSlotFile(join(FIXTURES, "modules", "slot-1.bin"));
  expect(slot.includes(readFileSync(moduleOf("slot")))).toBe(true);
});

test("a pack is replaced with --force", () => {
  const folder = dirname(scratchPath());
  execFileSync("tar", ["-xzf", join(FIXTURES, "pack.tar.gz"), "-C", folder]);
  succeed("firmware", "pack", "beacon", "--nodes", 2, "--area", 10, "--out", join(folder, "beacon"), "--force");
  expect(
    readdirSync(join(folder, "beacon", "slots"))
      .sort()
      .join(),
  ).toBe("0.bin,0.hex,0.uf2,1.bin,1.hex,1.uf2");
});

test("a hand-written scenario and experiment run", () => {
  const row = JSON.parse(succeed("run", join(FIXTURES, "sources", "scenario.yaml"), "--json"));
  expect(row).toMatchObject({ nodes: 5, generated: 40 });
  expect(row.delivered).toBeGreaterThanOrEqual(39);
  const out = scratchPath();
  succeed("sweep", join(FIXTURES, "sources", "experiment.yaml"), "--out", out);
  expect(readCsv(join(out, "runs.csv")).map((run) => run.generated)).toEqual(Array(6).fill("80"));
});

describe.each(FOLDERS)("the results folder %s", (name, command, settingsFile) => {
  const original = join(FIXTURES, "results", name);
  const inputsOf = (folder) =>
    readCsv(join(folder, "runs.csv")).map((row) => [row.lab, row.scheduler, row.nodes, row.seed, row.generated]);

  test("gets its report and every figure back, and keeps its numbers", async () => {
    const folder = join(copyOfFixtures(), "results", name);
    rmSync(join(folder, "figures"), { recursive: true });
    await report(folder);
    expect(readdirSync(join(folder, "figures"))).toEqual(
      expect.arrayContaining(readdirSync(join(original, "figures"))),
    );
    for (const file of readdirSync(original).filter((file) => file.endsWith(".csv")))
      expect(readCsv(join(folder, file)), file).toMatchObject(readCsv(join(original, file)));
  });

  test(`is repeated from its ${settingsFile}, and compares with the repeat`, async () => {
    const out = scratchPath();
    succeed(command, join(original, settingsFile), "--out", out);
    expect(inputsOf(out)).toEqual(inputsOf(original));
    const comparisons = await compare([original, out], { metrics: [name === "lab" ? "messages" : "generated"] });
    expect(comparisons.map(({ ratio }) => ratio)).toEqual(name === "run" ? [1] : [1, 1]);
  });

  test("is repeated in place with --force", () => {
    const folder = join(copyOfFixtures(), "results", name);
    succeed(command, join(folder, settingsFile), "--out", folder, "--force");
    expect(inputsOf(folder)).toEqual(inputsOf(original));
  });

  test.each([
    ["run", "scenario.yaml", "detail.json.gz figures journal manifest.json nodes.csv report.html rounds.csv runs.csv"],
    ["sweep", "experiment.yaml", "figures journal manifest.json report.html runs.csv summary.csv"],
  ])("is replaced by another %s with --force, and none of its results stay", (other, otherSettings, names) => {
    const folder = join(copyOfFixtures(), "results", name);
    succeed(other, "--nodes", 4, "--area", 20, "--packets", 1, "--out", folder, "--force");
    expect(readCsv(join(folder, "runs.csv"))).toMatchObject([{ nodes: "4", generated: "3" }]);
    expect(readFileSync(join(folder, otherSettings), "utf8")).toContain("nodes: 4\n");
    expect(
      readdirSync(folder)
        .filter((file) => !file.endsWith(".yaml"))
        .sort()
        .join(" "),
    ).toBe(names);
    expect(readdirSync(join(folder, "journal"))).toHaveLength(1);
  });
});

test("a sweep's schedulers compare by the means of its rows", async () => {
  const folder = join(FIXTURES, "results", "sweep");
  const rows = readCsv(join(folder, "runs.csv"));
  const meanOf = (scheduler) => mean(rows.filter((row) => row.scheduler === scheduler).map((row) => +row.delay_slots));
  expect(await compare([folder], { by: "scheduler", metrics: ["delay_slots"] })).toMatchObject([
    { baseline: "bst", paired: true, baseline_runs: 3, ratio: expect.closeTo(meanOf("sat") / meanOf("bst"), 9) },
  ]);
});

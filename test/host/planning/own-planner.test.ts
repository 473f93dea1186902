import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { buildProject, createProject } from "../../../host/experiment/firmware-project.js";
import { asOneCommand } from "../../../host/experiment/output/files-in-use.js";
import { schedule } from "../../../host/index.js";
import { fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";

const PROBLEM = { period: 5, activeSlot: [1, 2], tasks: [{ path: [0, 1], deadline: 9 }] };
const SMALL = ["--nodes", 4, "--area", 20, "--packets", 2];
const SPINS = "while (problem.period > 0) problem.slot[0]++;";
const ALLOCATES = "while (problem.period > 0) Words.zeroed(100000);";

const sourceOf = (body, top = "") => `
  import * as hal from "motesim/firmware/hal";
  import { log } from "motesim/firmware/os/log";
  import { planBst } from "motesim/firmware/schedule/bst";
  import { Problem } from "motesim/firmware/schedule/problem";
  import { Words } from "motesim/firmware/schedule/words";
  ${top}
  export function plan(problem: Problem): void { ${body} }`;

async function build(source, options) {
  return fileWith(await asOneCommand(() => buildProject(source, { settings: new Map(), ...options })), "own.wasm");
}

const plannerOf = (body, top) => build(fileWith(sourceOf(body, top), "own.ts"), { planner: true });

async function projectWith(source) {
  const folder = scratchPath("project");
  await asOneCommand(() => createProject(folder));
  writeFileSync(join(folder, "own.ts"), source);
  writeFileSync(join(folder, "firmware.yaml"), "settings: { chances: 2 }\nlayers: { schedule: own.ts }");
  return folder;
}

const failsWith = (message) => ({ status: 1, stderr: expect.stringMatching(new RegExp(`^error: ${message}.*\\n$`)) });

describe.each([
  ["spins", SPINS, "kept running past 50,000,000 loop turns and calls", "kept running past 2,000,000,000"],
  [
    "allocates without end",
    ALLOCATES,
    "asked for more than 1,024 MiB of memory",
    "filled its memory table, and needs a size of",
  ],
])("a planner that %s is stopped with one message", (_name, body, message, gatewayMessage) => {
  let flags = [];
  beforeAll(async () => {
    flags = ["--planner", await plannerOf(body), "--scheduler"];
  });

  test("by run", () => {
    expect(motesim("run", ...SMALL, ...flags, "own", "--set", "solver_limit_s=1")).toMatchObject(
      failsWith(`your planner ${message}`),
    );
  });

  test("by schedule", () => {
    expect(motesim("schedule", fileWith(JSON.stringify(PROBLEM)), ...flags, "own", "--time-limit", 1)).toMatchObject(
      failsWith(`your planner ${message}`),
    );
  });

  test("by sweep, whose other runs go on", () => {
    const out = scratchPath();
    const { status, stderr } = motesim(
      "sweep",
      ...SMALL,
      ...flags,
      "own,sat",
      "--set",
      "solver_limit_s=1",
      "--out",
      out,
    );
    expect([status, stderr]).toEqual([1, expect.stringContaining(`a run failed: your planner ${message}`)]);
    expect(readCsv(join(out, "runs.csv")).map((row) => row.scheduler)).toEqual(["sat"]);
  });

  test("on a gateway", async () => {
    const gateway = await build(await projectWith(sourceOf(body)), { gateway: true });
    const motes = `motes=[{node: 0, firmware: ${gateway}}]`;
    expect(motesim("run", ...SMALL, "--setup", "air", "--scheduler", "own", "--set", motes)).toMatchObject(
      failsWith(`mote 0 .*${gatewayMessage}`),
    );
  });
});

test.each([
  ["spins before it is called", "", "while (hal.config(0) === 0) {}", /kept running past/],
  [
    "only recurses",
    "deep(60);",
    "function deep(n: i32): void { if (n > 0) { deep(n - 1); log(0, n); deep(n - 1); } }",
    /kept running past/,
  ],
  ["wants more than can be addressed", "Words.zeroed(1 << 40);", "", /more than 1,024 MiB/],
  ["ruins its pointers", "problem.slot = changetype<Words>(-7);", "", /wrote over its problem/],
])("a planner that %s is stopped", async (_name, body, top, message) => {
  const planner = await plannerOf(body, top);
  await expect(schedule(PROBLEM, "own", { planner, timeLimitS: 0.1 })).rejects.toMatchObject({
    name: "RunError",
    message: expect.stringMatching(message),
  });
});

test("a long planner that logs gets as many turns as its time limit says", async () => {
  const planner = await plannerOf("for (let turn = 0; turn < 1000000; turn++) log(0, turn); planBst(problem);");
  await expect(schedule(PROBLEM, "own", { planner, timeLimitS: 0.01 })).rejects.toThrow(/past 500,000 loop turns/);
  expect(await schedule(PROBLEM, "own", { planner, timeLimitS: 0.1 })).toEqual({ peakLoad: 1, schedule: [[2]] });
});

test.each([
  ["allocates with new", "const all = new Array<i32>(); while (problem.period > 0) all.push(1);", /Words.zeroed/],
  ["calls the radio", "hal.radioListen();", /imports "hal.radioListen"/],
])("a planner that %s is refused as it is built", (_name, body, message) => {
  const source = fileWith(sourceOf(body), "own.ts");
  expect(motesim("firmware", "build", source, "--planner", "--out", join(dirname(source), "own.wasm"))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
});

test("a planner is refused the settings that it would read as 0", async () => {
  const source = sourceOf("problem.slot[1] = chances;", 'import { chances } from "./settings.generated";');
  await expect(build(await projectWith(source), { planner: true })).rejects.toThrow(/imports settings/);
});

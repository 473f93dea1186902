import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { sweep } from "../../../host/index.js";
import { CLI, fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";
import { finishedRuns, journalFiles, startMotesim, until } from "../../support/processes.js";
import { buildFixture, lineFile, mean, quietRun } from "../../support/worlds.js";

const FLAGS = ["--nodes", "20,40", "--scheduler", "bst,sat", "--seeds", 10, "--set", "csma.retries=0,3"];
const SMALL = { nodes: 6, area: 30, packets: [2, 4], seeds: 2 };
const textOf = (out, name = "runs.csv") => readFileSync(join(out, name), "utf8");
const quietSweep = (settings, options) => sweep(settings, { onWarning() {}, jobs: 1, ...options });

describe("runs.csv is byte-identical", () => {
  const reference = scratchPath("one-job");
  const first = motesim("sweep", ...FLAGS, "--jobs", 1, "--out", reference);

  test("from 1 job and from 2", () => {
    const out = scratchPath();
    expect([first.status, motesim("sweep", ...FLAGS, "--jobs", 2, "--out", out).status]).toEqual([0, 0]);
    expect(readCsv(join(out, "runs.csv"))).toHaveLength(80);
    for (const name of ["runs.csv", "summary.csv", "experiment.yaml", "report.html"])
      expect(textOf(out, name)).toBe(textOf(reference, name));
  });

  test("from 3 shards at once, merged", async () => {
    const out = scratchPath();
    const shards = [1, 2, 3].map((index) =>
      startMotesim(["sweep", ...FLAGS, "--jobs", 1, "--shard", `${index}/3`, "--out", out]),
    );
    expect(await Promise.all(shards.map((shard) => shard.exited))).toEqual([0, 0, 0]);
    expect(existsSync(join(out, "runs.csv"))).toBe(false);
    expect(motesim("sweep", ...FLAGS, "--out", out).stderr).toMatch(/80 runs were in .* already; made 0 more/);
    expect(textOf(out)).toBe(textOf(reference));
  });

  test("after SIGKILL, a torn journal line and a resume", async () => {
    const out = scratchPath();
    const killed = startMotesim(["sweep", ...FLAGS, "--jobs", 1, "--out", out]);
    await until(() => finishedRuns(out) >= 5);
    killed.child.kill("SIGKILL");
    await killed.exited;
    const finished = finishedRuns(out);
    expect(finished).toBeLessThan(80);
    const [journal] = journalFiles(out);
    writeFileSync(
      journal,
      `${readFileSync(journal, "utf8").replace('"delivered":', '"delivered":9')}1234abcd[79,{"app`,
    );
    expect(motesim("sweep", ...FLAGS, "--out", out).stderr).toContain(`${finished - 1} runs were in`);
    expect(textOf(out)).toBe(textOf(reference));
  });

  test("from the experiment.yaml that it wrote", () => {
    const out = scratchPath();
    motesim("sweep", join(reference, "experiment.yaml"), "--out", out);
    expect(textOf(out)).toBe(textOf(reference));
  });

  test("and summary.csv has each point's mean and Student-t interval", () => {
    const yields = readCsv(join(reference, "runs.csv"))
      .slice(0, 10)
      .map((row) => Number(row.yield));
    const deviation = Math.sqrt(mean(yields.map((value) => (value - mean(yields)) ** 2)) * (10 / 9));
    const summary = readCsv(join(reference, "summary.csv"));
    expect(summary).toHaveLength(8);
    expect(summary[0]).toMatchObject({ scheduler: "bst", nodes: "20", "csma.retries": "0", runs: "10" });
    expect(Number(summary[0].yield_mean)).toBeCloseTo(mean(yields), 10);
    expect(Number(summary[0].yield_ci95_high)).toBeCloseTo(mean(yields) + (2.262157 * deviation) / Math.sqrt(10), 6);
  });
});

test("a sweep's rows are those of single runs, inputs first", async () => {
  const rows = await quietSweep({ ...SMALL, clock: { drift_ppm: [0, 20] } });
  expect(Object.keys(rows[0]).slice(0, 10).join()).toBe(
    "app,scheduler,nodes,packets,deadline,buffer,seed,clock.drift_ppm,version,firmware_hash",
  );
  expect(rows).toHaveLength(8);
  expect(rows[7]).toEqual({
    ...(await quietRun({ nodes: 6, area: 30, packets: 4, seed: 2, clock: { drift_ppm: 20 } })),
    "clock.drift_ppm": 20,
  });
});

describe("a folder that holds something else is refused, and left as it was", () => {
  async function expectRefusal(settings, out, message) {
    const before = textOf(out);
    await expect(quietSweep(settings, { out })).rejects.toThrow(message);
    expect(textOf(out)).toBe(before);
  }

  test("other settings, unless forced", async () => {
    const out = scratchPath();
    await quietSweep(SMALL, { out });
    writeFileSync(join(out, "notes.txt"), "mine");
    await expectRefusal({ ...SMALL, buffer: 7 }, out, /another experiment, made with other settings/);
    await quietSweep({ ...SMALL, buffer: 7 }, { out, force: true });
    expect(readCsv(join(out, "runs.csv")).map((row) => row.buffer)).toEqual(["7", "7", "7", "7"]);
    expect(textOf(out, "experiment.yaml")).toContain("buffer: 7");
    expect(textOf(out, "notes.txt")).toBe("mine");
  });

  test("a changed input file or firmware under the same name", async () => {
    const [topology, firmware] = [lineFile(3), await buildFixture("echo")];
    const [out, settings] = [scratchPath(), { app: "beacon", duration: 2, topology, firmware }];
    await quietSweep(settings, { out });
    const original = readFileSync(topology);
    appendFileSync(topology, "\ngain 0 2 -70");
    await expectRefusal(settings, out, /other input files or firmware/);
    writeFileSync(topology, original);
    await quietSweep(settings, { out });
    cpSync(await buildFixture("echo", { memoryBytes: 4096 }), firmware);
    await expectRefusal(settings, out, /other input files or firmware/);
  });

  test("another build's rows", async () => {
    const out = scratchPath();
    await quietSweep(SMALL, { out });
    writeFileSync(join(out, "manifest.json"), textOf(out, "manifest.json").replace(/"build": "\w+"/, '"build": "0"'));
    await expectRefusal(SMALL, out, /another version of motesim/);
  });

  test("a runs.csv that the user made or edited", async () => {
    await expectRefusal(SMALL, dirname(fileWith("mine", "runs.csv")), /runs.csv is not a file that motesim wrote/);
    const out = scratchPath();
    await quietSweep(SMALL, { out });
    await expectRefusal(SMALL, dirname(fileWith(textOf(out), "runs.csv")), /another experiment's runs.csv/);
    appendFileSync(join(out, "runs.csv"), "my note\n");
    await expectRefusal(SMALL, out, /changed after it was written/);
  });
});

test("an experiment file may live in its own results folder, with its comments and its files", () => {
  const text = "# Mine\ntopology: site/line.txt\npackets: [1, 2]\n";
  const out = dirname(fileWith(text, "experiment.yaml"));
  mkdirSync(join(out, "site"));
  cpSync(lineFile(3), join(out, "site", "line.txt"));
  expect(motesim("sweep", join(out, "experiment.yaml"), "--out", out).status).toBe(0);
  expect(textOf(out, "experiment.yaml")).toBe(text);
  expect(readCsv(join(out, "runs.csv")).map((row) => row.generated)).toEqual(["2", "4"]);
});

test("a run that fails is reported with a command that repeats it, and the rest go on", async () => {
  const [out, firmware] = [scratchPath(), scratchPath("it's $(mine).wasm")];
  cpSync(await buildFixture("misbehave"), firmware);
  const { status, stderr } = motesim(
    "sweep",
    "--app",
    "beacon",
    "--firmware",
    firmware,
    "--payload",
    "9,10,28",
    "--out",
    out,
  );
  expect(status).toBe(1);
  expect(stderr).toMatch(/error: 1 of 3 runs failed/);
  expect(readCsv(join(out, "runs.csv")).map((row) => row.payload)).toEqual(["9", "28"]);
  expect(textOf(out, "report.html")).toContain("failed and are left out");
  const [, message, command] = /^(.*)\n {2}to repeat it: (.*)\n$/.exec(textOf(out, "failures.txt"));
  const script = `motesim() { "$NODE" "$CLI" "$@"; }; ${command}`;
  const repeated = spawnSync("sh", ["-c", script], {
    encoding: "utf8",
    env: { ...process.env, NODE: process.execPath, CLI },
  });
  expect(repeated).toMatchObject({ status: 1, stderr: `error: ${message}\n` });
  expect(message).toMatch(/^mote 1 at .* trapped/);
});

test.each([
  [["--nodes", "10,1"], /nodes is 1/],
  [["--nodes", "10,10"], /lists 10 twice/],
  [["--traffic", "tree,walk", "--scheduler", "sat"], /use sag/],
  [["--topology", "missing.txt"], /cannot read missing.txt/],
  [["--shard", "0/3"], /I from 1 to N/],
  [["--jobs", "0"], /--jobs must be/],
  [["--set", "csma.retrys=1"], /did you mean csma.retries/],
  [["--queue", "localhost"], /such as redis:/],
])("%j is refused before any run", (flags, message) => {
  const out = scratchPath();
  expect(motesim("sweep", ...flags, "--out", out)).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(out)).toBe(false);
});

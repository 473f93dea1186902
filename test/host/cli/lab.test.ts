import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DOMParser } from "linkedom";
import { expect, test } from "vitest";
import { sweep } from "../../../host/index.js";
import { defineLab, LABS, runLab, setting } from "../../../host/labs.js";
import { CLI, fileWith, motesim, ROOT, readCsv, scratchPath } from "../../support/files.js";

const json = (...words) => JSON.parse(motesim("lab", ...words, "--json").stdout);

test("lab lists the labs, and a lab's keys", () => {
  expect(json().map(({ name }) => name)).toEqual([...LABS.keys()]);
  expect(motesim("lab", "bully", "--keys").stdout).toContain("case: worst, best");
});

test("flags, a file and the library give one row", async () => {
  const row = json("Ring_Election", "--nodes", 9, "--seed", 4, "--set", "case=WORST", "--set", "loss=0.2");
  expect(
    json(fileWith("Lab: ring-election\r\nnodes: 9\r\nseed: 4\r\ncase: worst\r\nloss: 0.2\r\n", "lab.yaml")),
  ).toEqual(row);
  expect({
    ...(await runLab("ring-election", { nodes: 9, seed: 4, case: "worst", loss: 0.2 })),
    violations: 0,
  }).toEqual(row);
  expect(row.messages).toBe(26);
});

test("a check gives the same on any number of threads", () => {
  const result = json("two-phase-commit", "--check", 60, "--jobs", 2);
  expect(result).toMatchObject({ seeds: 60, violations: 0 });
  expect(result.faults_injected).toBeGreaterThan(60);
  expect(json("two-phase-commit", "--check", 60, "--jobs", 1)).toEqual(result);
});

test("a violation exits 1, and its command replays it", () => {
  const { status, stdout, stderr } = motesim("lab", "bully", "--check", 20, "--set", "loss=0.5", "--json");
  const [{ violation, replay }] = JSON.parse(stdout).found;
  expect([status, stderr]).toEqual([1, expect.stringContaining(replay)]);
  expect(stderr).toContain("bully does not claim to tolerate loss");
  expect(motesim(...replay.split(" ").slice(1))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(violation),
  });
});

test("a check names the rare states that it reached, and shrinks a failure to a command that replays it", () => {
  const words = ["lab", "quorum", "--check", 3, "--set", "r=1", "--set", "w=4"];
  expect(motesim(...words).stdout).toMatch(/read_of_a_key_in_doubt +3/);
  const [{ shrunk }] = json(...words.slice(1)).found;
  expect(shrunk.faults.length).toBeLessThan(shrunk.faults_before);
  expect(motesim(...shrunk.replay.replaceAll("'", "").split(" ").slice(1)).stderr).toContain(shrunk.violation);
});

test.each([
  [["lab", "buly"], "did you mean bully?"],
  [["lab", "--check", 5], "name a lab"],
  [["lab", "bully", "--nodes", 2], "from 3 to 500"],
  [["lab", "bully", "--set", "cas=best"], "did you mean case?"],
  [["lab", "bully", "--check", 0], "--check takes"],
  [["lab", "bully", "--mac", "lpl"], "mac is for network mesh"],
  [["lab", "bully", "--set", "events=[{type: crash, node: 9}]"], "no process 9"],
  [["lab", "lock-service", "--set", "clients=5000"], "use case scale"],
  [["lab", "missing.js"], "no such file"],
  [["lab", fileWith("export default 3", "three.mjs")], "must be a lab"],
  [["lab", fileWith("lab: ./mine.js", "lab.yaml")], "may not name code"],
  [["lab", "bully", "--set", "events=[{type: slow-disk, node: 1}]"], "needs by_s"],
  [["lab", "bully", "--set", "wires=[{between: 1, and: 9, delay_s: 1}]"], "no process 9"],
  [["lab", "bully", "--set", "only_faults=[1]"], "add --set faults=random"],
  [["lab", "bully", "--network", "mesh", "--set", "bandwidth_mbps=1"], "for network lan"],
  [["sweep", "--lab", "bully", "--scheduler", "sat", "--out", scratchPath()], "--scheduler is not for this lab"],
  [["sweep", "--network", "mesh", "--out", scratchPath()], "--network is for a lab"],
])("%j is refused", (words, message) => {
  expect(motesim(...words)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("a sweep of labs resumes, reports, compares and repeats from its own file", async () => {
  const out = scratchPath();
  const words = [
    "sweep",
    "--lab",
    "lamport-mutex,ricart-agrawala,logical-clocks",
    "--nodes",
    "3,6",
    "--set",
    "entries=2",
    "--seeds",
    3,
    "--out",
    out,
  ];
  expect(motesim(...words).stdout).toMatch(/lamport-mutex +6 +3 +15 /);
  const rows = readCsv(join(out, "runs.csv"));
  expect(rows.filter(({ seed }) => seed === "1").map((row) => row.messages_per_entry)).toEqual([
    "6",
    "15",
    "4",
    "10",
    "",
    "",
  ]);
  expect(rows.at(-1).lamport).toContain("l=10");
  expect(readdirSync(join(out, "figures"))).toContain("messages_per_entry-by-nodes.svg");
  expect(motesim("sweep", join(out, "experiment.yaml"), "--out", out).stderr).toContain("18 runs were in");
  expect(
    motesim("compare", out, "--by", "lab", "--baseline", "lamport-mutex", "--metric", "messages").stdout,
  ).toContain("0.67 to 0.67");
  expect((await sweep({ lab: "bully", case: ["best", "worst"] })).map((row) => [row.case, row.messages])).toEqual([
    ["best", 3],
    ["worst", 19],
  ]);
});

test("a run with a violation is no row of a sweep", () => {
  const out = scratchPath();
  expect(motesim("sweep", "--lab", "bully", "--set", "loss=0,0.9", "--seeds", 3, "--out", out).status).toBe(1);
  expect(readFileSync(join(out, "failures.txt"), "utf8")).toContain("motesim lab bully");
  expect(readCsv(join(out, "runs.csv")).length).toBeLessThan(6);
});

const svgAt = (path) => new DOMParser().parseFromString(readFileSync(path, "utf8"), "image/svg+xml");

test("a diagram has an arrow or a cross for each message, and does not change the run", () => {
  const path = scratchPath("bully.svg");
  const row = json("bully", "--diagram", path);
  expect(row).toEqual(json("bully"));
  // Four go to the dead leader.
  expect(
    ["marker-end", "stroke-dasharray"].map((name) => svgAt(path).querySelectorAll(`path[${name}]`).length),
  ).toEqual([row.messages - 4, 4]);
  expect(motesim("lab", "bully", "--diagram", path).stderr).toContain("--force");
});

test("a lab's text stays text in its diagram", async () => {
  const text = "<script>x</script>";
  const start = (cluster) => {
    cluster.start(cluster.take(1, text)[0], (port) => {
      port.note(text);
      port.send(2, { type: text });
      return { receive() {} };
    });
    return { busyS: 1, isDone: () => true, finish: () => ({}) };
  };
  const diagram = scratchPath("text.svg");
  await runLab(
    defineLab({ name: text, nodes: setting.whole(2, 2, 2, ""), settings: {}, tolerates: [], start }),
    {},
    { diagram },
  );
  expect(readFileSync(diagram, "utf8")).not.toContain("<script");
  expect(readFileSync(diagram, "utf8").split("&lt;script").length).toBeGreaterThan(4);
});

/** Runs a page's commands in a new project, with its first script saved under that name. */
function follow(page, moduleName) {
  const blocks = [...readFileSync(join(ROOT, "docs", page), "utf8").matchAll(/```(\w+)\n(.*?)```/gs)];
  const codeIn = (language) => blocks.filter((block) => block[1] === language).map((block) => block[2]);
  const cwd = dirname(scratchPath());
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(ROOT, join(cwd, "node_modules", "motesim"));
  writeFileSync(join(cwd, moduleName), codeIn("js")[0]);
  const failures = codeIn("sh")
    .join("")
    .trim()
    .split("\n")
    .flatMap((line) => {
      const { status, stderr } = spawnSync(
        "bash",
        ["-c", `motesim() { "$0" "$CLI" "$@"; }\n${line}`, process.execPath],
        { cwd, env: { ...process.env, CLI }, encoding: "utf8" },
      );
      expect(status, stderr).toBe(Number(line.endsWith("exits 1")));
      return status === 0 ? [] : stderr;
    });
  return { cwd, failures, scripts: codeIn("js") };
}

test("docs/own-lab.md works as written", () => {
  const { cwd, failures, scripts } = follow("own-lab.md", "fenced.mjs");
  expect(failures).toEqual([expect.stringContaining("writes after holder")]);
  expect(readCsv(join(cwd, "again", "runs.csv"))).toEqual(readCsv(join(cwd, "fenced", "runs.csv")));
  expect(existsSync(join(cwd, "fenced", "report.html"))).toBe(true);
  expect(execFileSync(process.execPath, ["--input-type=module", "-e", scripts[1]], { cwd, encoding: "utf8" })).toBe(
    "18 0\n",
  );
});

test("docs/storage.md works as written", () => {
  const { cwd, failures } = follow("storage.md", "warmest.mjs");
  expect(failures).toEqual([expect.stringContaining("are lost")]);
  expect(readCsv(join(cwd, "warmest.csv"))).toEqual([
    { room: "hall", warmest: "19" },
    { room: "lab", warmest: "21" },
  ]);
});

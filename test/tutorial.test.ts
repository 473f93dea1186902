import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { CLI, fileWith, motesim, ROOT, readCsv, scratchPath } from "./support/files.js";
import { mean, quietRun } from "./support/worlds.js";

const folder = dirname(scratchPath());
const at = (...parts) => join(folder, ...parts);
const meanOf = (name, column, isWanted = () => true) =>
  mean(
    readCsv(at(name, "runs.csv"))
      .filter(isWanted)
      .map((row) => Number(row[column])),
  );

beforeAll(() => {
  for (const [, language, text] of readFileSync(join(ROOT, "docs", "tutorial.md"), "utf8").matchAll(
    /^```(\w+)\n(.*?)^```/gms,
  )) {
    if (language !== "sh") writeFileSync(at(/^\S+ (\S+)/.exec(text)[1]), text);
    else
      execFileSync("bash", ["-ec", `motesim() { "$0" "$CLI" "$@"; }\n${text}`, process.execPath], {
        cwd: folder,
        env: { ...process.env, CLI },
        stdio: "pipe",
      });
  }
}, 300_000);

test("with no second chance the new protocol is ours, and each chance delivers more", async () => {
  const rows = readCsv(at("how-many", "runs.csv"));
  const ours = await quietRun({ packets: 10, csma: { retries: 0 } });
  expect(rows[0]).toMatchObject({ "own.chances": "0", own_requeued: "0", trace_hash: ours.trace_hash });
  const yields = ["0", "1", "4"].map((chances) => meanOf("how-many", "yield", (row) => row["own.chances"] === chances));
  expect(yields[1]).toBeGreaterThan(yields[0] + 0.1);
  expect(yields[2]).toBeGreaterThan(yields[1] + 0.1);
  expect(readFileSync(at("how-many", "experiment.yaml"), "utf8")).toMatch(/own:\s+chances:/);
});

test("the user's MAC and scheduler are the ones that run", () => {
  expect(meanOf("with-aloha", "latency_mean_s")).toBeGreaterThan(1.5 * meanOf("with-csma", "latency_mean_s"));
  const peakOf = (name) => meanOf("schedulers", "peak_load", (row) => row.scheduler === name);
  expect(peakOf("own")).toBeLessThan(peakOf("bst"));
  expect(peakOf("own")).toBeGreaterThanOrEqual(peakOf("sat"));
});

test("the gateway plans with the user's scheduler", async () => {
  const withOwn = await quietRun({
    setup: "air",
    scheduler: "own",
    motes: [{ node: 0, firmware: at("gateway.wasm") }],
  });
  expect(withOwn.peak_load).toBeLessThan((await quietRun({ setup: "air", scheduler: "bst" })).peak_load);
});

test("a metric keeps what a mote counted before it rebooted", async () => {
  const settings = { firmware: at("chances.wasm"), packets: 10, csma: { retries: 0 } };
  const events = [{ type: "reboot", node: [...Array(30).keys()], at: 199.9 }];
  expect((await quietRun({ ...settings, events })).own_requeued).toBe((await quietRun(settings)).own_requeued);
});

test("modules with different columns share one runs.csv", () => {
  const out = scratchPath("mixed");
  motesim("firmware", "build", join(ROOT, "firmware", "apps", "collect.ts"), "--out", at("plain.wasm"));
  motesim("sweep", "--firmware", `${at("plain.wasm")},${at("chances.wasm")}`, "--nodes", 5, "--area", 20, "--out", out);
  expect(readCsv(join(out, "runs.csv")).map((row) => row["own.chances"])).toEqual(["", "2"]);
});

test.each([
  [["--firmware", at("chances.wasm"), "--scheduler", "tdma"], /built for mac "slot", and this run has "tdma"/],
  [["--firmware", at("chances.wasm"), "--set", "own.chance=1"], /own\.chance: .*did you mean chances/],
  [["--firmware", at("chances.wasm"), "--set", "own.chances=1.5"], /own\.chances is 1.5; it must be a whole number/],
  [["--set", "own.chances=1"], /no firmware of this run has the setting/],
  [["--scheduler", "own"], /needs your planner module/],
  [["--planner", at("stagger.wasm")], /planner is for scheduler own/],
  [["--scheduler", "own", "--planner", at("chances.wasm")], /not a planner/],
  [["--scheduler", "own", "--setup", "air"], /--gateway/],
])("run %j is refused", (flags, message) => {
  expect(motesim("run", ...flags)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test("a schedule that no mote could follow is refused", () => {
  const source = readFileSync(at("stagger.ts"), "utf8").replace("+= periods * problem.period", "+= 1");
  motesim("firmware", "build", fileWith(source, "late.ts"), "--planner", "--out", at("late.wasm"));
  expect(motesim("run", "--scheduler", "own", "--planner", at("late.wasm")).stderr).toMatch(
    /in which that node sleeps/,
  );
});

test("settings and metrics may have any name that a variable may, and keep it through a sweep", () => {
  const [project, module, out] = [scratchPath("project"), scratchPath("names.wasm"), scratchPath()];
  const settings = ["maxTries", "ownSetting", "i32", "constructor", "type", "min"];
  motesim("firmware", "new", project);
  writeFileSync(
    join(project, "firmware.yaml"),
    `settings: { ${settings.map((name, index) => `${name}: ${10 ** index}`).join(", ")} }\nmetrics: [gotAtMs, toString]`,
  );
  writeFileSync(
    join(project, "main.ts"),
    `import { ${settings} } from "./settings.generated";
    export let gotAtMs = 0, toString = 0;
    export function onBoot(): void { gotAtMs = ${settings.join(" + ")}; toString = 1; }`,
  );
  expect(motesim("firmware", "build", project, "--out", module)).toMatchObject({ status: 0 });
  const flags = ["--app", "beacon", "--nodes", 2, "--area", 10, "--duration", 1];
  motesim("sweep", ...flags, "--firmware", module, "--set", "own.maxTries=1,3", "--out", out);
  expect(readCsv(join(out, "runs.csv"))).toMatchObject([
    { "own.maxtries": "1", own_gotAtMs: "222222", own_toString: "2" },
    { "own.maxtries": "3", own_gotAtMs: "222226" },
  ]);
  const compared = motesim("compare", out, "--by", "own.maxTries", "--metric", "own_gotAtMs", "--format", "json");
  expect(JSON.parse(compared.stdout)).toMatchObject([{ difference: 4 }]);
});

test.each([
  ["setings: {}", /firmware.yaml:1: unknown key "setings".*did you mean settings/],
  ["settings:\n  chances: many", /firmware.yaml:2: chances is "many"/],
  ['settings: { "a = 1; b": 2 }', /cannot be a name/],
  ["settings: { class: 1 }", /class is a keyword/],
  ["settings: { maxTries: 1, maxtries: 2 }", /firmware.yaml:1: maxTries and maxtries would be one column/],
  ["metrics: [a_b, a__b]", /a_b and a__b would be one column/],
  ["metrics: [onBoot]", /onBoot is an export that the platform uses/],
  ["settings: { chances: 1 }\nmetrics: [Requeued]", /does not export it: did you mean requeued/],
  ["layers: { mac: gone.ts }", /"gone.ts", does not exist/],
  ["settings: { chances: 1 }\nmetrics: [lost]", /metric lost, and .* does not export it/],
])("a firmware.yaml with %j is refused", (text, message) => {
  const project = scratchPath("project");
  motesim("firmware", "new", project);
  writeFileSync(join(project, "firmware.yaml"), text);
  expect(motesim("firmware", "build", project, "--out", at("never.wasm"))).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(motesim("firmware", "new", project).stderr).toMatch(/exists already/);
});

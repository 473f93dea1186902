import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compare, sweep } from "../../../host/index.js";
import { Random } from "../../../host/kernel/random.js";
import { pairedContrast, unpairedContrast } from "../../../host/report/statistics.js";
import { fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";
import { mean } from "../../support/worlds.js";

// Cushny and Peebles's hours of extra sleep, on which Student (1908) and Fieller's method are usually shown.
const FIRST = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0, 2];
const SECOND = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4];

const fileOf = (values, firstSeed = 1) =>
  fileWith(`seed,yield\n${values.map((value, index) => `${firstSeed + index},${value}\n`).join("")}`, "runs.csv");

const RUNS = [
  ["scheduler", "nodes", "seed", "yield"],
  ...[30, 1000].flatMap((nodes) =>
    [1, 2, 3].flatMap((seed) => [
      ["bst", nodes, seed, (10 + seed) / 100],
      ["sat", nodes, seed, (nodes === 30 ? 20 + 2.5 * seed : 14 - seed) / 100],
    ]),
  ),
];
const textOf = (rows, separator = ",") => rows.map((row) => row.join(separator)).join("\n");
const BY_SCHEDULER = { by: "scheduler", baseline: "bst" };

test("the same seeds give the textbook paired interval, and others Welch's", async () => {
  const [paired] = await compare([fileOf(FIRST), fileOf(SECOND)]);
  expect(paired).toMatchObject({
    paired: true,
    verdict: "higher",
    difference_low: expect.closeTo(0.7001142, 6),
    difference_high: expect.closeTo(2.4598858, 6),
    ratio_low: null,
  });
  const [unpaired] = await compare([fileOf(FIRST), fileOf(SECOND, 11)]);
  expect(unpaired).toMatchObject({
    paired: false,
    verdict: "within noise",
    difference_low: expect.closeTo(-0.2054832, 6),
    difference_high: expect.closeTo(3.3654832, 6),
  });
});

test("at each end of a ratio's interval, the paired t statistic is the critical one", () => {
  const { ratio } = pairedContrast(SECOND, FIRST);
  for (const end of [ratio.low, ratio.high]) {
    const rest = FIRST.map((value, index) => value - end * SECOND[index]);
    const standardError = Math.sqrt(mean(rest.map((value) => (value - mean(rest)) ** 2)) / 9);
    expect(Math.abs(mean(rest)) / standardError).toBeCloseTo(2.262157, 5);
  }
});

test.each([pairedContrast, unpairedContrast])(
  "the ratio's interval holds the true ratio 95% of the time: %o",
  (contrast) => {
    const random = new Random(1, "coverage");
    const covers = Array.from({ length: 3000 }, () => {
      const baseline = Array.from({ length: 8 }, () => 10 + random.normal());
      const shared = (value) => (contrast === pairedContrast ? value : 10);
      const { ratio } = contrast(
        baseline,
        baseline.map((value) => 10 + shared(value) + 3 * random.normal()),
      );
      return Number(ratio.low < 2 && 2 < ratio.high);
    });
    expect(Math.abs(mean(covers) - 0.95)).toBeLessThan(0.012);
  },
);

test("two seed sets of one scheduler differ about 5% of the time", async () => {
  const yields = (await sweep({ nodes: 8, area: 50, packets: 10, seeds: 4000 }, { onWarning() {} })).map(
    (row) => row.yield,
  );
  const calls = [];
  for (let at = 0; at < yields.length; at += 20) {
    const [{ verdict }] = await compare([
      fileOf(yields.slice(at, at + 10)),
      fileOf(yields.slice(at + 10, at + 20), 11),
    ]);
    calls.push(Number(verdict !== "within noise"));
  }
  expect(mean(calls)).toBeGreaterThan(0.02);
  expect(mean(calls)).toBeLessThan(0.08);
});

test("each point is compared by itself", async () => {
  expect(await compare([fileWith(textOf(RUNS))], BY_SCHEDULER)).toMatchObject([
    { point: { nodes: "30" }, ratio: expect.closeTo(25 / 12), verdict: "higher", baseline_runs: 3 },
    { point: { nodes: "1000" }, ratio: expect.closeTo(1), verdict: "within noise" },
  ]);
});

describe("a file that has been through a spreadsheet compares the same", () => {
  const [header, ...body] = RUNS;
  test.each([
    ["German", textOf(RUNS, ";").replaceAll(".", ",").replaceAll("1000", "1.000")],
    ["titled, with CRLF", `\ufeffMy sweep,,,\n,,,\n${textOf(RUNS)}\n,,,\n`.replaceAll("\n", "\r\n")],
    ["in capitals", textOf(RUNS, "\t").toUpperCase()],
    ["in percent", textOf([header, ...body.map((row) => row.with(3, `${(100 * row[3]).toFixed(1)}%`))])],
    [
      "with its rows and columns moved",
      textOf([header, ...body.slice(0, 6).toReversed(), ...body.slice(6)].map((row) => row.toReversed())),
    ],
  ])("%s", async (_name, text) => {
    const figuresOf = async (content) =>
      (await compare([fileWith(content)], BY_SCHEDULER)).map((one) => [
        one.point,
        one.ratio.toFixed(9),
        one.ratio_low.toFixed(9),
      ]);
    expect(await figuresOf(text)).toEqual(await figuresOf(textOf(RUNS)));
  });
});

test("another tool's file is read once told its columns", () => {
  const theirs = fileWith("Run;Motes;PDR\n1;30;0,22\n2;30;0,24\n3;30;0,26\n");
  const ours = fileWith(textOf(RUNS.filter(([scheduler, nodes]) => scheduler !== "sat" && nodes !== 1000)));
  expect(motesim("compare", ours, theirs).stderr).toMatch(/--column yield=NAME/);
  const columns = ["yield=PDR", "seed=Run", "nodes=Motes"].flatMap((pair) => ["--column", pair]);
  const [one] = JSON.parse(motesim("compare", ours, theirs, ...columns, "--format", "json").stdout);
  expect(one).toMatchObject({ paired: true, ratio: expect.closeTo(2), verdict: "higher" });
});

test("runs that cannot be told apart are refused, not pooled", () =>
  expect(compare([fileWith(textOf([...RUNS, RUNS[1]]))], BY_SCHEDULER)).rejects.toThrow(
    /:14: seed "1" has the same settings on line 2/,
  ));

test("gates set the exit status", () => {
  const gate = (...flags) => motesim("compare", fileWith(textOf(RUNS)), "--by", "scheduler", ...flags);
  expect(gate("--fail-below", 0.95).status).toBe(0);
  expect(gate("--fail-below", 1.5)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/yield of sat at nodes=1000 is 1 times/),
  });
  expect(gate("--fail-above", 2).status).toBe(1);
  expect(gate("--baseline", "sta").status).toBe(2);
});

test("labels stay text in CSV and Markdown", () => {
  const path = fileWith(
    textOf(RUNS).replace("scheduler", "variant").replaceAll("bst", "=1+1").replaceAll("sat", "<script>|x"),
  );
  const [csv, markdown] = ["out.csv", "out.md"].map(scratchPath);
  for (const out of [csv, markdown]) motesim("compare", path, "--by", "variant", "--out", out);
  expect(readCsv(csv)[0]).toMatchObject({ baseline: "'=1+1", candidate: "<script>|x", nodes: "30" });
  expect(readFileSync(markdown, "utf8")).toContain("| &lt;script>\\|x |");
});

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

test("at each end of a ratio of signed values, the paired t statistic is the critical one", () => {
  const { ratio } = pairedContrast(SECOND, FIRST);
  for (const end of [ratio.low, ratio.high]) {
    const rest = FIRST.map((value, index) => value - end * SECOND[index]);
    const standardError = Math.sqrt(mean(rest.map((value) => (value - mean(rest)) ** 2)) / 9);
    expect(Math.abs(mean(rest)) / standardError).toBeCloseTo(2.262157, 5);
  }
});

describe.each([
  ["paired", pairedContrast],
  ["unpaired", unpairedContrast],
])("the %s interval of a ratio", (name, contrast) => {
  const TRIALS = 4000;
  // Three standard errors of a 95% share.
  const SLACK = 3 * Math.sqrt((0.95 * 0.05) / TRIALS);
  // Each has a mean of 1.
  const normal = (deviation) => (random) => 1 + deviation * random.normal();
  const lognormal = (sigma) => (random) => Math.exp(sigma * random.normal() - sigma ** 2 / 2);
  const exponential = (random) => -Math.log(1 - random.unit());
  const oftenZero = (random) => (random.unit() < 0.3 ? 0 : exponential(random) / 0.7);

  /** Of the trials that give an interval. Paired runs share a factor, as those of one seed share a layout. */
  function coverage(drawBaseline, drawCandidate, seeds, candidateSeeds = seeds) {
    const random = new Random(seeds, `coverage ${name}`);
    const covers = Array.from({ length: TRIALS }, () => {
      const shared = Array.from({ length: seeds }, () => (name === "paired" ? normal(0.1)(random) : 1));
      const baseline = shared.map((factor) => factor * drawBaseline(random));
      const candidate = Array.from(
        { length: candidateSeeds },
        (_, at) => 3 * (shared[at] ?? 1) * drawCandidate(random),
      );
      const { ratio } = contrast(baseline, candidate);
      if ([baseline, candidate].some((side) => mean(side) === 0)) return ratio === undefined ? [] : [Number.NaN];
      return [ratio.low > 0 && ratio.high < Infinity ? Number(ratio.low < 3 && 3 < ratio.high) : Number.NaN];
    });
    return mean(covers.flat());
  }

  test.each([5, 10, 30])(
    "holds the truth 95%% of the time, and not much more, over %i seeds of narrow data",
    (seeds) => {
      expect(Math.abs(coverage(normal(0.02), normal(0.05), seeds) - 0.95)).toBeLessThan(SLACK + 0.005);
    },
  );

  test.each([
    ["wide normal data", normal(0.15), normal(0.2)],
    ["two lognormals", lognormal(1), lognormal(1)],
    ["a lognormal baseline", lognormal(0.8), normal(0.05)],
    ["a lognormal candidate", lognormal(0.3), lognormal(0.8)],
    ["exponentials", exponential, exponential],
    ["data with zeros", oftenZero, exponential],
  ])("stays above zero, and holds the truth 95%% of the time, for %s", (_name, drawBaseline, drawCandidate) => {
    for (const seeds of [3, 5, 10, 30]) {
      const share = coverage(drawBaseline, drawCandidate, seeds);
      expect(share, `${seeds} seeds`).toBeGreaterThan(0.95 - SLACK);
      expect(share, `${seeds} seeds`).toBeLessThan(0.998);
    }
  });

  test("falls little short at the worst: two seeds, or a long tail on one side alone", () => {
    expect(coverage(lognormal(1), lognormal(1), 2)).toBeGreaterThan(0.92);
    expect(coverage(lognormal(0.5), normal(0.02), 2)).toBeGreaterThan(0.92);
    for (const seeds of [5, 10]) expect(coverage(lognormal(1), normal(0.02), seeds)).toBeGreaterThan(0.93);
    if (name === "unpaired") expect(coverage(lognormal(0.8), lognormal(0.5), 4, 20)).toBeGreaterThan(0.93);
  });

  test("turns over when the sides are swapped, and ignores the unit", () => {
    const [a, b] = [
      [0.002, 0.3, 0.01],
      [5, 4, 9],
    ];
    const { ratio } = contrast(a, b);
    expect(contrast(b, a).ratio.high * ratio.low).toBeCloseTo(1, 9);
    expect(
      (contrast(
        a.map((value) => 1e9 * value),
        b,
      ).ratio.high *
        1e9) /
        ratio.high,
    ).toBeCloseTo(1, 9);
  });
});

test("a ratio of positive values is printed with an interval above zero, whichever side is skewed", () => {
  const [steady, skewed] = [fileOf([40, 41, 39, 40, 42]), fileOf([2, 3, 900, 1, 40])];
  for (const files of [
    [steady, skewed],
    [skewed, steady],
  ]) {
    const [, ratio, low, high] = /(\S+) +(\S+) to (\S+)/.exec(motesim("compare", ...files).stdout).map(Number);
    expect([low > 0, low < ratio, ratio < high]).toEqual([true, true, true]);
  }
});

test("a side of nothing but zeros gives no interval for the ratio, and the difference still decides", async () => {
  const [zeros, some] = [fileOf([0, 0, 0]), fileOf([0.5, 0.6, 0.55])];
  const none = { ratio_low: null, ratio_high: null };
  expect(await compare([some, zeros])).toMatchObject([{ ratio: 0, ...none, verdict: "lower" }]);
  expect(await compare([zeros, some])).toMatchObject([{ ratio: null, ...none, verdict: "higher" }]);
  expect(await compare([zeros, zeros])).toMatchObject([{ ratio: null, ...none, verdict: "same" }]);
});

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

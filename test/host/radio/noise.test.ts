import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Random } from "../../../host/kernel/random.js";
import { NoiseModel } from "../../../host/radio/noise-model.js";
import { awToDbm } from "../../../host/radio/power.js";
import { TraceNoise } from "../../../host/radio/trace-noise.js";
import { dataPath, dataTest, fileWith, readCsv } from "../../support/files.js";
import { gainFile, linkRatios, mean, quietRun } from "../../support/worlds.js";

const samplesOf = (noise, node, count, fromMs = 0) =>
  Array.from({ length: count }, (_, ms) => Math.round(awToDbm(noise.levelAw(node, (fromMs + ms + 0.5) * 1e6))));

/** Quiet, with loud bursts of exactly 7 samples that lie at least 30 apart. */
function burstyTrace() {
  const random = new Random(1, "trace");
  return Array.from({ length: 400 }, () => [...Array(30 + random.below(60)).fill(-98), ...Array(7).fill(-60)]).flat();
}

for (const [trace, tolerance] of [
  ["meyer-heavy", 0.05],
  ["casino-lab", 0.02],
]) {
  dataTest(`link delivery under ${trace} is within ${tolerance} of TOSSIM's`, async () => {
    const rows = readCsv(dataPath("tossim-measured", "link_prr.csv")).filter((row) => row.noise === trace);
    expect(rows).toHaveLength(26);
    for (const row of rows) {
      const noise = dataPath("noise", `${trace}.txt`);
      const ours = await linkRatios(gainFile([[0, 1, row.gain_dbm]]), { noise, duration: 150 });
      expect(Math.abs(ours.prr - row.prr), `${row.gain_dbm} dB`).toBeLessThan(tolerance);
      expect(Math.abs(ours.ack - row.ack_ratio), `${row.gain_dbm} dB`).toBeLessThan(tolerance);
    }
  });

  dataTest(`a million samples have the levels of ${trace} at least as nearly as TOSSIM's, within 0.01`, () => {
    const traceDbm = readFileSync(dataPath("noise", `${trace}.txt`), "utf8")
      .trim()
      .split(/\s+/)
      .map(Number);
    const counts = new Map();
    for (const dbm of samplesOf(new TraceNoise(new NoiseModel(traceDbm, trace), 1, 1), 0, 1e6))
      counts.set(dbm, (counts.get(dbm) ?? 0) + 1);
    const rows = readCsv(dataPath("tossim-measured", "cpm_histogram.csv")).filter((row) => row.trace === trace);
    const distance = (countOf) =>
      rows.reduce((sum, row) => sum + Math.abs(countOf(row) / 1e6 - row.count_in_trace / traceDbm.length), 0) / 2;
    expect(rows.length).toBeGreaterThan(10);
    expect(distance((row) => counts.get(Number(row.dbm)) ?? 0)).toBeLessThan(
      distance((row) => row.count_in_1e6_cpm_samples) + 0.01,
    );
  });
}

test("generated noise keeps the trace's patterns, in an order of its own", () => {
  const trace = burstyTrace();
  const runsOf = (samples, pattern) =>
    [
      ...samples
        .map((dbm) => (dbm > -80 ? "x" : "."))
        .join("")
        .matchAll(pattern),
    ]
      .map(([run]) => run.length)
      .slice(1, -1);
  const samples = samplesOf(new TraceNoise(new NoiseModel(trace, "trace"), 1, 1), 0, 60_000);
  expect(new Set(runsOf(samples, /x+/g))).toEqual(new Set([7]));
  // The model remembers 20 samples, so it knows that much of a gap and no more.
  expect(Math.min(...runsOf(samples, /\.+/g))).toBe(20);
  expect(mean(samples)).toBeCloseTo(mean(trace), 0);
});

test("nodes and seeds hear unrelated noise", () => {
  const model = new NoiseModel(burstyTrace(), "trace");
  const loud = (seed, node) => samplesOf(new TraceNoise(model, 2, seed), node, 200_000).map((dbm) => Number(dbm > -80));
  const first = loud(1, 0);
  for (const other of [loud(1, 1), loud(2, 0)])
    expect(mean(first.map((isLoud, ms) => isLoud * other[ms]))).toBeCloseTo(mean(first) * mean(other), 2);
});

test("a level depends on node and time alone, however long nobody asked", () => {
  const model = new NoiseModel(burstyTrace(), "trace");
  const [busy, idle] = [1, 2].map(() => new TraceNoise(model, 1, 1));
  const dayMs = 86_400_000;
  samplesOf(busy, 0, 100_000, 100 * dayMs - 100_000);
  expect(samplesOf(idle, 0, 500, 100 * dayMs)).toEqual(samplesOf(busy, 0, 500, 100 * dayMs));
});

test("a trace of one level acts as that constant, and one too short is refused", async () => {
  const { prr } = await linkRatios(gainFile([[0, 1, -93]]), { noise: fileWith("-98\n".repeat(100)) });
  expect(Math.abs(prr - 0.6182)).toBeLessThan(0.02);
  await expect(quietRun({ noise: fileWith("-98\n".repeat(99)) })).rejects.toThrow(/99 noise samples, too few/);
});

test("the bundled trace spoils a link that its quiet floor would carry", async () => {
  const { prr } = await linkRatios(gainFile([[0, 1, -88]]), { noise: "bursty" });
  expect(prr).toBeGreaterThan(0.3);
  expect(prr).toBeLessThan(0.95);
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";
import { SAMPLES } from "../../support/samples.js";
import { gainFile, quietRun } from "../../support/worlds.js";

test.each(["random", "grid", "line", "clustered"])(
  "a generated %s layout, once saved, runs as it does unsaved",
  async (shape) => {
    const topology = scratchPath("layout.csv");
    expect(
      motesim("topology", "generate", shape, "--nodes", 16, "--spacing", 12, "--seed", 4, "--out", topology).status,
    ).toBe(0);
    expect(readCsv(topology)).toHaveLength(16);
    const settings = { seed: 4, packets: 10 };
    expect(await quietRun({ ...settings, topology })).toEqual(
      await quietRun({ ...settings, nodes: 16, spacing: 12, layout: { shape } }),
    );
  },
);

test("conversion to gains and to CSV keeps every link, floor and lonely node", () => {
  const source = fileWith("id,x,y\nb,0,0\n=a,10,0\nc,0,20\nfar,9000,0\n");
  const linksOf = (path) => motesim("topology", "convert", path, "--to", "links").stdout;
  const [gains, csv] = [scratchPath("gains.txt"), scratchPath("links.csv")];
  for (const out of [gains, csv]) motesim("topology", "convert", source, "--noise", -101, "--out", out);
  expect(readFileSync(gains, "utf8")).toMatch(/^gain\t=a\tb\t-\d+\.\d+\n(.*\n){5}(noise\t\S+\t-101\t0\n){4}$/);
  expect(linksOf(gains)).toBe(readFileSync(csv, "utf8"));
  expect(linksOf(csv)).toBe(readFileSync(csv, "utf8"));
  expect(readCsv(csv).map((row) => row.src)).toEqual(["'=a", "'=a", "b", "b", "c", "c", "far"]);
});

test("describe gives degree, depth and cut-off nodes", () => {
  const path = gainFile([
    [1, 2, -60],
    [2, 3, -60],
    [2, 4, -60],
    [4, 5, -60, null],
  ]);
  expect(JSON.parse(motesim("topology", "describe", path, "--json").stdout)).toEqual({
    nodes: 5,
    sinks: ["1"],
    links: 7,
    usable_links: 6,
    degree_min: 0,
    degree_mean: 1.2,
    degree_max: 3,
    depth_max: 2,
    depth_mean: 5 / 3,
    nodes_by_depth: [1, 1, 2],
    cut_off: ["5"],
  });
  expect(motesim("topology", "describe", path).stdout).toMatch(/Cut off +1: 5/);
});

test("draw labels a testbed's nodes without their domain", () => {
  const { stdout } = motesim("topology", "draw", fileWith(SAMPLES["IoT-LAB json"]));
  expect(stdout).toMatch(/>m3-9<\/text>.*>m3-10<\/text>/s);
});

test("draw gives an SVG with a dot per node and ids as text, and replaces no file unasked", () => {
  const [source, out] = [fileWith("id,x,y\n<b>,0,0\na&b,10,0\n"), scratchPath("map.svg")];
  motesim("topology", "draw", source, "--out", out);
  const svg = readFileSync(out, "utf8");
  expect([...svg.matchAll(/<circle[^>]*><title>(.*?)</g)].map(([, id]) => id).sort()).toEqual(["&lt;b&gt;", "a&amp;b"]);
  expect(motesim("topology", "draw", "--out", out)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/add --force/),
  });
  expect(readFileSync(out, "utf8")).toBe(svg);
});

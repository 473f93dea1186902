import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { fileWith, ROOT, scratchPath } from "./support/files.js";
import { quietRun } from "./support/worlds.js";

const tree = scratchPath("tree");
const env = { ...process.env, XDG_CACHE_HOME: scratchPath("cache") };
const inTree = (program, ...words) => execFileSync(program, words.map(String), { cwd: tree, env, encoding: "utf8" });
const rowOf = (...words) => JSON.parse(inTree(process.execPath, join("dist", "bundle", "cli.js"), ...words, "--json"));

/** One new file, and one line after `anchor`, with its import if it needs one. */
function add(file, content, registry, anchor, line, importLine = "") {
  writeFileSync(join(tree, file), content);
  const text = readFileSync(join(tree, registry), "utf8");
  expect(text).toContain(anchor);
  writeFileSync(join(tree, registry), importLine + text.replace(anchor, anchor + line));
}

beforeAll(() => {
  for (const name of [
    "host",
    "firmware",
    "topologies",
    "package.json",
    "tsconfig.json",
    "asconfig.json",
    "rolldown.config.js",
    join("dist", "images"),
  ])
    cpSync(join(ROOT, name), join(tree, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(tree, "node_modules"));
  add(
    "firmware/mac/awake.ts",
    'export * from "./always-on";',
    "host/scenario/schema.ts",
    'z.enum(["slot", ',
    '"awake", ',
  );
  add(
    "firmware/schedule/levelled.ts",
    'export { planSag as plan } from "./sag";',
    "host/planning/planner.ts",
    "PLANNERS = {",
    "levelled: Planner.Own,",
  );
  add(
    "host/topology/read/chain.ts",
    `import { read as readColumns } from "./columns.js";
import { Source } from "./source.js";
export const recognises = ({ text }: Source) => text.startsWith("chain");
export const read = ({ text, fileName, openBeside }: Source) => {
  const rows = text.split(" ").slice(1).map((x, id) => [id, x, 0].join(" ")).join("\\n");
  return readColumns(new Source(new TextEncoder().encode(rows), fileName, openBeside, "positions"));
};`,
    "host/topology/read/formats.ts",
    "READERS = {",
    'chain: () => import("./chain.js"),',
  );
  add(
    "host/scenario/metrics/starts.ts",
    `import type { Trace } from "../../kernel/trace.js";
export class Starts {
  private count = 0;
  constructor(trace: Trace) { trace.frameStart.subscribe(() => this.count++); }
  value() { return this.count; }
}`,
    "host/scenario/metrics/watchers.ts",
    "WATCHERS = {",
    "starts: Starts,",
    'import { Starts } from "./starts.js";',
  );
  add(
    "host/coordination/labs/count.ts",
    `import { defineLab, setting } from "../../cluster/lab.js";
export const count = defineLab({
  name: "count", summary: "Counts", nodes: setting.whole(3, 1, 9, "Processes"), settings: {}, tolerates: [],
  start: (cluster) => ({ busyS: 1, isDone: () => true, finish: () => ({ counted: cluster.ids.length }) }),
});`,
    "host/scenario/labs/bundled.ts",
    "ALL = [",
    "count,",
    'import { count } from "../../coordination/labs/count.js";',
  );
  inTree(join(ROOT, "node_modules", ".bin", "tsc"));
  inTree(join(ROOT, "node_modules", ".bin", "rolldown"), "--config", "--silent");
});

test("a new MAC", async () => {
  expect(rowOf("run", "--mac", "awake", "--packets", 5).trace_hash).toBe(
    (await quietRun({ mac: "csma", packets: 5 })).trace_hash,
  );
});

test.each(["preloaded", "air"])("a new scheduler, with setup %s", async (setup) => {
  const { peak_load, trace_hash } = await quietRun({ scheduler: "sag", setup, packets: 5 });
  expect(rowOf("run", "--scheduler", "levelled", "--setup", setup, "--packets", 5)).toMatchObject({
    peak_load,
    trace_hash,
  });
});

test("a new file format and a new metric", () => {
  const row = rowOf("run", "--topology", fileWith("chain 0 10 20 30"));
  expect(row).toMatchObject({ nodes: 4, starts: row.frames_sent });
});

test("a new lab", () => expect(rowOf("lab", "count", "--nodes", 7).counted).toBe(7));

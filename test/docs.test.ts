import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { LIMITS } from "../host/kernel/limits.js";
import { runLab } from "../host/labs.js";
import { EVENT_FIELDS } from "../host/scenario/event-schema.js";
import { describeDefault, describeValues, KEYS } from "../host/scenario/keys.js";
import { COMMON_KEYS, MESH_GROUPS } from "../host/scenario/labs/schema.js";
import { ROOT } from "./support/files.js";
import { quietSimulation } from "./support/worlds.js";

const read = (...parts) => readFileSync(join(ROOT, ...parts), "utf8");
const pages = ["README.md", "CHANGELOG.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);

function table(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

function keyTable(keys) {
  return table(
    ["Key", "Meaning", "Takes", "Default"],
    keys.map(([name, key]) => [
      `\`${key.flag === undefined ? "" : "--"}${name}\``,
      key.description + (key.usedBy === undefined ? "" : ` (${key.usedBy.join(", ")})`),
      describeValues(key),
      describeDefault(key) ?? "",
    ]),
  );
}

// `npx vitest run docs --update` rewrites the page.
test("docs/scenario.md lists the schema's keys", async () => {
  const [introduction] = read("docs", "scenario.md").split("## Keys");
  const entriesOf = (name) => keyTable(Object.entries(KEYS.get(name).items.properties));
  const events = Object.entries(EVENT_FIELDS).map(([type, fields]) => [type, ...fields.map((list) => list.join(", "))]);
  const sections = [
    "## Keys",
    'A key shown with `--` is also a flag. Brackets name the only apps, traffic or MACs that use a key; "beacons" stands for `collect` with a sync protocol.',
    keyTable([...KEYS]),
    "## Entries of `motes`",
    entriesOf("motes"),
    "## Entries of `events`",
    table(["Type", "Needs", "May have"], events),
    entriesOf("events"),
  ];
  await expect(`${introduction}${sections.join("\n\n")}\n`).toMatchFileSnapshot(join(ROOT, "docs", "scenario.md"));
});

test.each(pages)("every link in %s leads to a file", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!http|#)([^)#]+)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});

test("the README lists every page", () => {
  expect(pages.slice(1).filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("docs/results.md defines every column", async () => {
  const simulation = await quietSimulation({ nodes: 5, area: 30 });
  const columns = Object.keys({ ...simulation.result(), ...simulation.mote(0).result() });
  expect(columns.filter((column) => !read("docs", "results.md").includes(`\`${column}\``))).toEqual([]);
});

test("docs/labs.md names every key and column that all labs have", async () => {
  const keys = [...COMMON_KEYS.keys(), ...MESH_GROUPS].filter((key) => key !== "lab");
  const own = ["lab", "nodes", "leader", "starters"];
  const columns = Object.keys(await runLab("ring-election")).filter((column) => !own.includes(column));
  expect([...keys, ...columns].filter((name) => !new RegExp(`\`(--)?${name}\``).test(read("docs", "labs.md")))).toEqual(
    [],
  );
});

test("docs/limits.md gives every limit at its value", () => {
  const page = read("docs", "limits.md");
  const spellings = (value) =>
    [value, value / 2 ** 10, value / 2 ** 20, value / 86_400].map((one) => one.toLocaleString("en"));
  const missing = Object.entries(LIMITS).filter(
    ([, value]) => !spellings(value).some((text) => page.includes(`| ${text} `)),
  );
  expect(missing).toEqual([]);
});

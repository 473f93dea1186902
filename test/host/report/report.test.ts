import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { report, run, sweep } from "../../../host/index.js";
import { fileWith, motesim, readCsv, scratchPath, testNeeding } from "../../support/files.js";
import { pathOf } from "../../support/processes.js";
import { lineFile } from "../../support/worlds.js";

const browserTest = testNeeding("Chromium", pathOf("chromium"));
const HOSTILE = ["</script><script>window.ran=1</script>", "=1+1", "<img src=x onerror=window.ran=1>"];

/** Opens a folder's report, and notes every error and every request for anything else. */
async function open(out) {
  const browser = await chromium.launch({ executablePath: pathOf("chromium") });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true });
  const troubles = [];
  const url = pathToFileURL(join(out, "report.html")).href;
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => request.url() === url || troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles };
}

/** The share of the timeline's pixels that have the key's colour for each state. */
const timelineShares = (page) =>
  page.evaluate(() => {
    const canvas = document.getElementById("timeline");
    const { data } = canvas.getContext("2d").getImageData(84, 26, canvas.width - 84, canvas.height - 26);
    const counts = {};
    for (let at = 0; at < data.length; at += 4) {
      const colour = `rgb(${data[at]}, ${data[at + 1]}, ${data[at + 2]})`;
      if (data[at + 3] === 255) counts[colour] = (counts[colour] ?? 0) + 1;
    }
    const all = Object.values(counts).reduce((a, b) => a + b);
    const swatches = [...document.querySelectorAll(".swatch")];
    return Object.fromEntries(
      swatches.map((one) => [one.parentNode.textContent.split(",")[0], (counts[one.style.backgroundColor] ?? 0) / all]),
    );
  });

async function expectSoundFigures(page, out, names) {
  expect(readdirSync(join(out, "figures")).sort()).toEqual(expect.arrayContaining(names));
  for (const name of readdirSync(join(out, "figures"))) {
    const source = readFileSync(join(out, "figures", name), "utf8");
    const errors = await page.evaluate(
      (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("parsererror, script").length,
      source,
    );
    expect(errors, name).toBe(0);
    expect(source, name).not.toMatch(/NaN|undefined/);
  }
}

for (const settings of [{ nodes: 30 }, { nodes: 1000, spacing: 10, packets: 5 }]) {
  browserTest(`a run's report at ${settings.nodes} nodes works offline, and its timeline zooms`, async () => {
    const out = scratchPath();
    const row = await run(settings, { out, onWarning() {} });
    const { page, troubles } = await open(out);
    expect(await page.locator("h2").allTextContents()).toEqual([
      "Packets",
      "Routes and load",
      "Radio timeline",
      "Load",
      "Clocks",
    ]);
    expect(await page.locator('svg[aria-label^="Map"] circle:has(title)').count()).toBe(settings.nodes);
    const shares = await timelineShares(page);
    // With more nodes than pixels, the busier states are drawn on top.
    // At 30 nodes a wake slot is 10 pixels wide, of which an edge may go either way.
    if (row.nodes === 30) expect(Math.abs((1 - shares.asleep) / row.duty_cycle - 1)).toBeLessThan(0.15);
    expect([shares.listening, shares.sending, shares.collision].every((share) => share > 0)).toBe(true);
    const spanS = async () => (await page.inputValue("#timeline-until")) - (await page.inputValue("#timeline-from"));
    await page.click("#timeline-in");
    expect(await spanS()).toBeCloseTo(50, 1);
    await page.hover("#timeline");
    await page.mouse.wheel(0, -100);
    await expect.poll(spanS, { timeout: 20_000 }).toBeLessThan(40);
    expect(await timelineShares(page)).not.toEqual(shares);
    await expectSoundFigures(page, out, ["load.svg", "map.svg", "packet-fates.svg", "sync-error.svg"]);
    expect(troubles).toEqual([]);
  });
}

browserTest("node ids stay text in the page and in nodes.csv", async () => {
  const out = scratchPath();
  await run(
    { topology: fileWith(`id,x,y\n${HOSTILE.map((id, index) => `${id},${5 * index},0\n`).join("")}`) },
    { out },
  );
  const { page, troubles } = await open(out);
  const hints = await page.locator('svg[aria-label^="Map"] circle title').allTextContents();
  expect(hints.map((hint) => hint.replace(/, yield.*/, "")).sort()).toEqual(HOSTILE.toSorted());
  expect(await page.evaluate(() => [window.ran, document.scripts.length, document.images.length])).toEqual([
    undefined,
    1,
    0,
  ]);
  expect(readCsv(join(out, "nodes.csv")).map((node) => node.node)).toEqual([HOSTILE[0], HOSTILE[2], "'=1+1"]);
  await expectSoundFigures(page, out, ["map.svg"]);
  expect(troubles).toEqual([]);
});

browserTest("a sweep's report has a chart per setting, and file names stay text", async () => {
  const out = scratchPath();
  const topology = ["<script>", "=1+1"].map((name) => join(dirname(out), name));
  for (const path of topology) cpSync(lineFile(4), path);
  await sweep({ topology, packets: [10, 50, 200], seeds: 3 }, { out });
  const { page, troubles } = await open(out);
  expect(await page.locator("h2").allTextContents()).toEqual([
    "By packets",
    "By topology",
    "Packets",
    "Means and 95% intervals",
  ]);
  const chart = page.locator('svg[aria-label="Yield by packets"]');
  expect(await chart.locator('[aria-label="dot"] > :has(title)').count()).toBe(6);
  expect(await chart.textContent()).toMatch(/95% interval over 3 seeds<script>=1\+1/);
  expect(await page.evaluate(() => document.scripts.length)).toBe(0);
  for (const name of ["runs.csv", "summary.csv"])
    expect(new Set(readCsv(join(out, name)).map((row) => row.topology))).toEqual(new Set(["<script>", "'=1+1"]));
  await expectSoundFigures(page, out, ["yield-by-packets.svg", "yield-by-topology.svg", "packet-fates.svg"]);
  expect(troubles).toEqual([]);
});

test.each([
  ["run", "8"],
  ["sweep", "6,8"],
])("report rebuilds a %s's page and figures as they were", async (command, nodes) => {
  const out = scratchPath();
  motesim(command, "--nodes", nodes, "--area", 40, "--out", out);
  const contents = () =>
    ["report.html", ...readdirSync(join(out, "figures")).map((name) => join("figures", name))].map((name) =>
      readFileSync(join(out, name), "utf8"),
    );
  const before = contents();
  for (const name of ["report.html", "figures"]) rmSync(join(out, name), { recursive: true });
  expect(motesim("report", out).status).toBe(0);
  expect(contents()).toEqual(before);
  await expect(report(dirname(out))).rejects.toThrow(/has no runs.csv/);
});

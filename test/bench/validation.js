// Draws the figures of docs/validation.md, and prints the numbers in its tables.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dot, line } from "@observablehq/plot";
import { parse } from "csv-parse/sync";
import { writeWhole } from "../../dist/host/flash/store.js";
import { compare, NetworkBuilder, run, sweep } from "../../dist/host/index.js";
import { SERIES_COLOURS } from "../../dist/host/report/colours.js";
import { drawChart } from "../../dist/host/report/plot.js";
import { dataFile, measure, ns3Program, ROOT, scratch } from "./measure.js";

const QUIET = { onWarning() {} };
const measured = (name) => parse(readFileSync(dataFile("tossim-measured", name)), { columns: true, cast: true });

function saturate(senders, gainDb, settings) {
  const network = new NetworkBuilder();
  for (let a = 0; a <= senders; a++) for (let b = 0; b < a; b++) network.connect(a, b, gainDb);
  return run({ app: "saturate", duration: 200, ...settings }, { network, ...QUIET });
}

const linkDelivery = (gainDb, settings) =>
  saturate(1, gainDb, settings).then((row) => row.frames_received / row.frames_sent);
const throughput = (senders, settings) => saturate(senders, -60, settings).then((row) => row.throughput_pps);

/** Each series is [name, the peer's [x, y] points, our y at an x]. */
async function draw(name, heading, peer, [xLabel, yLabel], series) {
  const marks = [];
  for (const [index, [label, theirs, oursAt]] of series.entries()) {
    const ours = [];
    for (const [x] of theirs.sort(([a], [b]) => a - b)) ours.push([x, await oursAt(x)]);
    const isShare = theirs.every(([, y]) => y <= 1);
    const gaps = theirs.map(([, y], at) => Math.abs(isShare ? ours[at][1] - y : 100 * (ours[at][1] / y - 1)));
    console.log(
      `${name}, ${label}: ${theirs.length} points, largest gap ${Math.max(...gaps).toFixed(3)}${isShare ? "" : "%"}`,
    );
    marks.push(line(ours, { stroke: SERIES_COLOURS[index] }), dot(theirs, { stroke: SERIES_COLOURS[index] }));
  }
  const axis = { labelAnchor: "center", labelArrow: false };
  const chart = drawChart({
    heading,
    note: `Lines: motesim. Circles: ${peer}.`,
    key: series.length > 1 ? series.map(([label], index) => [label, SERIES_COLOURS[index]]) : [],
    width: 440,
    height: 260,
    marginLeft: 60,
    marginTop: 10,
    marginBottom: 44,
    x: { ...axis, label: xLabel, inset: 8 },
    y: { ...axis, label: yLabel, grid: true, zero: true, nice: true },
    marks,
  });
  await writeWhole(join(ROOT, "docs", "figures", `${name}.svg`), chart.source);
}

const links = [...measured("link_prr.csv"), ...measured("link_prr_const_fine.csv")];
await draw(
  "tossim-links",
  "One link, tossim profile",
  "TOSSIM",
  ["gain (dB)", "share of frames received"],
  ["const-98", "casino-lab", "meyer-heavy"].map((name) => [
    name === "const-98" ? "-98 dBm" : name,
    links.filter((row) => row.noise === name).map((row) => [row.gain_dbm, row.prr]),
    (gainDb) => linkDelivery(gainDb, { noise: name === "const-98" ? -98 : dataFile("noise", `${name}.txt`) }),
  ]),
);
await draw(
  "tossim-contention",
  "Contention, tossim profile",
  "TOSSIM",
  ["senders", "frames received per second"],
  [
    [
      "clique",
      measured("contention.csv").map((row) => [row.k, row.delivered_per_s]),
      (senders) => throughput(senders, { noise: -98 }),
    ],
  ],
);
for (const [index, gainDb] of [-60, -70].entries()) {
  const network = new NetworkBuilder().connect(0, 1, -60).connect(0, 2, gainDb);
  const { throughput_pps } = await run({ app: "saturate", duration: 200, noise: -98 }, { network });
  console.log(`hidden at ${gainDb}: ${throughput_pps} against ${measured("hidden.csv")[index].delivered_per_s}`);
}

const STANDARD = { radio: "ieee802154", noise: -107 };
const ns3 = (senders, snrDb) => JSON.parse(measure(ns3Program("ns3-saturate"), senders, snrDb, 100).stdout);
const snrsDb = Array.from({ length: 13 }, (_, step) => -4 + step / 2);
await draw(
  "ns3-links",
  "One link, ieee802154 profile",
  "ns-3",
  ["signal to noise (dB)", "share of frames received"],
  [
    [
      "link",
      snrsDb.map((snrDb) => ns3(1, snrDb)).map(({ sent, received }, at) => [snrsDb[at], received / sent]),
      (snrDb) => linkDelivery(STANDARD.noise + snrDb, STANDARD),
    ],
  ],
);
await draw(
  "ns3-contention",
  "Contention, ieee802154 profile",
  "ns-3",
  ["senders", "frames received per second"],
  [
    [
      "clique",
      [1, 2, 4, 8, 16].map((senders) => [senders, ns3(senders, 47).received / 100]),
      (senders) => throughput(senders, STANDARD),
    ],
  ],
);

for (const [name, settings] of [
  ["collect", { nodes: 300, spacing: 15, packets: 20, seeds: 60 }],
  ["beacon", { app: "beacon", nodes: 1000, spacing: 15, duration: 10, seeds: 10 }],
]) {
  const rows = await sweep({ ...settings, links: { cutoff_db: [100, 15] } }, QUIET);
  const path = join(scratch, "cutoff.csv");
  const lines = rows.map((row) => [row["links.cutoff_db"], row.seed, row.yield, row.frames_received].join());
  writeFileSync(path, ["links.cutoff_db,seed,yield,frames_received", ...lines].join("\n"));
  for (const one of await compare([path], { by: "links.cutoff_db", metrics: ["yield", "frames_received"] }))
    console.log(
      `cut-off, ${name}, ${one.metric}: ${[one.ratio, one.ratio_low, one.ratio_high].map((ratio) => ratio.toFixed(4))}`,
    );
}

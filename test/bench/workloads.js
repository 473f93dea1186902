// Every command, reader, scheduler and lab as a job of any size: its command line, and its call to the library if it has one.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "../../dist/host/kernel/random.js";
import { motesim, scratch } from "./measure.js";

export function fileOf(name, content) {
  writeFileSync(join(scratch, name), content);
  return name;
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const flagsOf = (settings) =>
  Object.entries(settings)
    .map(([key, value]) => `--set ${key}=${value}`)
    .join(" ");
const call = (name, ...values) => `${name}(...${JSON.stringify(values)})`;

/** Tasks that climb a random tree to node 0, in the paper's period and deadline. */
export function treeProblem(taskCount) {
  const random = new Random(1, "bench");
  const paths = [[0]];
  for (let node = 1; node <= taskCount; node++)
    paths.push([node, ...paths[Math.floor((node - 1) / (3 + random.unit()))]]);
  return {
    period: 20,
    activeSlot: paths.map(() => 1 + random.below(20)),
    tasks: paths.slice(1).map((path) => ({ path, deadline: 100 })),
  };
}

const run = (settings, options = {}) => ({
  cli: `run ${flagsOf(settings)}${options.out ? " --out out --force" : ""}`,
  library: call("run", settings, options),
});

const field = (nodes) => ({ nodes, spacing: 18 });

function solving(scheduler, taskCount) {
  const file = fileOf("problem.json", JSON.stringify(treeProblem(taskCount)));
  return {
    cli: `schedule ${file} --scheduler ${scheduler}`,
    library: `schedule(JSON.parse(readFileSync("${file}")), "${scheduler}")`,
  };
}

function reading(key, content, settings = {}) {
  const all = { app: "beacon", duration: 0.001, [key]: fileOf("input.txt", content), ...settings };
  return run(all);
}

const gridOf = (nodes) => times(nodes, (id) => [id, 20 * (id % 50), 20 * Math.floor(id / 50)]);
const linksOf = (nodes) =>
  times(nodes, (from) => times(10, (step) => [from, (from + step + 1) % nodes, -60.5 - step])).flat();
const linesOf = (rows, prefix = "", separator = " ") => rows.map((row) => prefix + row.join(separator)).join("\n");

function swept(seeds) {
  motesim(`sweep --nodes 5 --area 30 --packets 1 --scheduler bst,sat --seeds ${seeds} --out swept --force`);
  return "swept";
}

const LAB_SIZES = {
  "logical-clocks": ["nodes", 5],
  "lamport-mutex": ["entries", 100],
  "ricart-agrawala": ["entries", 100],
  "central-mutex": ["entries", 100],
  "token-ring": ["entries", 100],
  bully: ["nodes", 20],
  "ring-election": ["nodes", 20],
  rpc: ["calls", 1000],
  "two-phase-commit": ["transactions", 500],
  "three-phase-commit": ["transactions", 500],
  "lock-service": ["duration", 300],
  "primary-backup": ["duration", 120],
  quorum: ["calls", 500],
  cache: ["duration", 60],
  mapreduce: ["input", 24_000],
  locality: ["rows", 22_000],
  "job-scheduling": ["documents", 14_578],
  "cloud-policy": ["requests", 5000],
  "process-migration": ["nodes", 25],
  "web-balancing": ["requests", 25_000],
  gateway: ["duration", 180],
};

function lab(name, settings) {
  return { cli: `lab ${name} ${flagsOf(settings)}`, library: call("runLab", name, settings), module: "labs" };
}

const meterFile = (rows) =>
  fileOf(
    "meters.csv",
    `meter,month,region,reading\n${linesOf(
      times(rows, (row) => [
        `M${Math.floor(row / 12)}`,
        `2026-${String(1 + (row % 12)).padStart(2, "0")}`,
        "east",
        row,
      ]),
      "",
      ",",
    )}`,
  );

/** What it is, what its size counts, its usual size, and the job at a size. */
export const WORKLOADS = [
  ["run", "rounds", 10, (rounds) => run({ rounds })],
  ["run --out", "nodes", 30, (nodes) => run(field(nodes), { out: "out", force: true })],
  ["run --setup air", "nodes", 30, (nodes) => run({ ...field(nodes), setup: "air" })],
  ...["slot", "csma", "lpl", "ri"].map((mac) => [
    `run --mac ${mac}`,
    "nodes",
    30,
    (nodes) => run({ ...field(nodes), mac, traffic: "periodic", duration: 600 }),
  ]),
  ...["bst", "sat", "sag", "search", "optimal", "dsf", "ddf", "tdma"].map((scheduler) => [
    `run --scheduler ${scheduler}`,
    "nodes",
    30,
    (nodes) => run({ ...field(nodes), scheduler }),
  ]),
  ...["bst", "sat", "sag", "search", "optimal"].map((scheduler) => [
    `schedule ${scheduler}`,
    "tasks",
    scheduler === "optimal" ? 100 : 1000,
    (tasks) => solving(scheduler, tasks),
  ]),
  [
    "sweep",
    "seeds",
    20,
    (seeds) => ({
      cli: `sweep --seeds ${seeds} --out out --force`,
      library: call("sweep", { seeds }, { out: "out", force: true }),
    }),
  ],
  [
    "compare",
    "seeds",
    200,
    (seeds) => ({
      cli: `compare ${swept(seeds)} --by scheduler`,
      library: call("compare", ["swept"], { by: "scheduler" }),
    }),
  ],
  ["report", "seeds", 200, (seeds) => ({ cli: `report ${swept(seeds)}`, library: call("report", "swept") })],
  ...["generate grid", "describe", "draw"].map((command) => [
    `topology ${command}`,
    "nodes",
    1000,
    (nodes) => ({ cli: `topology ${command} --nodes ${nodes} --spacing 12` }),
  ]),
  [
    "topology convert",
    "nodes",
    1000,
    (nodes) => ({ cli: `topology convert ${fileOf("input.txt", linesOf(gridOf(nodes)))} --format positions` }),
  ],
  [
    "firmware pack",
    "nodes",
    20,
    (nodes) => ({ cli: `firmware pack collect --nodes ${nodes} --spacing 18 --out pack --force` }),
  ],
  [
    "firmware log",
    "rounds",
    10,
    (rounds) => {
      motesim(`run --rounds ${rounds} --serial serial.bin --force`);
      return { cli: `firmware log serial.bin --rounds ${rounds}` };
    },
  ],
  ["read positions", "nodes", 2000, (nodes) => reading("topology", `id,x,y\n${linesOf(gridOf(nodes), "", ",")}`)],
  ["read gains", "nodes", 2000, (nodes) => reading("topology", linesOf(linksOf(nodes), "gain "))],
  ["read triples", "nodes", 2000, (nodes) => reading("topology", linesOf(linksOf(nodes)))],
  [
    "read linklayermodel",
    "nodes",
    500,
    (nodes) =>
      reading(
        "topology",
        `TOPOLOGY = 3;\nNUMBER_OF_NODES = ${nodes};\nTERRAIN_DIMENSIONS_X = 500;\nTERRAIN_DIMENSIONS_Y = ${nodes};`,
      ),
  ],
  [
    "read k7",
    "nodes",
    2000,
    (nodes) =>
      reading(
        "topology",
        `{}\ndatetime,src,dst,channel,mean_rssi,pdr,tx_count\n${linesOf(
          linksOf(nodes).map(([from, to, db]) => [from, to, 26, db, 0.9, 100]),
          "2018-01-13 10:00:30,",
          ",",
        )}`,
      ),
  ],
  [
    "read cooja",
    "nodes",
    2000,
    (nodes) =>
      reading(
        "topology",
        `<simconf><simulation><radiomedium>UDGM<transmitting_range>50</transmitting_range></radiomedium>${gridOf(nodes)
          .map(
            ([id, x, y]) =>
              `<mote><interface_config><x>${x}</x><y>${y}</y><z>0</z><id>${id + 1}</id></interface_config></mote>`,
          )
          .join("\n")}</simulation></simconf>`,
      ),
  ],
  [
    "read noise",
    "samples",
    100_000,
    (samples) => {
      const random = new Random(1, "bench");
      return reading("noise", times(samples, () => -98 + random.below(3) ** 3).join("\n"));
    },
  ],
  ...Object.entries(LAB_SIZES).map(([name, [key, usual]]) => [
    `lab ${name}`,
    key === "input" ? "rows" : key,
    usual,
    (size) => lab(name, { [key]: key === "input" ? meterFile(size) : size }),
  ]),
  ["firmware new", "", 0, () => ({ cli: "firmware new project" })],
  ["firmware build", "", 0, () => ({ cli: "firmware build project --out project.wasm" })],
  ["firmware check", "", 0, () => ({ cli: "firmware check project.wasm" })],
  ["schema", "", 0, () => ({ cli: "schema" })],
];

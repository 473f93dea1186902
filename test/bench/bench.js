// Prints each speed and memory figure against its target. Words on the command line pick benchmarks by name.

import { cpus } from "node:os";

import { gzipSync } from "node:zlib";
import { figure } from "../../dist/host/report/format.js";
import { showGrowth } from "./growth.js";
import { bestOf, CLI, dataFile, Missing, measure, motesim, ns3Program } from "./measure.js";
import { fileOf, treeProblem } from "./workloads.js";

const GRID = [
  "layout.shape=grid",
  "links.exponent=4",
  "links.reference_loss_db=70",
  "links.shadowing_db=0",
  "links.range_m=2.3",
];
const COLUMNS = { 100: 10, 1000: 40, 5000: 71, 50000: 224 };

const withRate = (cost) => ({ ...cost, rate: JSON.parse(cost.stdout).frames_sent / cost.cpuS });

const beaconCosts = new Map();
function beacon(nodes, frames = 3e6, noise = -98) {
  const sets = [...GRID, `layout.columns=${COLUMNS[nodes]}`].map((pair) => `--set ${pair}`).join(" ");
  const line = `run --app beacon --nodes ${nodes} --spacing 1 --noise ${noise} --duration ${frames / nodes} ${sets} --json`;
  if (!beaconCosts.has(line)) beaconCosts.set(line, withRate(bestOf(2, () => motesim(line))));
  return beaconCosts.get(line);
}

function show(name, value, unit, { least, most } = {}) {
  const target = least === undefined ? (most === undefined ? "" : `at most ${most}`) : `at least ${least}`;
  const isMissed = value < least || value > most;
  console.log(
    `${name.padEnd(62)}${figure(value).padStart(9)} ${unit.padEnd(19)}${target}${isMissed ? "  MISSED" : ""}`.trimEnd(),
  );
}

const BENCHMARKS = {
  beacon() {
    for (const nodes of [100, 1000]) show(`Beacon, ${nodes} nodes`, beacon(nodes).rate, "frames/CPU s");
    for (const [nodes, seconds, least] of [
      [100, 600, 20],
      [1000, 12, 120],
    ]) {
      const program = ns3Program("ns3-beacon");
      const theirs = withRate(bestOf(2, () => measure(program, nodes, COLUMNS[nodes], seconds)));
      show(`ns-3, ${nodes} nodes`, theirs.rate, "frames/CPU s");
      show(`Beacon against ns-3, ${nodes} nodes`, beacon(nodes).rate / theirs.rate, "times", { least });
    }
  },

  noise() {
    const { rate, peakMb } = beacon(1000, 3e6, dataFile("noise", "meyer-heavy.txt"));
    show("meyer-heavy against constant noise, 1000 nodes", rate / beacon(1000).rate, "times", { least: 0.5 });
    show("meyer-heavy, 1000 nodes", peakMb, "MB", { most: 300 });
  },

  large() {
    const { rate, peakMb } = beacon(50_000);
    show("A frame at 50,000 nodes against one at 1000", beacon(1000).rate / rate, "times", { most: 3 });
    show("50,000 nodes", peakMb, "MB", { most: 1024 });
    const [some, all] = [5000, 50_000].map((nodes) => beacon(nodes, nodes / 1000).cpuS);
    show("Set-up of 50,000 nodes against 5,000", all / some, "times", { most: 12 });
  },

  paper() {
    const { rate } = withRate(bestOf(2, () => motesim("run --rounds 200 --json")));
    show("A frame of the paper's run against a beacon's at 100", beacon(100).rate / rate, "times", { most: 3 });
    const [awake, asleep] = [2, 2000].map((slot) =>
      bestOf(2, () => motesim(`run --rounds 20 --slot ${slot} --sync none --set clock.drift_ppm=0 --json`)),
    );
    show("A frame with 1,000 times the sleep between", withRate(awake).rate / withRate(asleep).rate, "times", {
      most: 1.2,
    });
    const [hour, day] = [18, 432].map((rounds) => motesim(`run --rounds ${rounds}`).peakMb);
    show("Memory of a simulated day against an hour", day / hour, "times", { most: 1.2 });
  },

  sweep() {
    const sweep = (flags) => motesim(`sweep ${flags} --out out --force`);
    // One job on two cores would still compile and collect garbage on the second.
    const [one, two] = ["0", "0,1"].map((cores) => {
      const line = "sweep --nodes 30,50,100 --scheduler bst,sat --seeds 60 --out out --force";
      const { status, wallS } = measure("taskset", "-c", cores, process.execPath, CLI, ...line.split(" "));
      if (status !== 0) throw new Missing("taskset, and two cores");
      return wallS;
    });
    show("A sweep on 2 cores against 1", one / two, "times", { least: 1.8 });
    const [small, large] = [2000, 10_000].map(
      (seeds) => sweep(`--nodes 10 --area 50 --packets 10 --seeds ${seeds}`).peakMb,
    );
    show("Memory of 10,000 runs against 2,000", large / small, "times", { most: 1.2 });
  },

  planners() {
    const runS = bestOf(3, () => motesim("run --nodes 100")).cpuS;
    for (const [scheduler, tasks] of [
      ["sat", 10_000],
      ["sag", 1000],
    ]) {
      const line = `schedule ${fileOf("problem.json", JSON.stringify(treeProblem(tasks)))} --scheduler ${scheduler}`;
      show(
        `${scheduler} on ${figure(tasks)} tasks against a run of 100 nodes`,
        bestOf(3, () => motesim(line)).cpuS / runS,
        "times",
        { most: 1 },
      );
    }
  },

  lock() {
    const { cpuS } = motesim("lab lock-service --check 200 --jobs 1");
    // Each seed runs for at least its 300 s of work.
    show("Lock service under faults", (200 * 300) / cpuS, "simulated s/CPU s", { least: 1000 });
  },

  start() {
    const costS = (...words) => bestOf(20, () => measure(process.execPath, ...words)).cpuS;
    const bareS = costS("-e", 0);
    show("--help against node -e 0", costS(CLI, "--help") / bareS, "times", { most: 3 });
    show("A 10-node run against node -e 0", costS(CLI, "run", "--nodes", 10) / bareS, "times", {
      most: 12,
    });
  },

  limits() {
    const laughs = Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join("\n");
    const refusals = [
      `--topology ${fileOf("nodes.txt", Array.from({ length: 2e6 }, (_, id) => `${id} ${id}.5 0\n`).join(""))}`,
      "--nodes 60000",
      `--topology ${fileOf("zeros.gz", Buffer.concat(Array(500).fill(gzipSync(Buffer.alloc(2 ** 24)))))}`,
      `--topology ${fileOf("deep.csc", `<simconf>${"<a>".repeat(1e7)}`)}`,
      fileOf("deep.yaml", `events: ${"[".repeat(1e6)}`),
      fileOf("laughs.yaml", `a0: &a0 [1, 1]\n${laughs}`),
    ].map((flags) => motesim(`run ${flags}`, 2));
    show("Slowest refusal of input past a limit", Math.max(...refusals.map((cost) => cost.wallS)), "s", { most: 1.5 });
    show("Largest refusal of input past a limit", Math.max(...refusals.map((cost) => cost.peakMb)), "MB", {
      most: 1024,
    });
  },
};

const wanted = process.argv.slice(2);
console.log(`Node ${process.versions.node}, ${process.arch}, ${cpus().length} cores\n`);
for (const [name, benchmark] of Object.entries(BENCHMARKS)) {
  try {
    if (wanted.length === 0 || wanted.includes(name)) benchmark();
  } catch (error) {
    if (!(error instanceof Missing)) throw error;
    console.log(`The rest of ${name} is skipped. It needs ${error.message}`);
  }
}
if (wanted.length === 0 || wanted.some((word) => !(word in BENCHMARKS)))
  showGrowth((name) => wanted.length === 0 || wanted.some((word) => word === "growth" || name.includes(word)));

// Flash, RAM and instructions per operation on QEMU, by image and runtime: the figures of docs/flashing.md,
// host/flash/needs.ts and host/mote/processor.ts. Name the runtimes as arguments; wasm2c and wasm3 by default.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { LocalResources } from "../../dist/host/experiment/local-resources.js";
import { pack } from "../../dist/host/experiment/pack.js";
import { finishRun, worldFromSettings } from "../../dist/host/experiment/run.js";
import { Chip } from "../../dist/host/flash/tether.js";
import { markdownTable } from "../../dist/host/report/format.js";
import { flatten } from "../../dist/host/scenario/settings.js";
import { buildBoard, startQemu } from "../support/qemu.js";
import { scratch } from "./measure.js";

const RUNTIMES = process.argv.length > 2 ? process.argv.slice(2) : ["wasm2c", "wasm3"];
const NETWORK = { nodes: 12, area: 80, packets: 20 };
const AIR_TDMA = { ...NETWORK, setup: "air", scheduler: "tdma" };
const IMAGES = {
  beacon: { nodes: 12, area: 80, app: "beacon" },
  "collect, `sat`": NETWORK,
  "collect, `lpl`": { nodes: 12, area: 80, mac: "lpl", traffic: "periodic", duration: 120 },
  "collect, `tdma`": { ...NETWORK, scheduler: "tdma" },
  "collect, `tdma`, air": AIR_TDMA,
  "gateway, `tdma`": AIR_TDMA,
};
// With this shift, QEMU's timers advance 1,024 ns for each instruction.
const COUNTING = ["-icount", "shift=10"];
const INSTRUCTIONS_PER_US = 1000 / 1024;

const quiet = () => {};
const worldOf = (settings, resources = new LocalResources()) => worldFromSettings(flatten(settings), resources, quiet);

async function onChip(program, settings, node) {
  const board = await startQemu(program, ...COUNTING);
  const chip = await Chip.open(board.device);
  try {
    const resources = new LocalResources();
    resources.tethered.set(String(node), chip.createCore);
    const { trace_hash } = finishRun(await worldOf(settings, resources), quiet);
    return { trace_hash, instructions: chip.busyUs * INSTRUCTIONS_PER_US, ramBytes: chip.ramBytes() };
  } finally {
    chip.close();
    board.stop();
  }
}

const rows = [["Image", "Wasm", "Memory", "Runtime", "Flash", "RAM", "Instructions per operation"]];
for (const [index, [name, settings]] of Object.entries(IMAGES).entries()) {
  const world = await worldOf(settings);
  const out = join(scratch, `pack-${index}`);
  await pack(world, { out, address: 0x30000 }, quiet);
  const { trace_hash } = finishRun(world, quiet);
  const sent = [...world.motes.radios.sentCount].fill(0, 0, 1);
  const node = name.startsWith("gateway") ? 0 : sent.indexOf(Math.max(...sent));
  // So fast that the run is all but the same, and yet it counts.
  const counted = await worldOf({ ...settings, processor: "wasm2c", processor_mips: 1e6 });
  finishRun(counted, quiet);

  for (const runtime of RUNTIMES) {
    const program = await buildBoard(out, { runtime, image: node === 0 ? "gateway" : "mote" });
    const [text, data] = execFileSync("arm-none-eabi-size", [program], { encoding: "utf8" }).match(/\d+/g).map(Number);
    const measured = await onChip(program, settings, node);
    if (measured.trace_hash !== trace_hash) throw new Error(`${name} under ${runtime} has another trace`);
    const { bytes, memoryBytes } = world.images[node];
    const sizes = (...values) => values.map((value) => value.toLocaleString("en"));
    const rate = measured.instructions / counted.motes.operationsBy[node];
    rows.push([
      name,
      ...sizes(bytes.length, memoryBytes),
      runtime,
      ...sizes(text + data, measured.ramBytes),
      rate.toFixed(1),
    ]);
  }
}
console.log(markdownTable(rows).replaceAll("\\`", "`"));

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { TraceEvent } from "../../firmware/abi/interface.js";
import { LocalResources } from "../../host/experiment/local-resources.js";
import { run, simulate } from "../../host/index.js";
import { rowOf } from "../../host/scenario/row.js";
import { resolveScenario } from "../../host/scenario/scenario.js";
import { flatten } from "../../host/scenario/settings.js";
import { createWorld, runToEnd } from "../../host/scenario/world.js";
import { fileWith, ROOT, scratchPath } from "./files.js";

export const quietSimulation = (settings, options) => simulate(settings, { onWarning() {}, ...options });
export const quietRun = (settings) => run(settings, { onWarning() {} });

export const worldOf = (settings) => createWorld(resolveScenario(flatten(settings)), new LocalResources());

/** A gain file with each [a, b, gainDb, backDb = gainDb] as a link both ways; a backDb of null leaves it out. */
export function gainFile(links) {
  const lines = links.flatMap(([a, b, gainDb, backDb = gainDb]) => [
    `gain ${a} ${b} ${gainDb}`,
    backDb === null ? "" : `gain ${b} ${a} ${backDb}`,
  ]);
  return fileWith(lines.join("\n"));
}

export const lineFile = (nodes, gainDb = -60) =>
  gainFile(Array.from({ length: nodes - 1 }, (_, node) => [node, node + 1, gainDb]));

export function cliqueFile(nodes, gainDb = -60) {
  const ids = [...Array(nodes).keys()];
  return gainFile(ids.flatMap((a) => ids.filter((b) => b > a).map((b) => [a, b, gainDb])));
}

/** Fills, as the world runs, with every frame that goes on the air. */
export function recordFrames(world) {
  const frames = [];
  world.trace.frameStart.subscribe(({ sender, startNs, bytes, length, isAck }) => {
    const copy = Buffer.from(bytes.subarray(0, length));
    frames.push({
      sender,
      startS: startNs / 1e9,
      bytes: copy,
      isAck,
      to: length > 6 ? copy.readUInt16LE(5) : undefined,
    });
  });
  return frames;
}

export { runToEnd };

export const SATURATE = { app: "saturate", noise: -98, duration: 100 };

/** The frames sent, and the shares of them that arrive, and that are acknowledged. */
export async function linkRatios(topology, settings = {}) {
  const world = await worldOf({ ...SATURATE, topology, ...settings });
  let acked = 0;
  world.trace.firmware.subscribe((_node, event) => {
    if (event === TraceEvent.PacketPassedOn) acked++;
  });
  runToEnd(world);
  const row = rowOf(world);
  return { sent: row.frames_sent, prr: row.frames_received / row.frames_sent, ack: acked / row.frames_sent };
}

/** Compiles a file of test/firmware/fixtures, and returns the module's path. */
export async function buildFixture(name, options = {}) {
  const { compileFirmware } = await import("../../host/flash/compile.js");
  const path = scratchPath(`${name}.wasm`);
  writeFileSync(
    path,
    await compileFirmware(join(ROOT, "test", "firmware", "fixtures", `${name}.as.ts`), {
      memoryBytes: 2048,
      ...options,
    }),
  );
  return path;
}

export const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
export const seedsTo = (count) => Array.from({ length: count }, (_, index) => index + 1);

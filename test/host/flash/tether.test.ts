import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { boardTest, packOf, startBoard, wasm3Test } from "../../support/boards.js";
import { fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";
import { startMotesim, until } from "../../support/processes.js";
import { buildBoard } from "../../support/qemu.js";
import { buildFixture, lineFile } from "../../support/worlds.js";

// On a line, every packet but its own passes through node 1.
const AIR_TDMA = ["--topology", lineFile(4), "--setup", "air", "--scheduler", "tdma", "--packets", 10];
const REBOOTING = [
  "--topology",
  lineFile(4),
  "--packets",
  10,
  "--rounds",
  3,
  "--set",
  "events=[{type: reboot, node: 1, at: 150}]",
];

function runOf(...flags) {
  const out = scratchPath("run");
  const { stderr, status } = motesim("run", ...flags, "--out", out);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^Wrote/)]);
  return { row: readCsv(join(out, "runs.csv"))[0], nodes: readCsv(join(out, "nodes.csv")) };
}

async function expectSameRun(flags, node, board) {
  const inNode = runOf(...flags);
  const { device } = await startBoard(await buildBoard(packOf("collect", ...flags), board));
  const mixed = runOf(...flags, "--tether", `${node}=${device}`);
  expect(Number(inNode.nodes[3].delivered)).toBeGreaterThan(0);
  expect(mixed).toEqual(inNode);
}

boardTest("a relay that sets up over the air and follows tdma gives the same run on the 16 KiB microbit", () =>
  expectSameRun(AIR_TDMA, 1, { machine: "microbit" }),
);

boardTest("a relay under wasm2c gives the same run through a reboot", () => expectSameRun(REBOOTING, 1));

wasm3Test("a relay under wasm3 gives the same run", () => expectSameRun(AIR_TDMA, 1, { runtime: "wasm3" }));

boardTest("the sink's planner under wasm2c gives the same schedule", () =>
  expectSameRun(AIR_TDMA, 0, { image: "gateway" }),
);

wasm3Test("the sink's planner under wasm3 gives the same schedule and peak load", () =>
  expectSameRun(["--topology", lineFile(6), "--setup", "air", "--scheduler", "search", "--packets", 3], 0, {
    runtime: "wasm3",
  }),
);

boardTest(
  "a stray store stops the chip's firmware, and another module than wasm2c has linked in is refused",
  async () => {
    const flags = ["--app", "beacon", "--topology", lineFile(3), "--duration", 2];
    const firmware = await buildFixture("misbehave");
    const { device } = await startBoard(await buildBoard(packOf(firmware, ...flags)));
    const stray = motesim("run", ...flags, "--firmware", firmware, "--payload", 12, "--tether", `1=${device}`);
    expect([stray.status, stray.stderr]).toEqual([
      1,
      expect.stringMatching(/mote 1 at .* stopped on the chip \(out of bounds/),
    ]);
    expect(motesim("run", ...flags, "--tether", `1=${device}`).stderr).toMatch(/another module linked in/);
  },
);

boardTest("a chip that goes away ends the run with a message", async () => {
  const flags = ["--app", "beacon", "--nodes", 3, "--area", 10, "--duration", 1e6];
  const board = await startBoard(await buildBoard(packOf("beacon", ...flags)));
  const pcap = scratchPath("air.pcap");
  const run = startMotesim(["run", ...flags, "--pcap", pcap, "--tether", `1=${board.device}`]);
  await until(() => existsSync(pcap));
  board.stop();
  expect(await run.exited).toBe(1);
  expect(run.output).toMatch(/^error: the line to \S+ was cut/);
});

test.each([
  ["3", /takes node=device/],
  [`3=${scratchPath("missing")}`, /cannot open .* as a serial port/],
  [`3=${fileWith("notes")}`, /cannot open .* as a serial port/],
])("--tether %s is refused", (pair, message) => {
  expect(motesim("run", "--tether", pair)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FirmwareFault } from "../../../host/index.js";
import { Random } from "../../../host/kernel/random.js";
import { Crystals } from "../../../host/mote/crystals.js";
import { fileWith, motesim, scratchPath } from "../../support/files.js";
import { buildFixture, lineFile, quietRun, runToEnd, worldOf } from "../../support/worlds.js";

test.each([
  [{}],
  [{ scheduler: "bst", sync: "none", seed: 2 }],
  [{ traffic: "walk", rounds: 8, packets: 10, deadline: 90, clock: { tick_hz: 32_768, wander_ppm: 5 } }],
  [{ app: "beacon", nodes: 60, duration: 20 }],
  [{ app: "saturate", nodes: 8, area: 20, duration: 10 }],
])("both engines give one row and one trace hash: %j", async (settings) => {
  const shared = await quietRun(settings);
  expect(shared.frames_sent).toBeGreaterThan(1000);
  expect(await quietRun({ ...settings, engine: "isolated" })).toEqual(shared);
  expect((await quietRun({ ...settings, seed: 99 })).trace_hash).not.toBe(shared.trace_hash);
});

describe("faulty firmware", async () => {
  const firmware = await buildFixture("misbehave");
  const base = { app: "beacon", topology: lineFile(3), duration: 2, firmware };

  test.each([
    [10, /trapped \(unreachable\)/],
    [11, /trapped \(divide by zero\)/],
    [12, /stored out of range, to address 2045 \(its memory has 2048 bytes\)/],
    [13, /stored out of range, to address 4294967232/],
    [14, /stored out of range/],
    [15, /loaded out of range, from address 2048/],
    [16, /kept running past 20,000,000/],
    [17, /recursed until the stack ran out/],
    [18, /kept running past/],
    [19, /gave radioSend 20 bytes at address 2040, out of range/],
    [20, /gave radioInit 128 bytes/],
    [21, /gave serialWrite -1 bytes/],
    [22, /filled its timers table/],
    [23, /stored out of range, to address 2048/],
  ])(
    "way %i stops the run with the mote, the time and the cause, and touches no other mote",
    async (payload, cause) => {
      const world = await worldOf({ ...base, payload });
      world.kernel.runUntil(0.9e9);
      const { memories } = world.motes;
      const memoryOf = (node) => memories.copyOf(node, 256, memories.coreOf(node).memoryBytes - 256, "test");
      const others = [0, 2];
      const before = others.map(memoryOf);
      const fault = await (async () => runToEnd(world))().catch((error) => error);
      expect(fault).toBeInstanceOf(FirmwareFault);
      expect(fault.message).toMatch(/^mote 1 at (0\.9999|1\.0000)\d\d s: the firmware .*, in onAlarm$/);
      expect(fault.message).toMatch(cause);
      expect(others.map(memoryOf)).toEqual(before);
      expect([0, 2].map((mote) => world.motes.read(mote, "canaryValue"))).toEqual([0x600d600d, 0x600d600d]);
    },
  );

  test("the last word of memory is in range, and an exported variable can be read", async () => {
    const world = await worldOf({ ...base, payload: 25 });
    runToEnd(world);
    expect([0, 1, 2].map((mote) => world.motes.read(mote, "alarms"))).toEqual([1, 1, 1]);
  });

  test("a debug build's abort names its file and line on both engines", async () => {
    const debugBuild = await buildFixture("misbehave", { debug: true });
    for (const engine of ["shared", "isolated"]) {
      await expect(quietRun({ ...base, firmware: debugBuild, payload: 24, engine })).rejects.toThrow(
        /aborted at misbehave.as.ts:\d+:\d+: zero is not one/,
      );
    }
  });

  test("the command exits 1 with one line", () => {
    const { status, stderr } = motesim("run", "--app", "beacon", "--firmware", firmware, "--payload", 16);
    expect(status).toBe(1);
    expect(stderr).toMatch(/^error: mote 1 at .* kept running .*\n$/);
  });

  test("a file that is no image is refused as bad input", async () => {
    await expect(quietRun({ firmware: fileWith("hello") })).rejects.toThrow(/is not a WebAssembly module/);
    const bytes = readFileSync(firmware);
    await expect(quietRun({ firmware: fileWith(bytes.subarray(0, -18)) })).rejects.toThrow(/is not a motesim image/);
    bytes[bytes.length - 8] = 2;
    await expect(quietRun({ firmware: fileWith(bytes) })).rejects.toThrow(/uses platform interface 2/);
  });
});

test.each([
  [
    "export function onBoot(): void { store<usize>(8, changetype<usize>(new Array<i32>(load<i32>(16)))); }",
    /allocate nothing/,
  ],
  ["declare function launch(): void;\nexport function onBoot(): void { launch(); }", /imports "main.launch"/],
  ["export function start(): void {}", /must export a function named onBoot/],
  ["export function onBoot(): void { missing(); }", /does not compile[\s\S]*missing/],
])("firmware build refuses %s", (source, message) => {
  const { status, stderr } = motesim(
    "firmware",
    "build",
    fileWith(source, "main.ts"),
    "--out",
    scratchPath("image.wasm"),
  );
  expect(stderr).toMatch(message);
  expect(status).toBe(2);
});

test("a crystal's time of a tick is the moment that it gets there, to the end of the longest run", () => {
  const models = fc.record({
    tickHz: fc.constantFrom(1e6, 32_768),
    driftPpm: fc.nat(1000),
    wanderPpm: fc.nat(100),
    wanderPeriodS: fc.integer({ min: 1, max: 1e6 }),
  });
  fc.assert(
    fc.property(models, fc.nat(), fc.nat(8.9e6), (model, seed, seconds) => {
      const crystals = new Crystals(model, new Random(seed, "test"), [{}]);
      const tick = crystals.ticksAt(0, seconds * 1e9) + 1;
      expect(crystals.ticksAt(0, crystals.timeOfNs(0, tick))).toBe(tick);
      expect(crystals.ticksAt(0, crystals.timeOfNs(0, tick) - 200)).toBe(tick - 1);
      const ppmBound = model.driftPpm + model.wanderPpm;
      expect(Math.abs(tick - crystals.ticksAt(0, 0) - seconds * model.tickHz)).toBeLessThanOrEqual(
        seconds * model.tickHz * ppmBound * 1e-6 + 2,
      );
    }),
    { numRuns: 500 },
  );
});

import { expect, test } from "vitest";
import loadWabt from "wabt";
import { deriveTimed } from "../../../host/mote/derive-timed.js";
import { INSTRUCTIONS_PER_OPERATION } from "../../../host/mote/processor.js";
import { nodeRowOf } from "../../../host/scenario/node-rows.js";
import { rowOf } from "../../../host/scenario/row.js";
import { mean, quietRun, runToEnd, seedsTo, worldOf } from "../../support/worlds.js";

const wabt = await loadWabt();

test.each([0, 1, 7, 100])("a loop of %i turns counts exactly the operations that run", (turns) => {
  const text = `(module (memory (export "memory") 1) (func (export "onReceive") (param $left i32) (local $odd i32)
    (block $done (loop $again
      (br_if $done (i32.eqz (local.get $left)))
      (if (i32.and (local.get $left) (i32.const 1)) (then (local.set $odd (i32.add (local.get $odd) (i32.const 1)))))
      (local.set $left (i32.sub (local.get $left) (i32.const 1)))
      (br $again)))))`;
  let counted = 0;
  const timed = deriveTimed(wabt.parseWat("loop", text).toBinary({}).buffer, 8192);
  const pause = (operations) => {
    counted += operations;
  };
  new WebAssembly.Instance(new WebAssembly.Module(timed), { hal: { pause } }).exports.onReceive(turns);
  expect(counted).toBe(3 * (turns + 1) + 9 * turns + 4 * Math.ceil(turns / 2));
});

test("work costs its time at the active current", async () => {
  const settings = { nodes: 8, area: 40, packets: 10, processor: "wasm3", processor_mips: 20 };
  const [free, paid] = [await worldOf({ ...settings, energy: { processor_active_ma: 0 } }), await worldOf(settings)];
  for (const world of [free, paid]) runToEnd(world);
  const workS = (paid.motes.operationsBy[3] * INSTRUCTIONS_PER_OPERATION.wasm3) / 20e6;
  expect(workS).toBeGreaterThan(0.01);
  expect((nodeRowOf(paid, 3).processor_mj - nodeRowOf(free, 3).processor_mj) / (workS * 3.3 * 3)).toBeCloseTo(1, 2);
});

test("a saturated sender gets slower by just its work", async () => {
  const settings = { app: "saturate", nodes: 2, area: 1, duration: 100 };
  const world = await worldOf({ ...settings, processor: "wamr", processor_mips: 10 });
  runToEnd(world);
  const workS = (world.motes.operationsBy[1] * INSTRUCTIONS_PER_OPERATION.wamr) / 10e6;
  const [slowed, instant] = [rowOf(world).frames_sent, (await quietRun(settings)).frames_sent];
  // Some of the work overlaps with the radio's.
  expect(slowed).toBeLessThan(instant * (1 - workS / 100 / 3));
  expect(slowed).toBeGreaterThan(instant * (1 - workS / 100));
});

test("both engines agree through reboots, and asking a busy mote for its time changes nothing", async () => {
  const events = seedsTo(20).map((step) => ({ type: "reboot", node: 1 + (step % 5), at: 20 + 7.001 * step }));
  const settings = { nodes: 6, area: 40, packets: 30, processor: "wasm3", events };
  const watched = await worldOf({ ...settings, engine: "isolated" });
  while (watched.kernel.step(watched.workload.span.endNs))
    for (const node of [0, 1, 2]) watched.motes.read(node, "networkTicks");
  runToEnd(watched);
  expect(rowOf(watched)).toEqual(await quietRun(settings));
});

test("with slow receivers, the ledger still counts just what reaches the sink's serial line", async () => {
  const world = await worldOf({ packets: 20, processor: "wamr", processor_mips: 5 });
  const arrived = new Set();
  world.trace.serial.subscribe((_node, bytes) => arrived.add(bytes.subarray(0, 6).join()));
  runToEnd(world);
  expect(arrived.size).toBeGreaterThan(100);
  expect(rowOf(world).delivered).toBe(arrived.size);
});

test.each([
  [{ scheduler: "tdma" }, "wasm2c"],
  [{ scheduler: "tdma" }, "wasm3"],
  [{ scheduler: "tdma", setup: "air", radio: "ieee802154" }, "wasm3"],
  [{ mac: "lpl", traffic: "periodic", duration: 600 }, "wasm3"],
  [{ mac: "ri", traffic: "periodic", duration: 600 }, "wasm3"],
])("%j keeps its timing under %s", async (settings, processor) => {
  const yieldOf = async (more) =>
    mean(
      await Promise.all(
        seedsTo(2).map(async (seed) => (await quietRun({ nodes: 20, area: 80, seed, ...settings, ...more })).yield),
      ),
    );
  expect(await yieldOf({ processor })).toBeGreaterThan(0.97 * (await yieldOf({})));
});

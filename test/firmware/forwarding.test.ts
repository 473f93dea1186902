import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TraceEvent } from "../../firmware/abi/interface.js";
import { Setting } from "../../firmware/abi/settings.js";
import { rowOf } from "../../host/scenario/row.js";
import { buildFixture, gainFile, mean, quietRun, recordFrames, runToEnd, worldOf } from "../support/worlds.js";

const SURE = 2 ** 20;
const LIGHT = { packets: 1, deadline: 400, csma: { retries: 30 } };

/** By the definition: the chance that each takes it is its own, times that of all before it failing. */
function outcomeOf(candidates, members) {
  let [reaches, delivery, weightedDelay] = [1, 0, 0];
  for (const { takes, delivers, delay } of candidates.filter((_, index) => members & (1 << index))) {
    const delivered = (reaches * takes * delivers) / SURE ** 2;
    [reaches, delivery, weightedDelay] = [
      reaches * (1 - takes / SURE),
      delivery + delivered,
      weightedDelay + delivered * delay,
    ];
  }
  return { delivery, delay: weightedDelay / delivery };
}

test("dsf's sequence has the least delay above the floor, or else the best delivery, as brute force finds", async () => {
  const module = new WebAssembly.Module(readFileSync(await buildFixture("sequence", { memoryBytes: 2 ** 18 })));
  const { exports } = new WebAssembly.Instance(module, { hal: { trace() {} } });
  exports._start();
  const chance = fc.integer({ min: SURE / 4, max: SURE });
  const candidate = fc.record({ takes: chance, delivers: chance, delay: fc.integer({ min: 16, max: 2000 }) });
  fc.assert(
    fc.property(
      fc.array(candidate, { minLength: 1, maxLength: 9, size: "max" }),
      fc.nat(100),
      (candidates, percent) => {
        for (const { takes, delivers, delay } of candidates) exports.add(takes, delivers, delay);
        const floor = percent / 100;
        const chosen = outcomeOf(candidates, exports.choose(Math.round(floor * SURE)));
        const all = Array.from({ length: 2 ** candidates.length - 1 }, (_, index) => outcomeOf(candidates, index + 1));
        const bestDelivery = Math.max(...all.map((one) => one.delivery));
        expect(chosen.delivery).toBeGreaterThan(Math.min(floor, bestDelivery) - 1e-4);
        const delays = all.filter((one) => one.delivery >= floor + 1e-4).map((one) => one.delay);
        expect(chosen.delay).toBeLessThan(Math.min(...delays) + 0.1);
      },
    ),
    { numRuns: 500 },
  );
});

test("on perfect links dsf delivers at the earliest slot that any path allows", () => {
  const links = fc.array(fc.tuple(fc.nat(7), fc.nat(7)), { maxLength: 10 });
  return fc.assert(
    fc.asyncProperty(links, fc.nat(1e6), async (extra, seed) => {
      const pairs = [...[1, 2, 3, 4, 5, 6, 7].map((node) => [node - 1, node]), ...extra.filter(([a, b]) => a !== b)];
      const world = await worldOf({
        ...LIGHT,
        scheduler: "dsf",
        seed,
        topology: gainFile(pairs.map((pair) => [...pair, -60])),
      });
      runToEnd(world);
      const wakes = world.motes.all.map((mote) => mote.config[Setting.WakeSlot]);
      const earliestFrom = (source) => {
        const readyAt = wakes.map((_, node) => (node === source ? 1 : Number.POSITIVE_INFINITY));
        for (const _pass of wakes) {
          for (const [from, to] of pairs.flatMap((pair) => [pair, pair.toReversed()])) {
            if (from !== 0 && Number.isFinite(readyAt[from]))
              readyAt[to] = Math.min(readyAt[to], readyAt[from] + ((((wakes[to] - readyAt[from]) % 20) + 20) % 20));
          }
        }
        return readyAt[0];
      };
      expect(rowOf(world).delay_slots).toBeCloseTo(mean([1, 2, 3, 4, 5, 6, 7].map(earliestFrom)), 9);
    }),
    { numRuns: 30 },
  );
});

test.each([1, 2, 3])(
  "ddf sends to the candidate that wakes first, and to the other if that fails (seed %i)",
  async (seed) => {
    const diamond = gainFile([
      [0, 1, -60],
      [0, 2, -60],
      [1, 3, -60],
      [2, 3, -60],
    ]);
    const settings = { scheduler: "ddf", seed, topology: diamond, packets: 5, csma: { retries: 10 } };
    const world = await worldOf(settings);
    const frames = recordFrames(world);
    runToEnd(world);
    const wakeOf = (node) => world.motes.all[node].config[Setting.WakeSlot];
    const first = wakeOf(2) < wakeOf(1) ? 2 : 1;
    expect(
      new Set(frames.filter((frame) => frame.sender === 3 && frame.to !== 0xffff).map((frame) => frame.to)),
    ).toEqual(new Set([first]));
    expect(await quietRun({ ...settings, events: [{ type: "crash", node: first, at: 0.001 }] })).toMatchObject({
      delivered: 10,
      link_loss: 0,
    });
    expect(await quietRun({ ...settings, events: [{ type: "crash", node: [1, 2], at: 0.001 }] })).toMatchObject({
      link_loss: 5,
    });
  },
);

test("on poor links dsf adds forwarders until it reaches its floor", async () => {
  const relays = [1, 2, 3, 4];
  const topology = gainFile(
    relays.flatMap((relay) => [
      [0, relay, -60],
      [relay, 5, -99.8],
    ]),
  );
  const lossAt = async (delivery_floor) => {
    const world = await worldOf({
      scheduler: "dsf",
      topology,
      packets: 1,
      rounds: 300,
      delivery_floor,
      csma: { retries: 0, cca_dbm: -100 },
    });
    const taken = new Set();
    world.trace.firmware.subscribe(
      (_node, event, origin, number) => event === TraceEvent.PacketQueued && origin === 5 && taken.add(number),
    );
    runToEnd(world);
    return 300 - taken.size;
  };
  expect(await lossAt(0)).toBeGreaterThan(50);
  expect(await lossAt(0.99)).toBeLessThan(10);
});

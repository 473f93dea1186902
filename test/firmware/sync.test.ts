import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Setting } from "../../firmware/abi/settings.js";
import { buildFixture, gainFile, lineFile, quietRun, recordFrames, runToEnd, worldOf } from "../support/worlds.js";

describe("the software clock", async () => {
  const module = new WebAssembly.Module(readFileSync(await buildFixture("clock")));
  function boot(counterAtBoot) {
    const mote = { ticks: 0 };
    const { exports } = new WebAssembly.Instance(module, {
      hal: {
        clockTicks: () => (counterAtBoot + mote.ticks) | 0,
        config: (key) => (key === Setting.MostSkewQ32 ? 2 ** 24 : 0),
      },
    });
    exports._start();
    return Object.assign(mote, exports);
  }

  test("never runs backwards and wakes on time, however it is set and wherever the counter wraps", () => {
    const change = fc.record({
      waitTicks: fc.nat(2 ** 30),
      errorTicks: fc.integer({ min: -1e7, max: 1e7 }),
      skewQ32: fc.integer({ min: -(2 ** 24), max: 2 ** 24 }),
    });
    fc.assert(
      fc.property(fc.integer(), fc.array(change, { maxLength: 30, size: "max" }), (counterAtBoot, changes) => {
        const mote = boot(counterAtBoot);
        mote.markSynchronised();
        let latest = 0n;
        const read = () => {
          const time = mote.now();
          expect(time).toBeGreaterThanOrEqual(latest);
          latest = time;
          return time;
        };
        for (const { waitTicks, errorTicks, skewQ32 } of changes) {
          mote.setEstimate(BigInt(mote.ticks), read() + BigInt(errorTicks), BigInt(skewQ32));
          for (let tick = 0; tick < 4; tick++, mote.ticks++) read();
          const target = read() + BigInt(waitTicks + 8);
          mote.ticks = Number(mote.toLocal(target)) - 3;
          expect(read()).toBeLessThan(target);
          mote.ticks += 3;
          expect(read()).toBeGreaterThanOrEqual(target);
        }
      }),
    );
  });

  test("the keyed hash gives SipHash-2-4's published values", () => {
    const mote = boot(0);
    new Uint8Array(mote.memory.buffer, mote.scratch.value).set([...Array(15).keys()]);
    const tagOf = (length) =>
      BigInt.asUintN(64, mote.sipHash(0x0706050403020100n, 0x0f0e0d0c0b0a0908n, mote.scratch.value, length));
    expect([tagOf(0), tagOf(15)]).toEqual([0x726fdb47dd0e0e31n, 0xa129ca6149be45e5n]);
  });

  test("a fast clock is slowed until it has lost its error", () => {
    const mote = boot(0);
    mote.markSynchronised();
    mote.ticks = 10_000;
    mote.setEstimate(10_000n, 9000n, 0n);
    const readings = [10_000, 11_000, 12_000, 20_000].map((ticks) => Object.assign(mote, { ticks }).now());
    expect(readings).toEqual([10_000n, 10_500n, 11_000n, 19_000n]);
  });

  test("the integer regression agrees with floating-point least squares over the last 8 pairs", () => {
    const jitters = fc.array(fc.integer({ min: -200, max: 200 }), { minLength: 2, maxLength: 20 });
    fc.assert(
      fc.property(
        fc.integer({ min: 1e4, max: 2e9 }),
        fc.integer({ min: -1000, max: 1000 }),
        fc.integer(),
        jitters,
        (gapTicks, ppm, offset, noise) => {
          fc.pre(gapTicks > 1e6 || noise.length > 7);
          const mote = boot(0);
          const pairs = noise.map((jitter, index) => [
            1e12 + index * gapTicks,
            Math.round(offset + index * gapTicks * ppm * 1e-6 + (gapTicks > 1e6 ? jitter : 0)),
          ]);
          for (const [local, ahead] of pairs) mote.add(BigInt(local), BigInt(local + ahead));
          const last = pairs.slice(-8);
          const average = (of) => last.reduce((sum, pair) => sum + of(pair), 0) / last.length;
          const [meanLocal, meanAhead] = [average(([local]) => local), average(([, ahead]) => ahead)];
          const slope =
            average(([local, ahead]) => (local - meanLocal) * (ahead - meanAhead)) /
            average(([local]) => (local - meanLocal) ** 2);
          const next = last.at(-1)[0] + gapTicks;
          const expected = meanAhead + slope * (next - meanLocal);
          expect(Math.abs(Number(mote.estimateAt(BigInt(next))) - next - expected)).toBeLessThan(
            4 + 4e-6 * Math.abs(expected - meanAhead),
          );
        },
      ),
      { numRuns: 300 },
    );
  });
});

describe("ftsp", () => {
  const DAY = { sync: "ftsp", rounds: 432, packets: 5, nodes: 15, area: 80 };
  const clocksOf = (world) =>
    world.motes.all
      .filter((mote) => mote.isPowered)
      .map((mote) => Number(world.motes.read(mote.address, "networkTicks")));
  const spread = (values) => Math.max(...values) - Math.min(...values);

  test("over a day at 40 ppm, yield holds with ftsp and falls with none", async () => {
    const perfect = await quietRun({ ...DAY, sync: "none", clock: { drift_ppm: 0 } });
    const [ftsp, none] = [await quietRun(DAY), await quietRun({ ...DAY, sync: "none" })];
    expect(Math.abs(ftsp.yield - perfect.yield)).toBeLessThan(0.01);
    expect(ftsp.late).toBe(0);
    expect(ftsp.sync_error_us).toBeLessThan(5);
    expect(none.yield).toBeLessThan(0.7 * perfect.yield);
  });

  test("with none, the error is what the crystals' drifts add up to", async () => {
    const world = await worldOf({ topology: lineFile(2), sync: "none", packets: 1, rounds: 50 });
    runToEnd(world);
    const [a, b] = [0, 1].map(
      (node) => world.motes.crystals.ticksAt(node, 5e12) - world.motes.crystals.ticksAt(node, 0),
    );
    expect(world.metrics.syncError.meanUs() / Math.abs(a - b)).toBeCloseTo(1, 2);
  });

  test("5 hops at 32 kHz stay within a few ticks, as on real motes", async () => {
    const world = await worldOf({
      sync: "ftsp",
      topology: lineFile(6),
      packets: 1,
      rounds: 100,
      clock: { tick_hz: 32_768 },
    });
    runToEnd(world);
    expect(spread(clocksOf(world))).toBeLessThanOrEqual(6);
  });

  test("it follows a drift that wanders", async () => {
    const settings = {
      sync: "ftsp",
      topology: lineFile(4),
      packets: 1,
      rounds: 200,
      clock: { drift_ppm: 0, wander_ppm: 10, wander_period_s: 20_000 },
    };
    const [ftsp, none] = [await quietRun(settings), await quietRun({ ...settings, sync: "none" })];
    expect(ftsp.sync_error_us).toBeLessThan(none.sync_error_us / 50);
  });

  test.each([1, 2, 3])(
    "when the root dies the lowest survivor takes over, and no clock runs backwards (seed %i)",
    async (seed) => {
      const ring = gainFile([0, 1, 2, 3, 4].map((node) => [node, (node + 1) % 5, -60]));
      const world = await worldOf({ sync: "ftsp", topology: ring, sink: 3, packets: 1, rounds: 50, seed });
      const frames = recordFrames(world);
      world.kernel.at(3000e9, () => world.motes.halt(0));
      const latest = [0, 0, 0, 0, 0];
      while (world.kernel.step(world.workload.span.endNs)) {
        for (const node of [1, 2, 3, 4]) {
          const time = Number(world.motes.read(node, "networkTicks"));
          if (time < latest[node]) throw new Error(`the clock of mote ${node} ran backwards`);
          latest[node] = time;
        }
      }
      const beacons = frames.filter((frame) => frame.to === 0xffff && frame.startS > 9000);
      expect(new Set(beacons.map((frame) => frame.bytes.readUInt16LE(18)))).toEqual(new Set([1]));
      expect(spread(clocksOf(world))).toBeLessThan(20);
    },
  );
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { run } from "../../host/index.js";
import { cliqueFile, gainFile, lineFile, mean, quietRun, quietSimulation, seedsTo } from "../support/worlds.js";

const PROTOCOLS = ["pulse", "ftsp", "cristian", "berkeley", "ntp", "average"];
const ringFile = (nodes) => gainFile([...Array(nodes).keys()].map((node) => [node, (node + 1) % nodes, -60]));
const clocksOf = (simulation) =>
  simulation.motes.filter((mote) => mote.isOn).map((mote) => Number(mote.read("networkTicks")));
const spread = (values) => Math.max(...values) - Math.min(...values);
const drifting = (ppms) => ppms.map((drift_ppm, node) => ({ node, drift_ppm }));

/** How much faster than true time a mote's network time runs over the next 1,000 s. */
function ratePpm(simulation, node) {
  const before = Number(simulation.mote(node).read("networkTicks"));
  simulation.runUntil(simulation.nowS + 1000);
  return (Number(simulation.mote(node).read("networkTicks")) - before - 1e9) / 1000;
}

describe.each(PROTOCOLS)("%s", (sync) => {
  test("no synchronised clock runs backwards, through root failure, reboots and counter wrap", () => {
    const fault = fc.record({
      node: fc.nat(4),
      at: fc.integer({ min: 1, max: 5000 }),
      downS: fc.integer({ min: 1, max: 2000 }),
    });
    const scenarios = fc.record({
      seed: fc.nat(1e6),
      rootDiesAt: fc.integer({ min: 10, max: 4000 }),
      faults: fc.array(fault, { maxLength: 3 }),
      gainDb: fc.constantFrom(-60, -99.5),
      app: fc.constantFrom("sync", "collect"),
    });
    return fc.assert(
      fc.asyncProperty(scenarios, async ({ seed, rootDiesAt, faults, gainDb, app }) => {
        const simulation = await quietSimulation({
          app,
          sync,
          seed,
          sink: 3,
          topology: gainFile([0, 1, 2, 3, 4].map((node) => [node, (node + 1) % 5, gainDb])),
          // Longer than a 1 MHz counter takes to wrap.
          ...(app === "sync" ? { duration: 6000 } : { packets: 1, rounds: 30 }),
          events: [
            { type: "crash", node: 0, at: rootDiesAt },
            ...faults.map(({ node, at, downS }) => ({ type: "crash", node, at, until: at + downS })),
          ],
        });
        const latest = simulation.motes.map(() => -1n);
        for (const { node, at, downS } of faults) simulation.at(at + downS, () => latest.fill(-1n, node, node + 1));
        while (simulation.nowS < 6000 && simulation.step()) {
          for (const [node, mote] of simulation.motes.entries()) {
            const time = mote.isOn ? mote.read("networkTicks") : -1n;
            if (time >= 0n && time < latest[node])
              throw new Error(`mote ${node} ran backwards at ${simulation.nowS} s`);
            latest[node] = time;
          }
        }
      }),
      { numRuns: 8 },
    );
  });

  test("the survivors keep one time after the root dies, and a rebooted mote gets it back", async () => {
    const events = [
      { type: "crash", node: 0, at: 3000 },
      { type: "reboot", node: 3, at: 6000 },
    ];
    const simulation = await quietSimulation({ app: "sync", sync, topology: ringFile(6), duration: 12_000, events });
    simulation.run();
    expect(spread(clocksOf(simulation))).toBeLessThan(50);
  });

  test.each(["preloaded", "air"])("holds the yield under the duty cycle with setup %s", async (setup) => {
    const row = await quietRun({ sync, setup, nodes: 12, area: 80, packets: 2, rounds: 100, csma: { retries: 30 } });
    expect(row.yield).toBeGreaterThan(0.995);
    expect(row.sync_error_us).toBeLessThan(500);
    expect(row.duty_cycle).toBeLessThan(0.056);
  });

  test("every mote sends one message an interval", async () => {
    const row = await quietRun({ app: "sync", sync, topology: lineFile(4), duration: 30_000 });
    expect(row.frames_sent / 4000).toBeCloseTo(1, 1);
    expect(row.sync_converge_s).toBeLessThan(1000);
  });
});

test("on a 20-hop line pulse has at most a fifth of ftsp's error, and ftsp about 1 µs at one hop", async () => {
  const errorOf = async (sync, nodes) =>
    mean(
      await Promise.all(
        seedsTo(3).map(
          async (seed) => (await quietRun({ app: "sync", sync, seed, topology: lineFile(nodes) })).sync_error_us,
        ),
      ),
    );
  expect(await errorOf("pulse", 21)).toBeLessThan((await errorOf("ftsp", 21)) / 5);
  expect(await errorOf("ftsp", 2)).toBeLessThan(1.5);
});

test("a run too short to converge says which motes its error leaves out", async () => {
  const warnings = [];
  const row = await run(
    { app: "sync", sync: "ftsp", topology: lineFile(21), duration: 600 },
    { onWarning: (text) => warnings.push(text) },
  );
  expect(row.sync_converge_s).toBeNull();
  expect(warnings.join()).toMatch(/gone without the time.*: .*20/);
});

describe("berkeley", () => {
  const BERKELEY = { app: "sync", sync: "berkeley" };

  test("sets every clock, the master's too, to the mean of the clocks", async () => {
    const settings = { topology: lineFile(4), clock: { drift_ppm: 0, offset_s: 0.02 } };
    const [left, synchronised] = [
      await quietSimulation({ app: "sync", sync: "none", ...settings }),
      await quietSimulation({ ...BERKELEY, ...settings }),
    ];
    for (const simulation of [left, synchronised]) simulation.runUntil(1500);
    expect(spread(clocksOf(left))).toBeGreaterThan(5000);
    for (const clock of clocksOf(synchronised)) expect(Math.abs(clock - mean(clocksOf(left)))).toBeLessThan(100);
  });

  test("ignores a wild clock, wherever it is, and survives its master", () => {
    const sound = fc.array(fc.integer({ min: -40, max: 40 }), { minLength: 5, maxLength: 5 });
    return fc.assert(
      fc.asyncProperty(
        sound,
        fc.nat(5),
        fc.constantFrom(-900, 400, 1000),
        fc.nat(1e6),
        async (ppms, wildAt, wildPpm, seed) => {
          const simulation = await quietSimulation({
            ...BERKELEY,
            seed,
            topology: ringFile(6),
            motes: drifting(ppms.toSpliced(wildAt, 0, wildPpm)),
          });
          simulation.runUntil(4000);
          expect(Math.abs(ratePpm(simulation, 2) - mean(ppms))).toBeLessThan(2);
          simulation.mote(0).crashAt(5000);
          simulation.runUntil(10_000);
          expect(Math.abs(ratePpm(simulation, 2) - mean(wildAt === 0 ? ppms : ppms.slice(1)))).toBeLessThan(2);
          expect(spread(clocksOf(simulation))).toBeLessThan(200);
        },
      ),
      { numRuns: 15 },
    );
  });
});

test("average has no master, and leaves out a faulty clock", async () => {
  const simulation = await quietSimulation({
    app: "sync",
    sync: "average",
    topology: cliqueFile(6),
    motes: drifting([900, 30, 10, 20, 40, 25]),
  });
  simulation.runUntil(2000);
  const rate = ratePpm(simulation, 3);
  expect(rate).toBeGreaterThan(10);
  expect(rate).toBeLessThan(40);
  expect(spread(clocksOf(simulation))).toBeLessThan(20);
});

test.each(["cristian", "ntp"])("%s follows a UTC receiver, and a standby with another takes over", async (sync) => {
  const settings = {
    app: "sync",
    sync,
    topology: ringFile(6),
    duration: 40_000,
    events: [{ type: "crash", node: 2, at: 10_000 }],
  };
  const receivers = (node) => [{ node, utc_error_s: 0.001 }];
  const [both, one] = [
    await quietRun({ ...settings, motes: receivers([2, 5]) }),
    await quietRun({ ...settings, motes: receivers(2), clock: { wander_ppm: 5 } }),
  ];
  expect(both.sync_error_us).toBeLessThan(500);
  expect(one.sync_error_us).toBeGreaterThan(5000);
});

describe("ntp", () => {
  const NTP = { app: "sync", sync: "ntp" };
  const KEY = "000102030405060708090a0b0c0d0e0f";
  const STAMP_AT = 12;

  test.each(["request", "multicast", "symmetric"])("in %s mode it rides out a long cut", async (mode) => {
    const events = [{ type: "cut", from: 1, to: 2, at: 3000, until: 23_000 }];
    const simulation = await quietSimulation({
      ...NTP,
      ntp: { mode, key: KEY },
      topology: lineFile(4),
      duration: 26_000,
      events,
      motes: drifting([40, 0, -40, 10]),
    });
    simulation.runUntil(22_999);
    // The crystals alone would have parted by 1.6 s.
    expect(spread(clocksOf(simulation))).toBeLessThan(2000);
    simulation.run();
    expect(spread(clocksOf(simulation))).toBeLessThan(20);
  });

  test("it turns to another source when its own falls silent", async () => {
    const diamond = gainFile([
      [0, 1, -60],
      [0, 2, -60],
      [1, 3, -60],
      [2, 3, -60],
    ]);
    for (const node of [1, 2]) {
      const row = await quietRun({
        ...NTP,
        topology: diamond,
        clock: { wander_ppm: 10, wander_period_s: 20_000 },
        events: [{ type: "crash", node, at: 2000 }],
      });
      expect(row.sync_error_us).toBeLessThan(100);
    }
  });

  /** The client's error after it has been fed the server's own frames, changed by `forge`, with the server gone. */
  async function errorAfterForgery(ntp, seed, forge) {
    const simulation = await quietSimulation({
      ...NTP,
      ntp,
      seed,
      topology: lineFile(2),
      clock: { drift_ppm: 0, offset_s: 0 },
    });
    const recorded = [];
    simulation.onFrame(({ node, bytes }) => node === "0" && recorded.push(Buffer.from(bytes)));
    simulation.runUntil(1000);
    simulation.mote(0).crashAt(1000);
    for (const [index, frame] of recorded.slice(-10).entries())
      simulation.mote(1).injectFrame(forge(frame, index), 1001 + 40 * index);
    simulation.runUntil(1500);
    return Math.abs(Number(simulation.mote(1).read("networkTicks")) - 1500e6);
  }

  const shifted = (ticks) => (frame, index) => {
    frame.writeUInt32LE((frame.readUInt32LE(STAMP_AT) + ticks) >>> 0, STAMP_AT);
    frame.writeUInt16LE(1000 + index, STAMP_AT + 8);
    return frame;
  };

  test("without a key, forged time is believed", async () => {
    expect(await errorAfterForgery({ mode: "multicast" }, 1, shifted(9e8))).toBeGreaterThan(1e6);
  });

  test("with a key, time that is forged, changed or replayed is refused", () => {
    const flipped = fc.tuple(fc.nat(200), fc.nat(7)).map(([place, bit]) => (frame) => {
      frame[STAMP_AT + (place % (frame.length - STAMP_AT))] ^= 1 << bit;
      return frame;
    });
    const forgeries = fc.oneof(
      fc.integer({ min: 2000, max: 2e9 }).map(shifted),
      flipped,
      fc.constant((frame) => frame),
    );
    return fc.assert(
      fc.asyncProperty(
        fc.constantFrom("request", "multicast", "symmetric"),
        fc.nat(1e6),
        forgeries,
        async (mode, seed, forge) => {
          expect(await errorAfterForgery({ mode, key: KEY }, seed, forge)).toBeLessThan(50);
        },
      ),
      { numRuns: 60 },
    );
  });
});

// The formulas are those of docs/macs.md, worked out from the tossim profile's constants and not from the code.

import { describe, expect, test } from "vitest";
import { cliqueFile, gainFile, lineFile, quietRun, quietSimulation } from "../support/worlds.js";

const symbols = (count) => count / 65_536;
const TURNAROUND = symbols(11);
const FRAME = symbols(12 + 2 * (28 + 13) + 34);
const EXCHANGE = FRAME + 2 * TURNAROUND;
const MEAN_BACKOFF = symbols(329.5);
const LONGEST_BACKOFF = symbols(640);
const FIRST_SAMPLE = 320e-6;
const CHECK = 2 * TURNAROUND + FIRST_SAMPLE;
const INVITATION = symbols(12 + 2 * (2 + 13));
const WAKE_UP = INVITATION + 2 * TURNAROUND + FIRST_SAMPLE;
const GUARD = 0.01;
const SPREAD = 16 * EXCHANGE;
const IDLE_SLOT = 2 * GUARD + 2 * LONGEST_BACKOFF + EXCHANGE + SPREAD;

const FORMULAS = {
  csma: () => ({ idle: 1, perPacket: 0, latency: MEAN_BACKOFF + TURNAROUND + FRAME }),
  lpl: (wake) => ({
    idle: CHECK / wake,
    perPacket: CHECK + wake / 2 + 1.5 * EXCHANGE,
    latency: CHECK + wake / 2 + 1.5 * EXCHANGE,
  }),
  // Intervals uniform in 0.5 to 1.5 of the mean leave a mean wait of 13/24 of it.
  ri: (wake) => ({
    idle: WAKE_UP / wake,
    perPacket: (13 / 24) * wake + EXCHANGE,
    latency: (13 / 24) * wake + EXCHANGE,
  }),
  // A reading that comes while the receiver still listens goes at once.
  slot(wake) {
    const open = IDLE_SLOT - 2 * GUARD - LONGEST_BACKOFF - EXCHANGE;
    const send = MEAN_BACKOFF + TURNAROUND + FRAME;
    const waiting = (wake - open) / wake;
    return { idle: IDLE_SLOT / wake, perPacket: send, latency: waiting * ((wake - open) / 2 + SPREAD / 2) + send };
  },
};

const expectNear = (measured, formula) => expect(Math.abs(measured / formula - 1)).toBeLessThan(0.05);

describe.each([
  ["csma", 1],
  ["lpl", 0.1],
  ["lpl", 1],
  ["ri", 0.1],
  ["ri", 1],
  ["slot", 2],
  ["slot", 10],
])("%s, waking every %s s,", (mac, wake) => {
  const formula = FORMULAS[mac](wake);
  const settings = {
    mac,
    wake,
    scheduler: "bst",
    sync: "none",
    clock: { drift_ppm: 0 },
    traffic: "poisson",
    sinks_listen: false,
  };

  test("has the formula's duty cycle on an idle network", async () => {
    const row = await quietRun({ ...settings, topology: cliqueFile(4), interval: 8e6, duration: 1000 * wake });
    expect(row.generated).toBe(0);
    expectNear(row.duty_cycle, formula.idle);
  });

  test("has the formula's latency and duty cycle on a single link", async () => {
    const interval = 40 * wake;
    const simulation = await quietSimulation({
      ...settings,
      topology: lineFile(2),
      interval,
      duration: 4000 * interval,
    });
    const row = simulation.run();
    expect(row.yield).toBe(1);
    expectNear(row.latency_mean_s, formula.latency);
    expectNear(simulation.mote(1).result().duty_cycle, formula.idle + formula.perPacket / interval);
  });
});

const hiddenSenders = () => gainFile([1, 2, 3, 4].map((sender) => [0, sender, -60]));

describe.each(["slot", "lpl", "ri"])("with 4 senders, %s", (mac) => {
  test.each([0.02, 0.031, 0.05, 0.08, 0.125, 0.25, 0.5, 1, 2.048, 4])(
    "works or refuses at a wake of %s s",
    async (wake) => {
      for (const [topology, radio] of [
        [cliqueFile(5), "tossim"],
        [hiddenSenders(), "tossim"],
        [hiddenSenders(), "ieee802154"],
      ]) {
        const interval = Math.max(2, 20 * wake);
        const settings = { topology, radio, mac, wake, sinks_listen: false, traffic: "poisson", interval };
        const row = await quietRun({ ...settings, duration: 100 * interval }).catch((error) => error);
        if (mac === "slot" && wake < 0.05 && row instanceof Error)
          expect(row.message).toMatch(/too short.*Lengthen wake/);
        else expect(row.worst_node_yield).toBeGreaterThanOrEqual(0.97);
      }
    },
  );
});

describe("lpl with a phase lock", () => {
  const settings = {
    topology: lineFile(2),
    mac: "lpl",
    phase_lock: true,
    sinks_listen: false,
    traffic: "poisson",
    interval: 20,
  };

  test.each([0.5, 2])("needs a few strobes a packet, and waits no longer, at a wake of %s s", async (wake) => {
    const row = await quietRun({ ...settings, wake, duration: 20_000, interval: 40 });
    expect(row.yield).toBe(1);
    expect(row.frames_sent / row.delivered).toBeLessThan(8);
    expect(row.latency_mean_s).toBeLessThan(0.6 * wake);
  });

  test("finds the new phase of a neighbour that has rebooted", async () => {
    const row = await quietRun({
      ...settings,
      wake: 1,
      duration: 20_000,
      events: [{ type: "reboot", node: 0, at: 1000 }],
    });
    expect(row.yield).toBe(1);
    expect(row.frames_sent / row.delivered).toBeLessThan(8);
  });
});

test.each(["lpl", "ri"])("%s refuses an interval shorter than one wake-up", (mac) =>
  expect(quietRun({ mac, wake: 0.003 })).rejects.toThrow(/wake 0.003 s is too short/),
);

test.each(["lpl", "ri"])("the wake interval that %s picks lives about as long as the best of a range", async (mac) => {
  const lifetimeAt = async (wake) => {
    let sum = 0;
    for (const seed of [1, 2, 3])
      sum += (await quietRun({ mac, seed, traffic: "periodic", interval: 30, duration: 900, ...(wake && { wake }) }))
        .lifetime_days;
    return sum;
  };
  const others = [];
  for (const wake of [0.05, 0.1, 0.2, 0.4, 0.8]) others.push(await lifetimeAt(wake));
  expect(await lifetimeAt()).toBeGreaterThan(0.9 * Math.max(...others));
});

test.each(["csma", "lpl", "ri"])("%s carries the paper's tasks too, each in its own round", async (mac) => {
  const simulation = await quietSimulation({
    mac,
    topology: lineFile(4),
    packets: 3,
    rounds: 3,
    csma: { retries: 30 },
  });
  simulation.runUntil(199);
  expect(simulation.result().delivered).toBe(9);
  expect(simulation.run()).toMatchObject({ yield: 1, scheduler: null, ceiling: null });
});

test.each([
  ["lpl", "pulse"],
  ["lpl", "cristian"],
  ["ri", "pulse"],
])("%s carries the broadcasts of %s", async (mac, sync) => {
  expect((await quietRun({ mac, sync, traffic: "periodic", duration: 1200 })).sync_error_us).toBeLessThan(30);
});

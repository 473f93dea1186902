import { describe, expect, test } from "vitest";
import { TraceEvent } from "../../firmware/abi/interface.js";
import { Setting } from "../../firmware/abi/settings.js";
import { schedule } from "../../host/index.js";
import { rowOf } from "../../host/scenario/row.js";
import { gainFile, lineFile, mean, quietRun, recordFrames, runToEnd, worldOf } from "../support/worlds.js";

const SYMBOL_S = 1 / 65_536;
const PERFECT_CLOCKS = { clock: { drift_ppm: 0, jitter_us: 0 } };
const isData = (frame) => frame.to !== 0xffff;
const packetOf = (frame) => ({ origin: frame.bytes.readUInt16LE(10), number: frame.bytes.readUInt32LE(12) });

async function framesOf(settings) {
  const world = await worldOf(settings);
  const frames = recordFrames(world);
  runToEnd(world);
  return { world, frames, row: rowOf(world) };
}

describe("frames", () => {
  test("a unicast is an 802.15.4 data frame that asks for an ack", async () => {
    const { frames } = await framesOf({ app: "saturate", topology: lineFile(2), duration: 0.1 });
    const { bytes } = frames[1];
    expect(bytes).toHaveLength(9 + 28);
    expect([...bytes.subarray(0, 16)]).toEqual([
      0x61,
      0x88,
      (frames[0].bytes[2] + 1) & 255,
      0x22,
      0,
      0,
      0,
      1,
      0,
      0x34,
      1,
      0,
      1,
      0,
      0,
      0,
    ]);
  });

  test("a broadcast does not ask for one", async () => {
    const { frames } = await framesOf({ app: "beacon", topology: lineFile(2), duration: 1.1 });
    expect([...frames[0].bytes.subarray(0, 2), ...frames[0].bytes.subarray(5, 7)]).toEqual([0x41, 0x88, 0xff, 0xff]);
  });
});

describe("CSMA", () => {
  test("a lone sender backs off 20 to 639 symbols, evenly", async () => {
    const { frames } = await framesOf({ app: "saturate", topology: lineFile(2), duration: 100, ...PERFECT_CLOCKS });
    const backoffs = frames
      .slice(1)
      .map((frame, index) => Math.round((frame.startS - frames[index].startS) / SYMBOL_S) - 150);
    expect([Math.min(...backoffs), Math.max(...backoffs)]).toEqual([20, 639]);
    expect(Math.abs(mean(backoffs) - 329.5)).toBeLessThan(5);
  });

  test.each([0, 3, 7])(
    "with %i retries and no way back for acks, each packet goes out once more than that, and counts once",
    async (retries) => {
      const { frames, row } = await framesOf({
        app: "saturate",
        topology: gainFile([[1, 0, -60, null]]),
        duration: 20,
        csma: { retries },
      });
      const triesOf = (number) => frames.filter((frame) => packetOf(frame).number === number);
      for (const number of [0, 1, 50]) {
        expect(triesOf(number)).toHaveLength(retries + 1);
        expect(new Set(triesOf(number).map((frame) => frame.bytes[2])).size).toBe(1);
      }
      expect(row.delivered).toBeGreaterThanOrEqual(row.generated - 1);
      expect(row.delivered).toBeLessThanOrEqual(row.generated);
    },
  );

  test("lost acks bring no duplicates, and wrapping sequence numbers lose nothing", async () => {
    // The ack's coin comes up about 6 times in 10.
    const topology = gainFile([
      [2, 1, -60, -100.3],
      [1, 0, -60, -100.3],
    ]);
    const world = await worldOf({ topology, packets: 60, rounds: 12, csma: { retries: 30 } });
    const arrivals = [];
    world.trace.serial.subscribe((_node, bytes) => arrivals.push(Buffer.from(bytes).toString("hex", 0, 6)));
    runToEnd(world);
    expect(rowOf(world).frames_received).toBeGreaterThan(1.3 * 3 * 720);
    expect(arrivals).toHaveLength(2 * 720);
    expect(new Set(arrivals).size).toBe(2 * 720);
  });
});

describe("the slot MAC", () => {
  test.each([
    [{ scheduler: "sat" }],
    [{ scheduler: "sag", traffic: "walk" }],
    [{ scheduler: "sat", deadline: 70, rounds: 3, packets: 10 }],
  ])("sends only inside the guards of the receiver's slot: %j", async (settings) => {
    const { world, frames } = await framesOf({ ...settings, ...PERFECT_CLOCKS });
    const data = frames.filter(isData);
    expect(data.length).toBeGreaterThan(1000);
    const strays = data.filter(({ startS, to }) => {
      const isListening = (Math.floor(startS / 2) % 20) + 1 === world.motes.all[to].config[Setting.WakeSlot];
      return !isListening || startS % 2 < 0.01 || (startS % 2) + 128 * SYMBOL_S > 1.99;
    });
    expect(strays).toEqual([]);
  });

  test.each(["bst", "sat"])(
    "at a light load every packet keeps to %s's plan, also when rounds and periods do not line up",
    async (scheduler) => {
      const [deadline, period] = [93, 20];
      const settings = {
        topology: lineFile(5),
        scheduler,
        packets: 1,
        deadline,
        rounds: 25,
        csma: { retries: 30 },
        ...PERFECT_CLOCKS,
      };
      const { world, frames, row } = await framesOf(settings);
      expect(row.yield).toBe(1);
      const wakeSlots = world.motes.all.map((mote) => mote.config[Setting.WakeSlot]);
      const tasks = [1, 2, 3, 4].map((source) => ({ path: [4, 3, 2, 1, 0].slice(4 - source), deadline }));
      const arrivalSlots = [];
      for (let round = 0; round < 25; round++) {
        const firstListening = (wake) =>
          [...Array(period).keys()].find((gone) => (round * deadline + gone + 1 - wake) % period === 0) + 1;
        const planned = (await schedule({ period, activeSlot: wakeSlots.map(firstListening), tasks }, scheduler))
          .schedule;
        arrivalSlots.push(...planned.map((slots) => slots.at(-1)));
        for (const frame of frames.filter((one) => isData(one) && packetOf(one).number === round)) {
          const { origin } = packetOf(frame);
          expect(Math.ceil(frame.startS / 2) - round * deadline).toBe(planned[origin - 1][origin - frame.sender]);
        }
      }
      expect(row.delay_slots).toBeCloseTo(mean(arrivalSlots), 9);
    },
  );

  test("a relay holds exactly its buffer, and its own packets take none of it", async () => {
    // With these wake slots the relay hears everything before it can pass anything on.
    const world = await worldOf({ topology: lineFile(3), scheduler: "bst", buffer: 7, packets: 20 });
    runToEnd(world);
    expect(world.motes.all[0].config[Setting.WakeSlot]).not.toBe(world.motes.all[1].config[Setting.WakeSlot]);
    expect(world.metrics.ledger.fatesOf(1)).toMatchObject({ delivered: 20 });
    expect(world.metrics.ledger.fatesOf(2)).toMatchObject({ delivered: 7, overflow: 13 });
  });

  test("a packet that is due in the slot in which it arrives goes on at once", async () => {
    const row = await quietRun({
      topology: lineFile(6),
      scheduler: "bst",
      period: 1,
      deadline: 1,
      packets: 2,
      csma: { retries: 30 },
    });
    expect(row).toMatchObject({ yield: 1, delay_slots: 1 });
  });

  test("what does not fit in a slot waits for the next, and into the next round", async () => {
    const row = await quietRun({ topology: lineFile(2), packets: 400, deadline: 20, rounds: 2 });
    // One sender manages 136.7 frames a second, for 1.97 s of each round's one slot.
    expect(row.delivered + row.late).toBeGreaterThan(520);
    expect(row.delivered + row.late).toBeLessThan(560);
    expect(row.late).toBeGreaterThan(100);
    expect(row.stranded).toBe(800 - row.delivered - row.late);
  });

  test("tries made before a slot closes still count after it", async () => {
    const world = await worldOf({
      topology: gainFile([[1, 0, -60]]),
      packets: 100,
      slot: 0.05,
      deadline: 4000,
      ...PERFECT_CLOCKS,
    });
    const frames = recordFrames(world);
    let losses = 0;
    world.trace.firmware.subscribe((_node, event) => {
      if (event === TraceEvent.PacketLinkLoss) losses++;
    });
    world.kernel.at(1, () => world.motes.halt(0));
    runToEnd(world);
    expect([losses, frames.filter(isData).length]).toEqual([100, 400]);
  });

  test("a mote with little to send is awake for one slot in a period", async () => {
    const row = await quietRun({ topology: lineFile(4), packets: 1, deadline: 2000 });
    expect(row.duty_cycle).toBeGreaterThan(0.05);
    expect(row.duty_cycle).toBeLessThan(0.0505);
  });

  test("no slot length sticks, and one too short for a frame is refused", async () => {
    for (const slot of [0.03, 0.0333, 0.1, 0.977, 4, 600]) {
      for (const tick_hz of [1_000_000, 32_768]) {
        const row = await quietRun({
          topology: lineFile(3),
          slot,
          packets: 2,
          deadline: 400,
          scheduler: "bst",
          guard_s: Math.min(slot / 10, 3),
          clock: { tick_hz },
          csma: { retries: 30 },
        });
        expect(row.yield, `${slot} s at ${tick_hz} Hz`).toBe(1);
      }
    }
    await expect(quietRun({ slot: 0.01 })).rejects.toThrow(/too short/);
  });
});

import { expect, test } from "vitest";
import { cliqueFile, gainFile, linkRatios, quietRun, recordFrames, runToEnd, worldOf } from "../../support/worlds.js";

const STANDARD = { app: "saturate", radio: "ieee802154", noise: -107, duration: 100 };

// All reference figures are from ns-3 3.37's lr-wpan, by test/bench/ns3-saturate.cc over 100 s.
test.each([
  [-3, 0.0019, 0.0004],
  [-2, 0.1501, 0.095],
  [-1.5, 0.3941, 0.3155],
  [-1, 0.6583, 0.5943],
  [-0.5, 0.8451, 0.8102],
  [0, 0.9415, 0.9278],
  [1, 0.9952, 0.9939],
])("a lone link at %f dB SNR delivers and acks as on ns-3", async (snrDb, prr, ack) => {
  const ours = await linkRatios(gainFile([[0, 1, -107 + snrDb]]), STANDARD);
  expect(Math.abs(ours.prr - prr)).toBeLessThan(0.02);
  expect(Math.abs(ours.ack - ack)).toBeLessThan(0.02);
});

test.each([
  [1, 24_615, 24_615],
  [2, 31_754, 27_655],
  [4, 42_692, 30_960],
  [8, 58_175, 32_055],
  [16, 81_315, 29_112],
])("%i saturated senders send and deliver as on ns-3", async (senders, sent, received) => {
  const row = await quietRun({ ...STANDARD, topology: cliqueFile(senders + 1) });
  expect(Math.abs(row.frames_sent / sent - 1)).toBeLessThan(0.02);
  expect(Math.abs(row.frames_received / received - 1)).toBeLessThan(0.02);
});

test("a longer frame is lost as its length says", async () => {
  const link = gainFile([[0, 1, -107.5]]);
  const [short, long] = [
    await linkRatios(link, { ...STANDARD, payload: 13 }),
    await linkRatios(link, { ...STANDARD, payload: 103 }),
  ];
  // With 17 bytes of headers, 120 bytes are four times 30.
  expect(long.prr).toBeCloseTo(short.prr ** 4, 1);
  expect(long.prr).toBeLessThan(0.75);
});

test("an ack is a frame of its own, 12 symbols after the data, with its sequence number", async () => {
  const world = await worldOf({ ...STANDARD, duration: 1, topology: cliqueFile(2) });
  const frames = recordFrames(world);
  runToEnd(world);
  const [data, ack] = frames;
  expect([...ack.bytes]).toEqual([0x02, 0x00, data.bytes[2]]);
  expect(ack.sender).toBe(0);
  expect(ack.startS - data.startS).toBeCloseTo((6 + 9 + 28 + 2) * 32e-6 + 192e-6, 9);
});

test.each(["tossim", "ieee802154"])("on %s, motes on another channel neither hear nor disturb", async (radio) => {
  const withOthersOn = (channel) =>
    quietRun({
      ...STANDARD,
      radio,
      duration: 20,
      topology: cliqueFile(8),
      motes: [{ node: [2, 3, 4, 5, 6, 7], channel }],
    });
  const alone = await quietRun({ ...STANDARD, radio, duration: 20, topology: cliqueFile(2) });
  const apart = await withOthersOn(11);
  expect(apart.delivered).toBe(alone.delivered);
  expect(apart.cut_off_nodes).toBe(6);
  expect((await withOthersOn(26)).worst_node_yield).toBeGreaterThan(0);
});

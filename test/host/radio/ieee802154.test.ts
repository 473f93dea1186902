import { expect, test } from "vitest";
import { expectShare } from "../../support/chance.js";
import { cliqueFile, gainFile, linkRatios, quietRun, recordFrames, runToEnd, worldOf } from "../../support/worlds.js";

const STANDARD = { app: "saturate", radio: "ieee802154", noise: -107, duration: 100 };

const NS3_FRAMES = 25_000;

/** That a frame of so many bytes, headers included, has no bit wrong, by the standard's error rate for O-QPSK. */
function survivalOf(bytes, snrDb) {
  const choose = (n, k) => (k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);
  let sum = 0;
  for (let k = 2; k <= 16; k++) sum += (-1) ** k * choose(16, k) * Math.exp(20 * 10 ** (snrDb / 10) * (1 / k - 1));
  return (1 - ((8 / 15) * sum) / 16) ** (8 * bytes);
}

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
  const ours = await linkRatios(gainFile([[0, 1, -107 + snrDb]]), { ...STANDARD, duration: 500 });
  expectShare(ours.prr, prr, ours.sent, NS3_FRAMES);
  expectShare(ours.ack, ack, ours.sent, NS3_FRAMES);
  // At -3 dB ns-3 saw too few frames to tell their share from 0, and the formula has no noise of its own.
  expectShare(ours.prr, survivalOf(45, snrDb), ours.sent);
  expectShare(ours.ack, survivalOf(45 + 11, snrDb), ours.sent);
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
  for (const payload of [13, 103]) {
    const { prr, sent } = await linkRatios(link, { ...STANDARD, payload });
    expectShare(prr, survivalOf(17 + payload, -0.5), sent);
  }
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
  // On one channel, seven equal senders get equal shares.
  const together = await withOthersOn(26);
  expect(together.cut_off_nodes).toBe(0);
  expect(together.worst_node_yield).toBeGreaterThan(0.8 * together.yield);
});

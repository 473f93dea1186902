import { expect, test } from "vitest";
import { expectShare } from "../../support/chance.js";
import { dataPath, dataTest, readCsv } from "../../support/files.js";
import { cliqueFile, gainFile, linkRatios, quietRun, runToEnd, SATURATE, worldOf } from "../../support/worlds.js";

// All reference figures were measured on real TOSSIM (tinyos-main c4fcab72), each link over 20,000 frames.
test.each([
  [-94, 0.0046, 0.0004],
  [-93.5, 0.1676, 0.0707],
  [-93, 0.6182, 0.4854],
  [-92.5, 0.8989, 0.8536],
  [-92, 0.9832, 0.9741],
])("a lone link at %f dB delivers and acks as on TOSSIM", async (gainDb, prr, ack) => {
  const ours = await linkRatios(gainFile([[0, 1, gainDb]]), { duration: 500 });
  expectShare(ours.prr, prr, ours.sent, 20_000);
  expectShare(ours.ack, ack, ours.sent, 20_000);
});

dataTest("every constant-noise row of TOSSIM's link tables agrees within 0.02, and within its noise", async () => {
  const rows = ["link_prr.csv", "link_prr_const_fine.csv"].flatMap((file) =>
    readCsv(dataPath("tossim-measured", file)),
  );
  const constant = rows.filter((row) => row.noise === "const-98");
  expect(constant).toHaveLength(39);
  for (const row of constant) {
    const ours = await linkRatios(gainFile([[0, 1, row.gain_dbm]]));
    expect(Math.abs(ours.prr - row.prr), `${row.gain_dbm} dB`).toBeLessThan(0.02);
    expect(Math.abs(ours.ack - row.ack_ratio), `${row.gain_dbm} dB`).toBeLessThan(0.02);
    expectShare(ours.prr, row.received / row.sent, ours.sent, Number(row.sent), `${row.gain_dbm} dB`);
    expectShare(ours.ack, row.acked / row.sent, ours.sent, Number(row.sent), `${row.gain_dbm} dB`);
  }
});

function expectRates(row, sentPerS, deliveredPerS) {
  expect(Math.abs(row.frames_sent / 100 / sentPerS - 1)).toBeLessThan(0.05);
  expect(Math.abs(row.throughput_pps / deliveredPerS - 1)).toBeLessThan(0.05);
}

test.each([
  [1, 136.74, 136.74],
  [2, 253.16, 238.58],
  [4, 419.24, 300.87],
  [8, 631.78, 234.86],
  [16, 983.53, 112.19],
])("%i contending senders send and deliver as on TOSSIM", async (senders, sentPerS, deliveredPerS) => {
  expectRates(await quietRun({ ...SATURATE, topology: cliqueFile(senders + 1) }), sentPerS, deliveredPerS);
});

test.each([
  [-60, 130.9],
  [-70, 167.65],
])("hidden senders, the second at %i dB, deliver as on TOSSIM", async (gainDb, deliveredPerS) => {
  expectRates(
    await quietRun({
      ...SATURATE,
      topology: gainFile([
        [0, 1, -60],
        [0, 2, gainDb],
      ]),
    }),
    273.32,
    deliveredPerS,
  );
});

test("unlike TOSSIM, there is no ack over a missing reverse link or for a lost frame", async () => {
  expect(await linkRatios(gainFile([[1, 0, -60, null]]), { duration: 20 })).toMatchObject({
    ack: 0,
    prr: expect.closeTo(1, 2),
  });
  expect(await linkRatios(gainFile([[1, 0, -97, -60]]))).toMatchObject({ ack: 0, prr: 0 });
});

test("transmit power adds to the gain", async () => {
  const { prr } = await linkRatios(gainFile([[0, 1, -83]]), { power: -10 });
  expect(Math.abs(prr - 0.6182)).toBeLessThan(0.02);
});

test("weak frames add up: six that are each harmless spoil a link together", async () => {
  const withJammers = async (count) => {
    const jammers = Array.from({ length: count }, (_, index) => [2 + index, 0, -103, null]);
    const world = await worldOf({ ...SATURATE, duration: 20, topology: gainFile([[0, 1, -91], ...jammers]) });
    runToEnd(world);
    const { delivered, link_loss } = world.metrics.ledger.fatesOf(1);
    return delivered / (delivered + link_loss);
  };
  expect(await withJammers(1)).toBeGreaterThan(0.97);
  expect(await withJammers(6)).toBeLessThan(0.75);
});

import fc from "fast-check";
import loadHighs from "highs";
import { expect, test } from "vitest";
import { mostDeliverable } from "../../../host/planning/ceiling.js";
import { cliqueFile, lineFile, quietRun } from "../../support/worlds.js";

const highs = await loadHighs();

/** The definition, slot by slot, as a linear program. */
function byLinearProgram({ period, deadline, activeSlot, nextHops, packetsPerSource, bufferPackets, framesPerSlot }) {
  const slots = Array.from({ length: deadline }, (_, index) => index + 1);
  const moves = slots.flatMap((slot) =>
    nextHops.flatMap((others, from) =>
      others
        .filter((to) => (slot - activeSlot[to]) % period === 0)
        .map((to) => ({ name: `m_${from}_${to}_${slot}`, from, to, slot })),
    ),
  );
  const sum = (test, sign = "+") =>
    moves
      .filter(test)
      .map((move) => ` ${sign} ${move.name}`)
      .join("");
  const rows = nextHops.flatMap((_, node) => [
    ...slots.map((slot) => `0 none${sum((move) => move.to === node && move.slot === slot)} <= ${framesPerSlot}`),
    ...(node === 0
      ? []
      : [
          `0 none${slots.map((slot) => ` + own_${node}_${slot}`).join("")} <= ${packetsPerSource}`,
          ...slots.flatMap((slot) => [
            `held_${node}_${slot}${slot > 1 ? ` - held_${node}_${slot - 1}` : ""} - own_${node}_${slot}${sum((move) => move.to === node && move.slot === slot, "-")}${sum((move) => move.from === node && move.slot === slot)} = 0`,
            `held_${node}_${slot} <= ${bufferPackets}`,
          ]),
        ]),
  ]);
  return (
    Math.round(
      highs.solve(`Maximize\n0 none${sum((move) => move.to === 0)}\nSubject To\n${rows.join("\n")}\nEnd`)
        .ObjectiveValue,
    ) + 0
  );
}

test("the maximum flow equals a linear program of the definition", () => {
  const rounds = fc.integer({ min: 1, max: 4 }).chain((period) =>
    fc.record({
      period: fc.constant(period),
      deadline: fc.integer({ min: 1, max: 11 * period }),
      activeSlot: fc.array(fc.integer({ min: 1, max: period }), { minLength: 6, maxLength: 6 }),
      nextHops: fc.tuple(
        fc.constant([]),
        ...[1, 2, 3, 4, 5].map((node) =>
          fc.subarray(
            [0, 1, 2, 3, 4, 5].filter((other) => other !== node),
            { minLength: 1, maxLength: 3 },
          ),
        ),
      ),
      sinks: fc.constant([0]),
      packetsPerSource: fc.integer({ min: 1, max: 40 }),
      bufferPackets: fc.nat(8),
      framesPerSlot: fc.integer({ min: 1, max: 30 }),
    }),
  );
  fc.assert(
    fc.property(rounds, (round) => {
      expect(mostDeliverable(round)).toBe(byLinearProgram(round));
    }),
    { numRuns: 200 },
  );
});

test("a saturated sink takes 1,024 frames in each of its 5 slots", async () => {
  expect((await quietRun({ topology: cliqueFile(4), packets: 5000 })).ceiling).toBe(5120 / 15_000);
});

test("it is the same for every scheduler, and empty for walks", async () => {
  const settings = { topology: lineFile(5), buffer: 10 };
  const [bst, tdma] = [
    await quietRun({ ...settings, scheduler: "bst" }),
    await quietRun({ ...settings, scheduler: "tdma" }),
  ];
  expect(bst.ceiling).toBe(tdma.ceiling);
  expect(bst.ceiling).toBeLessThan(0.5);
  expect((await quietRun({ ...settings, traffic: "walk" })).ceiling).toBeNull();
});

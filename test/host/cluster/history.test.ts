import fc from "fast-check";
import { expect, test } from "vitest";
import { findInconsistency } from "../../../host/labs.js";

/** Tries every order, with and without each unanswered operation. */
function bruteForce(left, consistency, values = {}) {
  if (left.every(({ ended }) => ended === Infinity)) return true;
  return left.some((next) => {
    const value = values[next.key] ?? "";
    const mustWait = left.some(
      (other) =>
        other.ended < next.began &&
        (consistency === "linearizable" || (other.client === next.client && next.ended < Infinity)),
    );
    if (mustWait || (next.reads ?? value) !== value || next.missed === value) return false;
    return bruteForce(
      left.filter((other) => other !== next),
      consistency,
      { ...values, [next.key]: next.writes ?? value },
    );
  });
}

const value = fc.constantFrom("", "a", "b");
const written = fc.constantFrom("a", "b");
const effect = fc.oneof(
  fc.record({ reads: value }),
  fc.record({ writes: written }),
  fc.record({ writes: written }),
  fc.record({ reads: value, writes: written }),
  fc.record({ missed: value }),
);
const step = fc.record({
  client: fc.nat(2),
  key: fc.constantFrom("x", "x", "y"),
  effect,
  gap: fc.nat(4),
  length: fc.nat(6),
});
const histories = fc.array(step, { minLength: 2, maxLength: 7 }).map((steps) => {
  const freeAt = [0, 0, 0];
  return steps.map(({ client, key, effect, gap, length }, index) => {
    const began = Math.ceil(freeAt[client]) + gap + index / 100;
    freeAt[client] = began + length + 0.5;
    return { client, key, ...effect, began, ended: length === 6 ? Infinity : freeAt[client] };
  });
});

test.each(["linearizable", "sequential"])("the %s check agrees with brute force", (consistency) => {
  const verdicts = [0, 0];
  fc.assert(
    fc.property(histories, (history) => {
      const expected = bruteForce(history, consistency);
      verdicts[Number(expected)]++;
      expect(findInconsistency(history, consistency) === undefined).toBe(expected);
    }),
    { seed: 1, numRuns: 8000 },
  );
  expect(Math.min(...verdicts)).toBeGreaterThan(1500);
});

const inTurn = (...operations) =>
  operations.map(([client, key, effect], index) => ({
    client,
    key,
    ...effect,
    began: 2 * index,
    ended: 2 * index + 1,
  }));

test("a stale read is sequentially consistent, and not linearizable", () => {
  const history = inTurn([1, "x", { writes: "1" }], [2, "x", { reads: "" }]);
  expect(findInconsistency(history, "sequential")).toBeUndefined();
  expect(findInconsistency(history, "linearizable")).toBeDefined();
});

test("sequential consistency does not hold key by key", () => {
  const history = inTurn(
    [1, "x", { writes: "1" }],
    [2, "y", { writes: "1" }],
    [1, "y", { reads: "" }],
    [2, "x", { reads: "" }],
  );
  expect(findInconsistency(history, "sequential")).toBeDefined();
  for (const key of "xy")
    expect(
      findInconsistency(
        history.filter((one) => one.key === key),
        "sequential",
      ),
    ).toBeUndefined();
});

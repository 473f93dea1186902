import fc from "fast-check";
import { expect, test } from "vitest";
import { Kernel } from "../../../host/kernel/kernel.js";
import { PriorityQueue } from "../../../host/kernel/priority-queue.js";
import { Random, RandomField } from "../../../host/kernel/random.js";
import { expectShare, expectWithinNoise } from "../../support/chance.js";
import { mean } from "../../support/worlds.js";

test("the queue agrees with a sorted list through any mix of set, remove and pop", () => {
  const operation = fc.tuple(fc.constantFrom("set", "set", "remove", "pop"), fc.nat(15), fc.nat(6));
  fc.assert(
    fc.property(fc.array(operation, { maxLength: 300, size: "max" }), (operations) => {
      const queue = new PriorityQueue(16);
      let list = [];
      for (const [name, item, key] of [...operations, ...Array(17).fill(["pop"])]) {
        if (name === "pop") {
          const least = list.shift();
          expect(queue.leastKey()).toBe(least?.key ?? Number.POSITIVE_INFINITY);
          if (least) expect(queue.pop()).toBe(least.item);
          continue;
        }
        queue[name](item, key);
        list = list.filter((entry) => entry.item !== item);
        if (name === "set") list = [...list, { item, key }].sort((a, b) => a.key - b.key);
      }
    }),
    { numRuns: 300 },
  );
});

test("events at one instant run in the order in which they were scheduled", () => {
  const kernel = new Kernel();
  const order = [];
  kernel.at(5, () => {
    order.push("first");
    kernel.at(5, () => order.push("third"));
  });
  kernel.at(5, () => order.push("second"));
  kernel.at(6, () => order.push("too late"));
  kernel.runUntil(5);
  expect(order).toEqual(["first", "second", "third"]);
  expect(() => kernel.at(4, () => {})).toThrow(/cannot schedule/);
});

test("streams of neighbouring seeds and of different purposes are unrelated", () => {
  const firsts = (purpose) => Array.from({ length: 20_000 }, (_, seed) => new Random(seed, purpose).unit() - 0.5);
  const [a, b] = [firsts("a"), firsts("b")];
  const correlation = (left, right) => 12 * mean(right.map((value, index) => value * left[index]));
  expect(Math.abs(mean(a))).toBeLessThan(0.01);
  expectWithinNoise(correlation(a, a), 1, Math.sqrt(0.8 / a.length));
  expect(Math.abs(correlation(a, b))).toBeLessThan(0.03);
  expect(Math.abs(correlation(a, a.slice(1)))).toBeLessThan(0.03);
});

test.each([
  [
    "stream",
    (
      (random) => () =>
        random.normal()
    )(new Random(1, "test")),
  ],
  [
    "field",
    (
      (field) => (index) =>
        field.normal(index >> 8, index & 255)
    )(new RandomField(1, "test")),
  ],
])("a %s's normal draws have the normal distribution's moments and tail", (_name, draw) => {
  const draws = Array.from({ length: 200_000 }, (_, index) => draw(index));
  const momentOf = (power) => mean(draws.map((value) => value ** power));
  // A power's variance is the moment of twice that power, less the square of its own.
  expectWithinNoise(momentOf(1), 0, Math.sqrt(1 / draws.length));
  expectWithinNoise(momentOf(2), 1, Math.sqrt((3 - 1) / draws.length));
  expectWithinNoise(momentOf(4), 3, Math.sqrt((105 - 9) / draws.length));
  expectShare(mean(draws.map((value) => Number(value > 1.96))), 0.025, draws.length);
  expectShare(mean(draws.map((value) => Number(value < -3))), 0.00135, draws.length);
});

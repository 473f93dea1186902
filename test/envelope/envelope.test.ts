import { describe, expect, test } from "vitest";
import { seedsTo } from "../support/worlds.js";
import { drawCase } from "./draw.js";
import { judge } from "./judge.js";

const soaked = seedsTo(2000).map((seed) => ({ seed, ...drawCase(seed) }));
const kindsOf = ({ shape, settings: { mac, scheduler, sync, setup, traffic, events } }) => [
  ...Object.entries({ shape, mac, scheduler, sync, setup, traffic }).map((pair) => pair.join(" ")),
  ...events.map(({ type }) => `event ${type}`),
];

/** Small cases, each with the most that the earlier ones lack, until every kind has come up. */
function quickShare() {
  const small = soaked.filter(({ nodes, settings }) => nodes >= 5 && nodes <= 20 && !(settings.wake < 0.5));
  const missing = new Set(soaked.flatMap(kindsOf));
  const news = (drawn) => new Set(kindsOf(drawn).filter((kind) => missing.has(kind))).size;
  const chosen = [];
  while (missing.size > 0 && small.some(news)) {
    chosen.push(small.reduce((best, drawn) => (news(drawn) > news(best) ? drawn : best)));
    for (const kind of kindsOf(chosen.at(-1))) missing.delete(kind);
  }
  return { chosen, missing };
}

describe("the envelope", () => {
  const { chosen, missing } = quickShare();

  test("reaches the sizes that it promises, and its quick share has every kind of case", () => {
    const most = (shape) => Math.max(...soaked.filter((one) => one.shape === shape).map(({ nodes }) => nodes));
    expect(["line", "star", "clique", "grid", "field"].map(most)).toEqual([101, 300, 300, 300, 300]);
    expect([...missing]).toEqual([]);
  });

  test.each(chosen)("seed $seed: a $shape of $nodes", async (drawn) => {
    expect((await judge(drawn)).fault).toBeUndefined();
  });

  test("finds a source that never gets through", async () => {
    const settings = { nodes: 8, traffic: "periodic", events: [{ type: "crash", node: 5, at: 1800 }] };
    expect((await judge({ settings, judgedFromS: 0 })).fault).toMatch(/node 5 lost 30 of 60/);
  });
});

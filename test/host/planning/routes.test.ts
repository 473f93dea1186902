import { erfc } from "jstat";
import { expect, test } from "vitest";
import { Setting } from "../../../firmware/abi/settings.js";
import { Random } from "../../../host/kernel/random.js";
import { randomWalk } from "../../../host/planning/walks.js";
import { seedsTo, worldOf } from "../../support/worlds.js";

const coin = (snrDb) => (1 - erfc((0.9794 * (snrDb - 2.3851)) / Math.SQRT2) / 2) ** 46;

test.each(seedsTo(5))(
  "routes have the least ETX that Bellman-Ford finds over usable links, and then over weak ones (seed %i)",
  async (seed) => {
    const { network } = await worldOf({
      seed,
      nodes: 40,
      area: 170,
      layout: { connected: false },
      links: { power_variance: 6 },
    });
    const snrDb = (from, to) => 10 * Math.log10(network.links.gain[network.links.find(from, to)] ?? 1e-30) + 105;
    const nodes = [...network.labels.keys()];
    const etx = nodes.map((node) => (node === 0 ? 0 : Number.POSITIVE_INFINITY));
    for (const leastChance of [0.5, 0.01]) {
      const unjoined = nodes.filter((node) => etx[node] === Number.POSITIVE_INFINITY);
      for (const _pass of nodes) {
        for (const from of unjoined) {
          for (const to of nodes) {
            const chance = coin(snrDb(from, to)) ** 2 * coin(snrDb(to, from));
            if (chance >= leastChance) etx[from] = Math.min(etx[from], etx[to] + 1 / chance);
          }
        }
      }
    }
    expect([...network.routes.etx]).toEqual(
      etx.map((value) => (Number.isFinite(value) ? expect.closeTo(value, 3) : value)),
    );
  },
);

test("changing the scheduler or the load leaves the layout and the wake slots alone", async () => {
  const describe = async (settings) => {
    const world = await worldOf({ seed: 7, ...settings });
    world.kernel.runUntil(0);
    return [
      world.network.links.gain,
      world.motes.all.map((mote) => [mote.config[Setting.WakeSlot], world.motes.crystals.ticksAt(mote.address, 1e12)]),
    ];
  };
  expect(await describe({ scheduler: "bst", packets: 3 })).toEqual(await describe({ traffic: "walk", sync: "none" }));
});

test("a walk backs out of dead ends, visits no node twice, and is short only where it must be", () => {
  const comb = [[1, 5], [0, 2, 6], [1, 3, 7], [2, 4], [3], [0], [1], [2]];
  for (const seed of seedsTo(20)) {
    expect(randomWalk(0, 4, (node) => comb[node], new Random(seed, "test"))).toEqual([0, 1, 2, 3, 4]);
    expect(randomWalk(2, 4, (node) => comb[node], new Random(seed, "test"))).toEqual([2, 1, 0, 5]);
  }
});

import { expect, test } from "vitest";
import { distanceM } from "../../../host/topology/layout.js";
import { mean, quietRun, worldOf } from "../../support/worlds.js";

const networkOf = async (settings) => (await worldOf({ app: "beacon", ...settings })).network;
const gainDbOf = ({ links }, from, to) => 10 * Math.log10(links.gain[links.find(from, to)]);
const pairsOf = ({ labels }) => [...labels.keys()].flatMap((a) => [...Array(a).keys()].map((b) => [a, b]));

test("gains follow the path-loss law, with one normal shadowing draw per pair", async () => {
  const network = await networkOf({ nodes: 200, links: { cutoff_db: 100 } });
  const { positions } = network.layout;
  expect(positions[0]).toEqual({ x: 50, y: 50, z: 0 });
  const shadows = pairsOf(network).map(
    ([a, b]) => gainDbOf(network, a, b) + 55 + 30 * Math.log10(Math.max(1, distanceM(positions[a], positions[b]))),
  );
  expect(Math.abs(mean(shadows))).toBeLessThan(0.07);
  expect(Math.sqrt(mean(shadows.map((db) => db ** 2)))).toBeCloseTo(3, 1);
  expect(pairsOf(network).every(([a, b]) => gainDbOf(network, a, b) === gainDbOf(network, b, a))).toBe(true);
});

test("the cut-off keeps what an all-pairs search keeps, but for a few links just above it", async () => {
  const settings = { nodes: 400, area: 900, layout: { connected: false } };
  const [cut, whole] = [await networkOf(settings), await networkOf({ ...settings, links: { cutoff_db: 100 } })];
  const strong = pairsOf(whole).filter(([a, b]) => gainDbOf(whole, a, b) >= -120);
  const missed = strong.filter(([a, b]) => gainDbOf(cut, a, b) !== gainDbOf(whole, a, b));
  expect(cut.links.target.length).toBe(2 * (strong.length - missed.length));
  expect(missed.length / strong.length).toBeLessThan(0.005);
  expect(missed.filter(([a, b]) => gainDbOf(whole, a, b) > -114)).toEqual([]);
});

test("hardware variation has LinkLayerModel's covariance, and makes links asymmetric", async () => {
  const links = { floor_variance: 3.7, covariance: -3.3, power_variance: 6, shadowing_db: 0, range_m: 1.5 };
  const network = await networkOf({ nodes: 8000, spacing: 1, layout: { shape: "line" }, links });
  const nodes = [...Array(7999).keys()];
  const [floors, powers] = [
    nodes.map((node) => network.noiseFloorDbm[node] + 105),
    nodes.map((node) => gainDbOf(network, node, node + 1) + 55),
  ];
  const moment = (a, b) => mean(a.map((value, node) => value * b[node]));
  expect([moment(floors, floors), moment(floors, powers), moment(powers, powers)]).toEqual(
    [3.7, -3.3, 6].map((value) => expect.closeTo(value, 0)),
  );
});

test("random layouts are redrawn until connected, and a hopeless field is refused", async () => {
  for (const seed of [1, 2, 3, 4, 5]) expect((await quietRun({ nodes: 10, seed, packets: 1 })).cut_off_nodes).toBe(0);
  await expect(quietRun({ nodes: 30, area: 2000 })).rejects.toThrow(/is connected: shrink the area/);
});

test("too dense a network is refused", () =>
  expect(quietRun({ nodes: 65_534 })).rejects.toThrow(/more than 12,000,000 links/));

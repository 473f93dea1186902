import { describe, expect, test } from "vitest";
import { NetworkBuilder, run } from "../../../host/index.js";
import { buildFixture, gainFile, quietRun, quietSimulation } from "../../support/worlds.js";

const firmware = await buildFixture("echo");
const pair = () => new NetworkBuilder().connect("a", "b", -60);

test("a network built link by link runs as the same gain file does", async () => {
  const network = new NetworkBuilder().connect(2, 1, -70).addLink(1, 3, -10).addLink(3, 1, -92).addLink(1, 3, -80);
  const topology = gainFile([
    [1, 2, -70],
    [1, 3, -80, -92],
  ]);
  expect(await run({ app: "saturate", noise: -98 }, { network })).toEqual(
    await quietRun({ app: "saturate", noise: -98, topology }),
  );
});

test("positions, noise floors and a noise trace can be given in code", async () => {
  const placed = new NetworkBuilder().addNode(0, { x: 0, y: 0 }).addNode(1, { x: 6, y: 0, z: 8 });
  expect((await quietSimulation({ links: { shadowing_db: 0 } }, { network: placed })).gainDb(0, 1)).toBe(-85);
  const yieldOf = async (network) => (await quietSimulation({ app: "saturate", duration: 5 }, { network })).run().yield;
  const weak = () => new NetworkBuilder().connect(0, 1, -90);
  expect(await yieldOf(weak())).toBeGreaterThan(0.99);
  expect(await yieldOf(weak().addNode(0, { noiseDbm: -90 }))).toBe(0);
  expect(await yieldOf(weak().setNoiseTrace(Array(100).fill(-90)))).toBe(0);
});

test("stepping, running in pieces and running at once give one result", async () => {
  const settings = { nodes: 8, area: 40, packets: 10 };
  const simulation = await quietSimulation(settings);
  for (let count = 0; count < 500; count++) simulation.step();
  expect(simulation.nowS).toBeGreaterThan(0);
  simulation.runUntil(150);
  expect(simulation.nowS).toBe(150);
  expect(simulation.run()).toEqual(await quietRun(settings));
});

describe.each(["shared", "isolated"])("on the %s engine", (engine) => {
  const echoes = (options) => quietSimulation({ app: "beacon", firmware, engine }, { network: pair(), ...options });

  test("motes boot and crash when told, and their log says so", async () => {
    const simulation = await echoes({ autoBoot: false });
    const entries = [];
    simulation.onLog((entry) => entries.push(entry));
    simulation.mote("b").bootAt(1.5);
    simulation.mote("b").crashAt(2);
    simulation.mote("b").bootAt(3);
    simulation.runUntil(2.5);
    expect(simulation.motes.map((mote) => mote.isOn)).toEqual([false, false]);
    simulation.run();
    expect(entries).toEqual([
      { timeS: 1.5, node: "b", topic: 0, value: 0 },
      { timeS: 3, node: "b", topic: 0, value: 1 },
    ]);
  });

  test("an injected packet reaches that mote alone, at its time", async () => {
    const simulation = await echoes();
    const [a, b] = simulation.motes;
    const [logged, written] = [[], []];
    const stop = b.onLog((entry) => logged.push(entry));
    b.onSerial((bytes) => written.push([...bytes]));
    b.inject([7, 8, 9], { atS: 2, from: "a" });
    simulation.runUntil(1);
    expect(b.read("framesHeard")).toBe(0);
    simulation.runUntil(2);
    expect([a.read("framesHeard"), b.read("framesHeard")]).toEqual([0, 1]);
    expect([...b.readBytes("buffer", 12)]).toEqual([0x41, 0x88, 0, 0x22, 0, 1, 0, 0, 0, 7, 8, 9]);
    stop();
    b.inject([1]);
    simulation.run();
    expect(logged.slice(1)).toEqual([{ timeS: 2, node: "b", topic: 1, value: 0 }]);
    expect(written).toEqual([[7, 8, 9], [1]]);
  });

  test("a listener may read another mote in the middle of a handler", async () => {
    const simulation = await echoes();
    const [a, b] = simulation.motes;
    const seen = [];
    simulation.runUntil(1);
    b.onLog(() => seen.push([a.read("framesHeard"), b.read("framesHeard")]));
    b.onSerial((bytes) => seen.push([...bytes]));
    b.inject([5]);
    simulation.run();
    expect(seen).toEqual([[0, 1], [5]]);
  });
});

test("links can be changed while it runs", async () => {
  const simulation = await quietSimulation({ app: "beacon", duration: 30 }, { network: pair() });
  const senders = [];
  simulation.onFrame(({ node }) => senders.push(node));
  simulation.at(10, () => simulation.removeLink("a", "b"));
  simulation.runUntil(20);
  expect([simulation.gainDb("a", "b"), simulation.gainDb("b", "a")]).toEqual([null, -60]);
  simulation.setLink("a", "b", -75);
  simulation.run();
  expect(simulation.motes.map((mote) => mote.read("beaconsHeard"))).toEqual([30, 20]);
  expect(senders).toHaveLength(60);
});

test("a script's mistakes are named", async () => {
  const simulation = await quietSimulation({ app: "beacon" }, { network: pair() });
  expect(() => simulation.mote("a").read("beaconsHeard")).toThrow(/is off/);
  simulation.runUntil(5);
  expect(() => simulation.mote("c")).toThrow(/"c" is not in the network/);
  expect(() => simulation.mote("a").read("beaconHeard")).toThrow(/did you mean beaconsHeard/);
  expect(() => simulation.runUntil(4)).toThrow(/it is 5 s already/);
  expect(() => simulation.runUntil(Number.NaN)).toThrow(/must be a number/);
  expect(() => simulation.mote("a").readBytes(1000, 100)).toThrow(/length is 100/);
  expect(() => simulation.mote("a").inject(Array(117).fill(0))).toThrow(/payload's length/);
  expect(() => pair().addLink("a", "b", 60)).toThrow(/gainDb is 60/);
  simulation.at(6, () => simulation.step());
  expect(() => simulation.run()).toThrow(/a listener cannot run/);
});

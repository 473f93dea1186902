import { expect, test } from "vitest";
import { cliqueFile, lineFile, quietRun, quietSimulation } from "../../support/worlds.js";

const ALWAYS_ON_MA = 18.8 + 0.15;

async function nodesAfter(settings) {
  const simulation = await quietSimulation(settings);
  return { row: simulation.run(), nodes: simulation.motes.map((mote) => mote.result()) };
}

test.each([
  ["cc2420", 0, 17.4, 18.8, 0.15],
  ["cc2420", -25, 8.5, 18.8, 0.15],
  ["nrf52840", 0, 4.8, 4.6, 0.003],
])(
  "a %s at %i dBm uses what its frames and its listening add up to",
  async (hardware, power, sendMa, listenMa, cpuMa) => {
    const { row, nodes } = await nodesAfter({
      app: "beacon",
      radio: "ieee802154",
      topology: cliqueFile(2),
      hardware,
      power,
    });
    for (const node of nodes) {
      const sendS = node.frames_sent * 45 * 32e-6;
      expect(node.frames_sent).toBe(60);
      expect(node.send_s).toBeCloseTo(sendS, 9);
      expect(node.energy_mj).toBeCloseTo(3 * (sendS * sendMa + (60 - sendS) * listenMa + 60 * cpuMa), 6);
      expect(node.sleep_mj + node.idle_mj + node.listen_mj + node.send_mj + node.processor_mj).toBeCloseTo(
        node.energy_mj,
        9,
      );
    }
    expect(row.energy_mj).toBeCloseTo(nodes[0].energy_mj + nodes[1].energy_mj, 9);
  },
);

test("lifetime is the battery over the mean current, of the worst node but the sink", async () => {
  const { row, nodes } = await nodesAfter({ topology: lineFile(4), packets: 30, rounds: 3 });
  const daysOf = (node) => 2500 / (node.energy_mj / 3 / 600) / 24;
  expect(nodes[0].lifetime_days).toBeNull();
  for (const node of nodes.slice(1)) expect(node.lifetime_days / daysOf(node)).toBeCloseTo(1, 3);
  expect(row.lifetime_days).toBe(Math.min(...nodes.slice(1).map((node) => node.lifetime_days)));
  expect(row.lifetime_node).toBe("1");
});

test("a mote stops when its battery is empty, and no reboot revives it", async () => {
  const { row, nodes } = await nodesAfter({
    app: "beacon",
    topology: cliqueFile(3),
    motes: [{ node: 2, battery: 0.1 }],
    events: [{ type: "reboot", node: 2, at: 40 }],
  });
  const emptyS = (0.1 * 3600) / ALWAYS_ON_MA;
  expect(row.lifetime_days * 86_400).toBeCloseTo(emptyS, 1);
  expect(row.lifetime_node).toBe("2");
  expect(nodes[2].off_s).toBeCloseTo(60 - emptyS, 1);
  expect(nodes[2].energy_mj).toBeCloseTo(0.1 * 3600 * 3, 2);
  expect(nodes[2].frames_sent).toBe(19);
  expect(nodes[1].frames_sent).toBe(60);
});

test("a battery is not drained while its mote is down", async () => {
  const events = [{ type: "crash", node: 1, at: 5, until: 25 }];
  const row = await quietRun({ app: "beacon", topology: cliqueFile(2), battery: 0.1, events });
  expect(row.lifetime_days * 86_400).toBeCloseTo(20 + (0.1 * 3600) / ALWAYS_ON_MA, 1);
});

test("a relay that runs flat takes its packets with it", async () => {
  const settings = { topology: lineFile(3), packets: 10, rounds: 10 };
  const row = await quietRun({ ...settings, motes: [{ node: 1, battery: 0.25 }] });
  expect((await quietRun(settings)).yield).toBeGreaterThan(0.98);
  expect(row.yield).toBeGreaterThan(0.2);
  expect(row.yield).toBeLessThan(0.6);
  expect(row.crash_loss).toBeGreaterThanOrEqual(40);
});

test("the scenario's own currents replace the table's", async () => {
  const energy = { volts: 2, send_ma: 1, listen_ma: 1, processor_idle_ma: 0 };
  expect((await quietRun({ app: "beacon", topology: cliqueFile(2), energy })).energy_mj).toBeCloseTo(2 * 60 * 2, 6);
});

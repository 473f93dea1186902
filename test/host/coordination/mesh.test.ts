import { expect, test } from "vitest";
import { defineLab, LABS, setting } from "../../../host/labs.js";
import { check, lab } from "../../support/clusters.js";
import { fileWith } from "../../support/files.js";

/** The first process sends one message to the last. */
function parcelLab(message, arrived = []) {
  return defineLab({
    name: "parcel",
    summary: "",
    nodes: setting.whole(2, 2, 50, ""),
    settings: {},
    tolerates: [],
    start(cluster, { nodes }) {
      cluster.start(nodes, () => ({ receive: (_from, got) => arrived.push(got) }));
      cluster.start(1, (port) => {
        port.send(nodes, message);
        return { receive() {} };
      });
      return { busyS: 100, isDone: () => arrived.length > 0, finish: () => ({}) };
    },
  });
}

const line = (count, gapM) => fileWith(Array.from({ length: count }, (_, id) => `${id} ${id * gapM} 0\n`).join(""));
const onLine = (count, gapM = 30) => ({
  network: "mesh",
  nodes: count,
  topology: line(count, gapM),
  links: { shadowing_db: 0 },
});

test.each(["ri", "lpl", "csma"])("a long message crosses five hops whole under %s", async (mac) => {
  const message = {
    type: "parcel",
    text: "héllo ".repeat(100),
    none: undefined,
    list: [null, Infinity, 0.1],
    map: new Map([[1, "a"]]),
  };
  const arrived = [];
  const row = await lab(parcelLab(message, arrived), { ...onLine(6), mac });
  expect(arrived).toEqual([message]);
  expect(arrived[0]).not.toBe(message);
  expect(row.frames_sent).toBeGreaterThanOrEqual(5 * Math.ceil(700 / 44));
});

test("radios that never sleep use the power of the data sheet, and duty cycling far less", async () => {
  const powerMw = async (mac) => {
    const row = await lab("central-mutex", { network: "mesh", mac, think: 100 });
    return row.energy_mj / row.time_s / 5;
  };
  // A CC2420 listens at about 19 mA and 3 V.
  expect(await powerMw("csma")).toBeGreaterThan(55);
  expect(await powerMw("csma")).toBeLessThan(65);
  expect(await powerMw("ri")).toBeLessThan(3);
});

test("a hop takes about a wake interval or less", async () => {
  const { delay_mean_s } = await lab("central-mutex", { ...onLine(2, 10), mac: "lpl", wake: 1, entries: 150 });
  expect(delay_mean_s).toBeGreaterThan(0.4);
  expect(delay_mean_s).toBeLessThan(1.1);
});

test("message counts are those of lan", async () => {
  expect((await lab("lamport-mutex", { network: "mesh", nodes: 8 })).messages_per_entry).toBe(21);
  expect((await lab("ring-election", { network: "mesh", nodes: 20, case: "worst" })).messages).toBe(59);
  expect((await lab("bully", { network: "mesh", nodes: 20, case: "best" })).coordinator_messages).toBe(18);
});

test.each([...LABS.keys()].slice(0, 10))("%s keeps its promises on mesh", async (name) => {
  expect((await check(name, 5, { network: "mesh" })).found).toEqual([]);
});

test("the lock service's leases stretch to the mesh", async () => {
  const row = await lab("lock-service", { network: "mesh", case: "failover", nodes: 3, clients: 3 });
  expect(row).toMatchObject({ locks_lost: 0, fail_overs: 1, stale_sequencers_refused: 1 });
  expect(row.masterless_s).toBeGreaterThan(30);
});

test("a mesh that cannot carry the lab is refused", async () => {
  await expect(lab("bully", onLine(3, 500))).rejects.toThrow("no path from node 1 to node 0");
  await expect(lab("bully", { ...onLine(3), nodes: 4 })).rejects.toThrow("4 processes");
  await expect(lab("bully", { network: "mesh", nodes: 201 })).rejects.toThrow("limit on mesh is 200");
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EXPERIMENT_KEYS, Experiment } from "../../../host/experiment/experiment.js";
import { experimentJsonSchema } from "../../../host/experiment/json-schema.js";
import { readSettingsFile } from "../../../host/experiment/settings-file.js";
import { readQuantity } from "../../../host/kernel/units.js";
import { runLab } from "../../../host/labs.js";
import { KEYS } from "../../../host/scenario/keys.js";
import { resolveScenario } from "../../../host/scenario/scenario.js";
import { flatten, valueAt } from "../../../host/scenario/settings.js";
import { fileWith, motesim, readCsv, scratchPath } from "../../support/files.js";
import { quietRun } from "../../support/worlds.js";

const resolve = (settings) => resolveScenario(flatten(settings));
const experimentOf = (settings) => new Experiment(flatten(settings, undefined, EXPERIMENT_KEYS));
const axisOf = (key, value) => [...experimentOf({ [key]: value }).points()].map((point) => valueAt(point, key));

test.each([
  ["interval", "5min", 300],
  ["interval", "1.1 h", 3960],
  ["interval", "1,5 Hours", 5400],
  ["slot", "300ms", 0.3],
  ["duration", "2 weeks", 1_209_600],
  ["battery", "2500mAh", 2500],
  ["battery", "2.4 AH", 2400],
  ["noise", "-98dBm", -98],
  ["noise", "−98.5 dbm", -98.5],
  ["power", "-10dBm", -10],
  ["area", "0.3km", 300],
  ["spacing", "50 ft", 15.24],
  ["payload", "64 bytes", 64],
  ["deadline", "40 slots", 40],
  ["delivery_floor", "95%", 0.95],
  ["sync_target_us", "2ms", 2000],
  ["energy.sleep_ma", "20µA", 0.02],
  ["clock.tick_hz", "32.768kHz", 32_768],
])("%s: %s is %d", (key, text, value) => expect(valueAt(resolve({ [key]: text }), key)).toBe(value));

test("a lifetime in days may be given in years", () => {
  expect(["5y", "2 years", "400", "36h", "5m"].map((text) => readQuantity(text, "d"))).toEqual([
    1826.25,
    730.5,
    400,
    1.5,
    Number.NaN,
  ]);
});

test("a time in milliseconds is the very number that its decimal in seconds is", () =>
  fc.assert(
    fc.property(fc.nat(1e9), (ms) => {
      expect(readQuantity(`${ms}ms`, "s")).toBe(Number(`${ms}e-3`));
    }),
  ));

test("every key whose name ends in a unit takes that unit", () => {
  const fields = ["motes", "events"].flatMap((list) => Object.entries(KEYS.get(list).items.properties));
  const named = [...KEYS, ...fields].filter(([name]) => /_(s|us|m|ma|db|dbm|ppm|hz)$/.test(name));
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter(([name, key]) => key.unit?.toLowerCase() !== name.split("_").at(-1))).toEqual([]);
});

test.each([
  [{ interval: "5mAh" }, /interval is "5mAh";.* in seconds.*ms, s, min, h, d/],
  [{ interval: "5m" }, /interval is "5m";.* in seconds.* min,/],
  [{ duration: "1y" }, /duration is 31557600;.* to 8985600, in seconds/],
  [{ battery: "9Wh" }, /battery is "9Wh";.* in mAh/],
  [{ noise: "-98dB" }, /noise is "-98dB";.* in dBm/],
  [{ noise: "-98 dBW" }, /noise is "-98 dBW";.* in dBm/],
  [{ deadline: "5min" }, /deadline is "5min";.* in slots/],
  [{ nodes: "30m" }, /nodes is "30m"; it must be a whole number/],
  [{ events: [{ type: "boot", node: 1, at: "3km" }] }, /events\[0\].at is "3km";.* in seconds/],
  [{ nodes: "10:30:10" }, /Only a sweep takes a range/],
  [{ noise: "-100:-90:5" }, /Only a sweep takes a range/],
])("%j is refused", (settings, message) => expect(() => resolve(settings)).toThrow(message));

test("units work in a file, inside motes and events too", async () => {
  const path = fileWith(`noise: -99 dBm
motes: [{ node: 2, battery: 0.5Ah, power: -5dBm }]
events:
  - { type: move, node: 3, at: 2min, waypoints: [[0.1km, 500cm]], speed: [3.6km/h, 2m/s], pause_s: 500ms }
  - { type: jam, dbm: -40dBm, until: 1h }
`);
  expect(resolveScenario(await readSettingsFile(path))).toEqual(
    resolve({
      noise: -99,
      motes: [{ node: 2, battery: 500, power: -5 }],
      events: [
        { type: "move", node: 3, at: 120, waypoints: [[100, 5]], speed: [1, 2], pause_s: 0.5 },
        { type: "jam", dbm: -40, until: 3600 },
      ],
    }),
  );
});

test("flags, --set, the library and labs take units", async () => {
  const small = { nodes: 4, area: 20, traffic: "periodic", mac: "csma" };
  const row = await quietRun({ ...small, interval: 300, duration: 1800, battery: 1200, noise: -98 });
  const written = { ...small, interval: "5min", battery: "1.2Ah", noise: "-98dBm" };
  expect(await quietRun({ ...written, duration: "0.5h" })).toEqual(row);
  const flags = Object.entries(written).flatMap(([key, value]) => [`--${key}`, value]);
  expect(JSON.parse(motesim("run", ...flags, "--set", "duration=30min", "--json").stdout)).toEqual(row);
  expect(await runLab("web-balancing", { duration: "0.25min", delay_s: "2ms", requests: 50 })).toEqual(
    await runLab("web-balancing", { duration: 15, delay_s: 0.002, requests: 50 }),
  );
});

test.each([
  ["nodes", "10:40:10", [10, 20, 30, 40]],
  ["nodes", "10:35:10", [10, 20, 30]],
  ["nodes", ["5", "10:20:10", 50], [5, 10, 20, 50]],
  ["channel", "24:26", [24, 25, 26]],
  ["slot", "0.1:0.3:0.1", [0.1, 0.2, 0.3]],
  ["links.shadowing_db", "0:6:3dB", [0, 3, 6]],
  ["power", "0dBm:-10dBm:-5dB", [0, -5, -10]],
  ["noise", "-100:-90:5", [-100, -95, -90]],
  ["interval", "30s:1.5min:30s", [30, 60, 90]],
  ["interval", ["30s", "1min", "1h"], [30, 60, 3600]],
  ["sink", "00:12:4", ["00:12:4"]],
])("a sweep's %s: %j is %j", (key, value, values) => expect(axisOf(key, value)).toEqual(values));

test("a range holds what a loop over whole hundredths gives", () =>
  fc.assert(
    fc.property(fc.integer({ min: -13_000, max: -5000 }), fc.nat(99), fc.nat(30), (from, gap, more) => {
      const hundredths = Array.from({ length: more + 2 }, (_, index) => from + index * (gap + 1));
      const range = [from, hundredths.at(-1), gap + 1].map((value) => value / 100).join(":");
      expect(axisOf("noise", range)).toEqual(hundredths.map((value) => value / 100));
    }),
  ));

test.each([
  ["nodes", "10:10:100", /from:to:step, and steps of 100 do not lead from 10 to 10/],
  ["nodes", "10:100:0", /steps of 0 do not lead/],
  ["nodes", "100:10:10", /do not lead from 100 to 10/],
  ["interval", "1:30", /a range is from:to:step/],
  ["interval", "01:30:10", /in seconds. It may have a unit/],
  ["interval", "1:10min:1min", /give each part of the range its unit/],
  ["interval", "1m:5m:1m", /in seconds/],
  ["interval", ["60", "1min"], /lists 60 twice/],
  ["seed", "1:1e15", /at most 200,000 runs/],
  ["seed", Array(5000).fill("1:100000"), /more values than a sweep has runs/],
])("a sweep's %s is refused, case %#", (key, value, message) => expect(() => axisOf(key, value)).toThrow(message));

test("a unit on a list's last value alone gets a warning", () => {
  const warningsOf = (interval) => experimentOf({ traffic: "periodic", mac: "csma", interval }).check();
  expect(warningsOf(["1", "5", "10min"])).toEqual([expect.stringMatching(/the others are in seconds/)]);
  expect([...warningsOf(["1", "5", "10s"]), ...warningsOf(["1min", "5min"])]).toEqual([]);
});

test("a sweep takes ranges from flags and files, and records plain numbers", () => {
  const [file, out] = [fileWith("noise: -104dBm:-100dBm:4dB\npackets: 2\narea: 20m\n"), scratchPath("out")];
  expect(motesim("sweep", file, "--nodes", "3:5:2", "--jobs", 1, "--out", out).status).toBe(0);
  expect(readCsv(join(out, "runs.csv")).map(({ nodes, noise }) => `${nodes} ${noise}`)).toEqual([
    "3 -104",
    "3 -100",
    "5 -104",
    "5 -100",
  ]);
  expect(readFileSync(join(out, "experiment.yaml"), "utf8")).toMatch(/^area: 20$/m);
});

test("the schema for editors allows units and ranges", () => {
  const { properties } = JSON.parse(experimentJsonSchema());
  const allows = (key, text) =>
    key.anyOf?.some((one) => allows(one, text)) ?? (key.type === "string" && new RegExp(key.pattern).test(text));
  expect(["5min", "1min:5min:1min", "soon"].map((text) => allows(properties.interval, text))).toEqual([
    true,
    true,
    false,
  ]);
  expect(["10:100:10", "10m"].map((text) => allows(properties.nodes, text))).toEqual([true, false]);
  expect(allows(properties.events.items.properties.at, "2h")).toBe(true);
});

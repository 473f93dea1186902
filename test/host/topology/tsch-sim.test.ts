import { expect, test } from "vitest";
import { at, linksIn, readFile as read } from "../../support/layouts.js";
import { SAMPLES } from "../../support/samples.js";

const PLACED = SAMPLES["TSCH-Sim json"];
const FIXED = SAMPLES["TSCH-Sim json with connections"];
const DISK = SAMPLES["TSCH-Sim json with a model"];
const withKeys = (text, keys) => JSON.stringify({ ...JSON.parse(text), ...keys });

test("positions come from the types and from the top, and a missing coordinate is 0", async () => {
  expect(await read(PLACED)).toEqual({
    labels: ["1", "2", "3"],
    positions: [at(5, 0), at(20, 0), at(-12.5, 4)],
    warnings: expect.stringMatching(/links come from our path-loss model/),
  });
});

test("fixed connections join nodes or whole types, one way, on some channels or on all", async () => {
  const common = { "1>9": [-70, 1], "1>10": [-70, 1], "9>1": [-85.5, 0.75] };
  expect(await linksIn(FIXED)).toEqual({ ...common, "10>9": [-70, 0.25] });
  expect(await linksIn(FIXED, { channel: 15 })).toEqual({ ...common, "10>9": [-70, 0.5] });
  expect(await linksIn(FIXED, { channel: 11 })).toEqual(common);
  expect((await read(FIXED)).warnings).toBeUndefined();
  expect(await read(FIXED.replace('"leaf"', '"Leaf "'))).toEqual(await read(FIXED));
});

test("a unit disk fades with the square of the distance or not at all, and includes its rim", async () => {
  const deliveries = async (text) => {
    const links = await linksIn(text);
    return ["1>2", "2>3", "1>3"].map((ends) => links[ends]?.[1]);
  };
  expect(await deliveries(DISK)).toEqual([0.8, 0.2, undefined]);
  expect(await deliveries(withKeys(DISK, { UDGM_CONSTANT_LOSS: true }))).toEqual([0.2, 0.2, undefined]);
  expect((await read(DISK)).warnings).toBeUndefined();
});

test("logistic loss is half at the inflection point, and is the model of a file that only has its keys", async () => {
  // 40 m is a tenth of the range, which is 30 dB above the -100 dBm at its edge.
  const keys = { LOGLOSS_TRANSMIT_RANGE_M: 400, LOGLOSS_RSSI_INFLECTION_POINT_DBM: -70 };
  const named = withKeys(DISK.replace('"UDGM"', '"LogisticLoss"'), keys);
  for (const text of [named, withKeys(named, { NODE_TYPES: [] })])
    expect((await linksIn(text))["2>1"]).toEqual([-70, 0.5]);
});

test.each([
  [PLACED.replace('"COUNT": 2', '"COUNT": 3'), /no position, and are at 0, 0 as in TSCH-Sim: "4"/],
  [PLACED.replace('"COUNT": 2', '"COUNT": 1'), /that no type declares are left out: "3"/],
  [FIXED.replace('"TO_ID": 1,', '"TO_ID": 5,'), /1 of its connections are left out/],
  [DISK.replace('"UDGM"', '"PisterHack"'), /left out: .*"CONNECTIONS".*our path-loss model/s],
  [withKeys(DISK, { CONNECTIONS: [{ FROM_ID: 1, TO_ID: 3 }] }), /our path-loss model/],
  [withKeys(PLACED, { CONNECTIONS: [{ NODE_TYPE: "leaf", LINK_MODEL: "UDGM" }] }), /our path-loss model/],
  [DISK.replace('"COUNT": 3', '"COUNT": 3, "UDGM_RX_SUCCESS": 1'), /keys are left out: "UDGM_RX_SUCCESS"$/],
  [withKeys(DISK, { TX_POWER_DBM: -5, MOBILITY_MODEL: "Line" }), /left out: "TX_POWER_DBM", "MOBILITY_MODEL"$/],
])("what is left out or assumed is said, case %#", async (text, warning) =>
  expect((await read(text)).warnings).toMatch(warning),
);

test.each([
  ['{"NODE_TYPES": [{"NAME": "node", "COUNT": 4}]}', /has no POSITIONS and no fixed CONNECTIONS/],
  [withKeys(FIXED, { TRACE_FILE: "site.k7" }), /are in "site.k7": give that file/],
  ['{"POSITIONS": [{"ID": 1, "X": null, "Y": 4}]}', /x of node 1 is null/],
  ['{"POSITIONS": [{"X": 1, "Y": 4}]}', /has no ID/],
  ['{"POSITIONS": [{"ID": 1, "X": 1}, {"ID": 1, "X": 9}]}', /node 1 has two positions/],
  [FIXED.replace("0.75", "75"), /LINK_QUALITY is 75; it must be a number from 0 to 1/],
  [DISK.replace("0.2", "null"), /UDGM_RX_SUCCESS is null/],
  [FIXED.replace('"15"', '"3"'), /for channel "3"/],
  [
    withKeys(FIXED.replace('"COUNT": 2', '"COUNT": 5000'), { CONNECTIONS: [{ NODE_TYPE: "leaf" }] }),
    /12,000,000 links/,
  ],
])("a configuration is refused with the cause, case %#", (text, message) =>
  expect(read(text)).rejects.toThrow(message),
);

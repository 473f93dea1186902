import { describe, expect, test } from "vitest";
import { Random } from "../../../host/kernel/random.js";
import { fileWith } from "../../support/files.js";
import { linksIn, readFile as read } from "../../support/layouts.js";
import { edgeOf, SAMPLES, simulationOf, tagsOf } from "../../support/samples.js";
import { quietRun } from "../../support/worlds.js";

const pairAt = (medium, settings, x) => simulationOf(medium, tagsOf(settings), { 1: 0, 2: x });
const deliveryAt = async (medium, settings, x, scenario) =>
  (await linksIn(pairAt(medium, settings, x), scenario))["2>1"]?.[1];

async function shareReceived(content, settings) {
  const row = await quietRun({ topology: fileWith(content), app: "saturate", duration: 40, ...settings });
  return row.frames_received / row.frames_sent;
}

describe("unit disks", () => {
  test("constant loss is the same at any distance in range", async () => {
    const ratios = { success_ratio_tx: 0.5, success_ratio_rx: 0.7 };
    const found = await Promise.all([2, 50, 51, 101].map((x) => deliveryAt("UDGMConstantLoss", ratios, x)));
    expect(found).toEqual([0.35, 0.35, 0, undefined]);
  });

  test("the older success_ratio is the sender's, so it does not fade with distance", async () => {
    expect(await deliveryAt("UDGM", { success_ratio: 0.4 }, 5)).toBe(0.4);
  });

  test("a mote at exactly the wider range is out of reach", async () => {
    const found = await Promise.all(
      [29.99, 30].map((x) => deliveryAt("UDGM", { transmitting_range: 30, interference_range: 0 }, x)),
    );
    expect(found).toEqual([1, undefined]);
  });

  test.each([
    [5, 31],
    [0, 31],
    [-5, 19],
    [-15, 7],
    [-20, 5],
    [-25, 3],
  ])("at %i dBm both ranges are %i/31 of the file's", async (power, level) => {
    const disk = { transmitting_range: 31, interference_range: 62, success_ratio_rx: 0.2 };
    const distancesM = [0.5, 1.01, 1.99, 2.01].map((ranges) => ranges * level);
    expect(await Promise.all(distancesM.map((x) => deliveryAt("UDGM", disk, x, { power })))).toEqual([
      0.8,
      0,
      0,
      undefined,
    ]);
  });

  test("each mote's own power sets its own range, and its frames are as strong as any", async () => {
    const motes = [{ node: 2, power: -15 }];
    expect(await linksIn(pairAt("UDGM", {}, 40), { motes })).toEqual({ "1>2": [-60, 1] });
    expect(await linksIn(pairAt("UDGM", {}, 10), { motes })).toEqual({ "1>2": [-60, 1], "2>1": [-45, 1] });
  });
});

describe("logistic loss", () => {
  /** Frame by frame, each with noise of its own. */
  function drawnShare(rssiDbm, halfDbm, sigmaDb) {
    const random = new Random(1, "oracle");
    let received = 0;
    for (let frame = 0; frame < 200_000; frame++)
      if (random.unit() * (1 + Math.exp(halfDbm - rssiDbm - sigmaDb * random.normal())) < 1) received++;
    return received / 200_000;
  }

  test.each([
    [{}, 10, 0, -100 + 30 * Math.log10(2), -92, 3],
    [{ awgn_sigma: 0, transmitting_range: 100, rssi_inflection_point: -71 }, 10, 0, -70, -71, 0],
    [{ awgn_sigma: 8, path_loss_exponent: 2, rx_sensitivity: -105 }, 2, 0, -85, -92, 8],
    [{ transmitting_range: 310 }, 35, -15, -100 + 30 * Math.log10(2), -92, 3],
  ])("%j at %d m and %i dBm", async (settings, x, power, rssiDbm, halfDbm, sigmaDb) => {
    const [gainDb, delivery] = (await linksIn(pairAt("LogisticLoss", settings, x), { power }))["1>2"];
    expect(gainDb + power).toBeCloseTo(rssiDbm, 3);
    expect(delivery).toBeCloseTo(drawnShare(rssiDbm, halfDbm, sigmaDb), 2);
  });

  test("there are no links from the range on, and the sender's ratio counts", async () => {
    expect(await deliveryAt("LogisticLoss", {}, 20)).toBeUndefined();
    expect(await deliveryAt("LogisticLoss", { success_ratio_tx: 0.25 }, 1)).toBe(0.25);
  });

  test.each(["tossim", "ieee802154"])("the %s radio loses nothing more", async (radio) => {
    const halfWay = pairAt("LogisticLoss", { rssi_inflection_point: -99.9, path_loss_exponent: 1 }, 19.55);
    expect(await shareReceived(halfWay, { radio })).toBeCloseTo(0.5, 1);
  });
});

describe("directed graphs", () => {
  test("edges give the links, whatever the distance, each on its own channel or on all", async () => {
    expect(await linksIn(SAMPLES["cooja graph"])).toEqual({ "7>3": [-97, 0.8] });
    expect(await linksIn(SAMPLES["cooja graph"], { channel: 20 })).toEqual({ "7>3": [-97, 0.8], "3>7": [-55, 0.6] });
    expect(await linksIn(simulationOf("DirectedGraphMedium", edgeOf(1, 2, {}), { 1: 0, 2: 0 }))).toEqual({
      "1>2": [-10, 1],
    });
  });

  test("the ratio alone decides, however weak the signal", async () => {
    const edges = edgeOf(2, 1, { ratio: 0.7, signal: -140 });
    expect(await shareReceived(simulationOf("DirectedGraphMedium", edges, { 1: 0, 2: 5 }))).toBeCloseTo(0.7, 1);
  });

  test.each([
    [edgeOf(1, 9, {}), /:4: this edge's radio is "9", which is no mote's id/],
    [edgeOf(1, 2, { ratio: 90 }), /ratio is "90"; it must be a number from 0 to 1/],
    [edgeOf(1, 2, { channel: 3 }), /channel is 3/],
    ["<edge><src>Sky 1</src><dest>Sky 2</dest></edge>", /save it again/],
  ])("%s is refused", (edges, message) =>
    expect(read(simulationOf("DirectedGraphMedium", edges, { 1: 0, 2: 5 }))).rejects.toThrow(message),
  );
});

test("the silent medium has no links", async () =>
  expect(await linksIn(pairAt("SilentRadioMedium", {}, 5))).toEqual({}));

const withPlugin = (content) => simulationOf("UDGM", "", { 1: 0, 2: 5 }, `<plugin>${content}</plugin>`);

test("a plugin that only watches needs no warning", async () =>
  expect((await read(withPlugin("org.contikios.cooja.plugins.TimeLine"))).warnings).toBeUndefined());

test.each([
  [withPlugin("org.example.LinkReplay"), /plugins are left out: "LinkReplay"/],
  [withPlugin("<scriptfile>[CONFIG_DIR]/js/walk.js</scriptfile>"), /scripts, which may change .* left out: "walk.js"/],
  [pairAt("MRM", {}, 5), /"MRM", is left out, so the links come from our path-loss model/],
  [pairAt("UDGMWithWalls", {}, 5), /not Cooja's own, and is read as UDGM/],
  [pairAt("UDGM", { BaseRSSIConfig: -80 }, 5), /settings of its radio medium are left out: "baserssiconfig"/],
  [pairAt("LogisticLoss", { enable_time_variation: true }, 5), /drift over time, which is left out/],
  [simulationOf("DirectedGraphMedium", edgeOf(1, 2, { delay: 50 }), { 1: 0, 2: 5 }), /1 of its edges have a delay/],
  [SAMPLES.cooja.replace('throw "never run"', "m.setCoordinates(1, 2, 0)"), /its script changes the motes/],
])("what is left out is said, case %#", async (content, warning) =>
  expect((await read(content)).warnings).toMatch(warning),
);

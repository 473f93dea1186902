import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LocalResources } from "../../../host/experiment/local-resources.js";
import { readNoiseTrace } from "../../../host/topology/read/noise-trace.js";
import { expectShare } from "../../support/chance.js";
import { dataPath, dataTest, fileWith } from "../../support/files.js";
import { at, readFile as read } from "../../support/layouts.js";
import { SAMPLES } from "../../support/samples.js";
import { mean, quietRun, quietSimulation, worldOf } from "../../support/worlds.js";

test("gains: any order, ids as labels, floors per node", async () => {
  expect(await read(SAMPLES.gains)).toEqual({
    labels: ["1", "2", "10"],
    links: [
      [0, 1, -60.5, 1],
      [1, 0, -61.25, 1],
      [1, 2, -70, 1],
      [2, 1, -71.5, 1],
    ],
    floors: [-101.5, Number.NaN, -99],
  });
});

test("a repeated link overrides, and a file's floors hold unless noise is given", async () => {
  const topology = fileWith("gain 0 1 -60\ngain 1 0 -60\ngain 1 0 -85\nnoise 0 -85 4\n");
  expect((await quietSimulation({ topology })).gainDb(1, 0)).toBe(-85);
  expect((await quietRun({ topology })).yield).toBe(0);
  expect((await quietRun({ topology, noise: -100 })).yield).toBe(1);
});

test("positions: names, three dimensions, units, columns in any order", async () => {
  const expected = { labels: ["n2", "n9", "n10"], positions: [at(1.5, 2, 0.5), at(-3, 4.25, 1), at(10, 0, 3)] };
  expect(await read(SAMPLES.positions)).toEqual(expected);
  expect(await read("Y [cm];Name;X [cm];Height\n0;n10;1000;3\n200;n2;150;0,5\n425;n9;-300;1\n")).toEqual(expected);
});

test("three bare columns are told by their values, or else by --format", async () => {
  expect((await read("1 2 -54\n2 1 -55\n1 3 -60\n")).links).toHaveLength(3);
  expect((await read("1 21.5 23\n2 24.5 -20\n")).positions).toHaveLength(2);
  const either = "1 2 -54\n2 1 -55\n";
  await expect(read(either)).rejects.toThrow(/fit both.*--format triples or --format positions/);
  expect((await read(either, "triples")).links).toHaveLength(2);
  expect((await read(either, "positions")).positions).toEqual([at(2, -54), at(1, -55)]);
});

describe("LinkLayerModel", () => {
  const configuration = (lines) =>
    `PATH_LOSS_EXPONENT = 4;\nPL_D0 = 50;\nSHADOWING_STANDARD_DEVIATION = 0;\n${lines.join(";\n")};\n`;
  const positionsOf = async (lines, seed = 1) =>
    (await worldOf({ app: "beacon", seed, topology: fileWith(configuration(lines)) })).network.terrain.positions;
  const TERRAIN = ["NUMBER_OF_NODES = 16", "TERRAIN_DIMENSIONS_X = 12", "TERRAIN_DIMENSIONS_Y = 8"];

  test("a grid follows the file's path loss, and is symmetric only without hardware variation", async () => {
    const grid = ["TOPOLOGY = 1", "GRID_UNIT = 2", "NUMBER_OF_NODES = 9"];
    const even = await quietSimulation({ topology: fileWith(configuration([...grid, "S11 = 0", "S22 = 0"])) });
    expect(even.gainDb(0, 8)).toBeCloseTo(-50 - 40 * Math.log10(Math.hypot(4, 4)), 6);
    expect(even.gainDb(8, 0)).toBe(even.gainDb(0, 8));
    const uneven = await quietSimulation({ topology: fileWith(configuration(grid)) });
    expect(uneven.gainDb(8, 0)).not.toBeCloseTo(uneven.gainDb(0, 8), 2);
  });

  test("type 2 puts a node in each cell", async () => {
    const cells = (await positionsOf(["TOPOLOGY = 2", ...TERRAIN])).map(
      ({ x, y }) => Math.floor(x / 3) + 4 * Math.floor(y / 2),
    );
    expect(cells).toEqual([...Array(16).keys()]);
  });

  test("type 3 keeps nodes D0 apart, and follows the seed", async () => {
    const places = await positionsOf(["TOPOLOGY = 3", ...TERRAIN]);
    const distances = places.flatMap((a, index) =>
      places.slice(index + 1).map((b) => Math.hypot(a.x - b.x, a.y - b.y)),
    );
    expect(Math.min(...distances)).toBeGreaterThanOrEqual(1);
    expect(places.every(({ x, y }) => x <= 12 && y <= 8)).toBe(true);
    expect(await positionsOf(["TOPOLOGY = 3", ...TERRAIN], 2)).not.toEqual(places);
  });

  test("type 4 reads the file beside it", async () => {
    const path = fileWith(configuration(["TOPOLOGY = 4", "TOPOLOGY_FILE = places.m"]));
    writeFileSync(join(dirname(path), "places.m"), "% id x y\n0 0.0 0.0\n1 3.0 4.0\n");
    expect((await new LocalResources().layout(path)).positions).toEqual([at(0, 0), at(3, 4)]);
  });
});

describe("K7", () => {
  test("the first pass holds from time 0, and each later measurement from its own time", async () => {
    const simulation = await quietSimulation({ app: "beacon", duration: 300, topology: fileWith(SAMPLES.k7) });
    const gainsAt = (timeS) => {
      simulation.runUntil(timeS);
      return [simulation.gainDb(0, 1), simulation.gainDb(1, 0), simulation.gainDb(2, 0)];
    };
    expect(simulation.motes).toHaveLength(4);
    expect(gainsAt(1)).toEqual([-70.5, -71, -80]);
    expect(gainsAt(119)).toEqual([-70.5, -71, -80]);
    expect(gainsAt(121)).toEqual([-75.25, -71, -80]);
  });

  test.each([
    [26, 0.5],
    [11, 0.9],
  ])("on channel %i a link delivers its measured %f", async (channel, pdr) => {
    const motes = [{ node: [2, 3], channel: 15 }];
    const row = await quietRun({ app: "saturate", duration: 100, topology: fileWith(SAMPLES.k7), channel, motes });
    expectShare(row.frames_received / (row.frames_sent / 3), pdr, row.frames_sent / 3);
  });

  test.each([
    "2018-01-13T10:$1.000000",
    "13.01.2018 10:$1",
    "1/13/2018 10:$1 AM",
    "13 Jan 2018 10:$1",
    "2018-01-13T11:$1+01:00",
  ])("dates may be written as %s", async (spelling) => {
    expect(await read(SAMPLES.k7.replace(/^2018-01-13 10:(\d\d:\d\d)/gm, spelling))).toEqual(await read(SAMPLES.k7));
  });

  test("dates that could be day first or month first are refused", () =>
    expect(read("datetime,src,dst,pdr\n01/02/2018 10:00,0,1,1\n01/03/2018 10:00,1,0,1\n")).rejects.toThrow(
      /:3: .*day first or month first/,
    ));
});

describe("Cooja", () => {
  const positions = [at(0, 0), at(40, 0), at(110.5, 0, 2)];

  test("motes are read from both layouts, and none from a plugin", async () => {
    const unitDisk = { rangeM: 50, interferenceM: 100, sendSuccess: 1, receiveSuccess: 0.5, isLossConstant: false };
    expect(await read(SAMPLES.cooja)).toEqual({ labels: ["1", "2", "3"], positions, unitDisk });
    const nested = positions.map(
      ({ x, y, z }, index) =>
        `<mote><interface_config>org.Position<pos x="${x}" y="${y}" z="${z}"/></interface_config><interface_config><id>${index + 1}</id></interface_config></mote>`,
    );
    const newer = SAMPLES.cooja.replace(
      /<mote>.*<\/mote>(?=\s*<\/simulation)/s,
      `<motetype>${nested.join("")}</motetype>`,
    );
    expect(newer).toContain("<pos");
    expect(await read(newer)).toEqual(await read(SAMPLES.cooja));
  });

  test("frames arrive within the range, less often towards its edge, and not beyond", async () => {
    const simulation = await quietSimulation({ app: "beacon", duration: 2000, topology: fileWith(SAMPLES.cooja) });
    simulation.run();
    const [first, , third] = simulation.motes.map((mote) => mote.read("beaconsHeard") / 2000);
    expect(first).toBeCloseTo(1 - 0.5 * (40 / 50) ** 2, 1);
    expect(third).toBe(0);
    expect([simulation.gainDb(2, 3), simulation.gainDb(1, 3)]).toEqual([-60, null]);
  });
});

const mapLines = (change) => (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => (line.startsWith("{") ? line : change(line)))
    .join("\n");
const withCells = (separator, change = (cell) => cell) =>
  mapLines((line) =>
    line
      .split(/,|\t|(?<!-\d\d) +/)
      .map(change)
      .join(separator),
  );
const ANY_TEXT = {
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "CR alone": (text) => text.replaceAll("\n", "\r"),
  "a byte-order mark": (text) => `\ufeff${text}`,
  gzip: (text) => gzipSync(text),
  "empty rows": (text) => `${text.replaceAll("\n", "\n\n")}  \n`,
};
const TABLES = {
  semicolons: withCells(";"),
  tabs: withCells("\t"),
  commas: withCells(","),
  "decimal commas": withCells(";", (cell) => cell.replace(".", ",")),
  "quoted decimal commas": withCells(",", (cell) => `"${cell.replace(".", ",")}"`),
  "empty cells at the ends": mapLines((line) => `,${withCells(",")(line)},,\n,,,,`),
  "title rows": (text) => `Greenhouse survey, spring 2026\n\n${text}`,
  "upper case": mapLines((line) =>
    line.replace(/\b(?!mast|shed|gate)[a-z_]{3,}\b|\b[xyz]\b/g, (word) => word.toUpperCase()),
  ),
  "NumPy's exponents": withCells(",", (cell) =>
    /^-?[\d.]+$/.test(cell)
      ? Number(cell)
          .toExponential(18)
          .replace(/(?<=e[+-])/, "0")
      : cell,
  ),
  "true minus signs": mapLines((line) => line.replace(/(?<=[\s,])-/g, "−")),
};

describe.each(Object.keys(SAMPLES))("a %s file", (format) => {
  const isTable = !/^(cooja|linklayermodel|kml|ns2)|json/.test(format);
  test.each(Object.entries(isTable ? { ...ANY_TEXT, ...TABLES } : ANY_TEXT))(
    "reads the same with %s",
    async (_name, save) => {
      const [saved, clean] = [await read(save(SAMPLES[format])), await read(SAMPLES[format])];
      expect({ ...saved, warnings: [] }).toEqual({ ...clean, warnings: [] });
    },
  );
});

test.each([
  ["id,x,y\na,1,2\nb,,4\n", /:3: x is blank/],
  ["id,x,y\na,1,2\nA,3,4\n", /:3: node "A" already has a position, on line 2/],
  ["id,x,y\na,1,5,2\nb,3,4\n", /:2: 4 values where 3/],
  ["id;x;y\na;1,234;2\nb;3;4\n", /:2: 1,234 could be 1234 or 1.234/],
  ["gain 0 1 -60\ngian 1 0 -60\n", /:2: .*choose from gain, noise/],
  ["id,x,y\na,1,2\nb,3,4\nTotal,4,6\n", /:4: "Total" is a row of totals/],
  ["gain 0 1 60\n", /:1: .*write -60/],
  ["TOPOLOGY = 1;\nGRID_UNITS = 2;\n", /:2: .*did you mean GRID_UNIT/],
  ["-98\n-97\n-98\n", /give it to --noise/],
  ["", /no positions or links/],
  [Buffer.from("id,x,y\n", "utf16le").fill(0xff, 0, 1), /not UTF-8/],
  [gzipSync("gain 0 1 -60\n").subarray(0, 20), /damaged gzip/],
])("%j is refused with the cause", (content, message) => expect(read(content)).rejects.toThrow(message));

test("a noise trace may have a title, decimals, units and blanks, but no stray line", () => {
  const samplesOf = (text) => readNoiseTrace(Buffer.from(text), "trace");
  expect(samplesOf('\ufeffNoise (dBm)\r\n-96\r\n-96.5 \r\n\r\n"-97,5";\r\n-98 dBm\r\n \r\n')).toEqual([
    -96, -96.5, -97.5, -98,
  ]);
  expect(() => samplesOf("-96\n-9x\n")).toThrow(/trace:2: "-9x" is not one noise level/);
  expect(() => samplesOf("-96\n96\n")).toThrow(/trace:2:/);
});

test("any positions come back as written, under any separator and decimal mark", () => {
  const coordinate = fc.integer({ min: -99_999, max: 99_999 }).map((hundredths) => hundredths / 100);
  // The first two are far apart and no links, times or degrees.
  const places = fc
    .array(fc.record({ x: coordinate, y: coordinate, z: coordinate }), { maxLength: 10 })
    .map((others) => [at(0.25, 0), at(-500.5, 7), ...others]);
  const style = fc.constantFrom([",", "."], [";", "."], [";", ","], ["\t", ","], [" ", "."], [" ", ","], ["|", "."]);
  return fc.assert(
    fc.asyncProperty(places, style, fc.boolean(), async (positions, [separator, mark], hasHeader) => {
      const rows = positions.map(({ x, y, z }, id) => [
        id,
        ...[x, y, z].map((value) => String(value).replace(".", mark)),
      ]);
      const text = [...(hasHeader ? [["id", "x", "y", "z"]] : []), ...rows]
        .map((row) => row.join(separator))
        .join("\n");
      expect((await read(text)).positions).toEqual(positions.map((place) => ({ ...place })));
    }),
    { numRuns: 400 },
  );
});

dataTest("every public topology runs, with all its nodes", async () => {
  const nodesByFile = {
    "15-15-medium-mica2-grid.txt": 225,
    "TestNetwork-special-topo.txt": 6,
    "tutorial-topo.txt": 3,
    "mica2grid.txt": 225,
    "mote_locs.txt": 54,
    "iotlab-strasbourg.csv": 240,
    "grenoble.k7.gz": 50,
  };
  for (const [file, nodes] of Object.entries(nodesByFile)) {
    const row = await quietRun({ topology: dataPath("topologies", file), packets: 5 });
    expect(row, file).toMatchObject({ nodes, generated: 5 * (nodes - 1) });
    expect(row.delivered, file).toBeGreaterThan(0);
  }
  const { positions } = await new LocalResources().layout(dataPath("topologies", "iotlab-strasbourg.csv"));
  expect(new Set(positions.map(({ x, y }) => `${x} ${y}`)).size).toBe(80);
  expect(mean(positions.map(({ z }) => z))).toBeGreaterThan(0);
});

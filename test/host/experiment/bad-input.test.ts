import { truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { EXPERIMENT_KEYS, Experiment } from "../../../host/experiment/experiment.js";
import { LocalResources } from "../../../host/experiment/local-resources.js";
import { readSettingsFile } from "../../../host/experiment/settings-file.js";
import { compare, InputError, sweep } from "../../../host/index.js";
import { LIMITS } from "../../../host/kernel/limits.js";
import { createNetwork } from "../../../host/scenario/network.js";
import { resolveScenario } from "../../../host/scenario/scenario.js";
import { flatten } from "../../../host/scenario/settings.js";
import { fileWith } from "../../support/files.js";
import { SAMPLES, simulationOf } from "../../support/samples.js";
import { quietRun } from "../../support/worlds.js";

const SCENARIO = `nodes: 12
slot: 0.5
scheduler: bst
csma:
  retries: 5
events:
  - { type: crash, node: [3, 4], at: 10.5 }
motes:
  - node: 2
    power: -5
`;
const RUNS = "scheduler,nodes,seed,yield\nbst,30,1,0.25\nbst,30,2,0.5\nsat,30,1,0.5\nsat,30,2,0.75\n";

const scenarioFrom = async (text) => resolveScenario(await readSettingsFile(fileWith(text, "scenario.yaml")));
const networkFrom = (settings) => createNetwork(resolveScenario(flatten(settings)), new LocalResources());

test.each([
  ["CRLF and a byte-order mark", `\ufeff${SCENARIO.replaceAll("\n", "\r\n")}`],
  ["upper case", SCENARIO.toUpperCase()],
  ["a decimal comma", SCENARIO.replace("0.5", "0,5")],
  ["quoted numbers", SCENARIO.replace(/(-?[\d.]+)/g, '"$1"')],
  ["a comment and empty lines", `# Greenhouse\n\n---\n${SCENARIO.replaceAll("\n", "\n\n")}`],
  ["dotted keys", SCENARIO.replace("csma:\n  retries", "csma.retries")],
  ["gzip", gzipSync(SCENARIO)],
])("a scenario reads the same with %s", async (_name, text) => {
  expect(await scenarioFrom(text)).toEqual(await scenarioFrom(SCENARIO));
});

test.each([
  ["nodes: 30\nnodes: 40\n", /:2: "nodes" is given twice/],
  ["nodes: [30, 40]\n", /:1: .*Only a sweep takes a list/],
  ["nodes:\n", /nodes has no value/],
  ["packets: 1,000\n", /packets is "1,000"/],
  ["scheduler: sta\n", /unknown scheduler "sta"/],
  ["csma:\n\tretries: 1\n", /:2: this is not valid YAML/],
  ["version: 2\n", /version/],
  ["", /must hold keys and values/],
  ["- 1\n", /must hold keys and values/],
  ["__proto__: {nodes: 3}\n", /unknown key/],
])("the scenario %j is refused with the cause", (text, message) => expect(scenarioFrom(text)).rejects.toThrow(message));

describe("damaged files give a result or a clear error, and nothing else", () => {
  const PIECES = [
    ..."\n\t ,;\"'#%=-.:[]{}<>&*!|\0é9e",
    "",
    "1e999",
    "NaN",
    "-0",
    "null",
    "99999999999",
    "__proto__",
    "constructor",
    "</x>",
  ];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(6), fc.constantFrom(...PIECES)), { minLength: 1, maxLength: 4 });
  const damaged = (text, changes) =>
    changes.reduce((before, [place, cut, piece]) => {
      const at = place % (before.length + 1);
      return before.slice(0, at) + piece + before.slice(at + cut);
    }, text);
  const topology = async (path) => {
    const { links, noiseFloorDbm, layout } = await networkFrom({ topology: path });
    const tracks = [...(layout.movement?.tracks.values() ?? [])];
    const places = [...(layout.positions ?? []), ...tracks.flatMap((track) => track.positions)];
    const numbers = [...links.gain, ...links.delivery, ...noiseFloorDbm, ...places.flatMap(Object.values)];
    expect([...numbers, ...tracks.flatMap((track) => track.timesS)].every(Number.isFinite)).toBe(true);
  };

  const withPlugin = (path) =>
    simulationOf("UDGM", "", { 1: 0, 2: 9 }, `<plugin>Mobility<positions>${path}</positions></plugin>`);

  test("kmz", () =>
    fc.assert(
      fc.asyncProperty(fc.nat(), fc.nat(255), async (place, byte) => {
        const archive = zipSync({ "doc.kml": Buffer.from(SAMPLES.kml) }, { mtime: new Date(2020, 0) });
        archive[place % archive.length] = byte;
        await topology(fileWith(archive)).catch((error) => expect(error).toBeInstanceOf(InputError));
      }),
    ));

  test.each([
    ...Object.entries(SAMPLES).map(([format, text]) => [format, text, topology]),
    ["a Mobility plugin's file", SAMPLES.mobility, (path) => topology(fileWith(withPlugin(path)))],
    ["scenario", SCENARIO, async (path) => new Experiment(await readSettingsFile(path, EXPERIMENT_KEYS)).check()],
    ["runs.csv", RUNS, (path) => compare([path], { by: "scheduler" })],
  ])("%s", (_name, text, read) =>
    fc.assert(
      fc.asyncProperty(edits, (changes) =>
        read(fileWith(damaged(text, changes))).then(
          () => true,
          (error) => {
            if (!(error instanceof InputError)) throw error;
            expect(error.message).toMatch(/^.{10,600}$/);
          },
        ),
      ),
      { numRuns: Number(process.env.MOTESIM_FUZZ_RUNS ?? 300) },
    ),
  );
});

describe("input past a limit is refused", () => {
  const layoutOf = (content) => new LocalResources().layout(fileWith(content));

  test("nodes", async () => {
    const rows = Array.from({ length: LIMITS.nodes + 1 }, (_, id) => `${id} ${id}.5 0`);
    await expect(layoutOf(rows.join("\n"))).rejects.toThrow(/more than 65,534 nodes/);
    expect((await layoutOf(rows.slice(1).join("\n"))).labels).toHaveLength(LIMITS.nodes);
    await expect(quietRun({ nodes: LIMITS.nodes + 1 })).rejects.toThrow(/from 2 to 65534/);
  });

  const tooMany = (entry, separator = "\n") =>
    Array.from({ length: LIMITS.nodes + 1 }, (_, id) => entry(id)).join(separator);
  test.each([
    ["degrees", () => `id,lat,lon\n${tooMany((id) => `${id},1,2`)}`],
    ["edges", () => tooMany((id) => `${id} ${id + 1}`)],
    ["json", () => `[${tooMany((id) => `{"x":${id},"y":0}`, ",")}]`],
    ["TSCH-Sim's types", () => `{"NODE_TYPES": [{"COUNT": 1e9}]}`],
    ["geojson", () => `{"type":"MultiPoint","coordinates":[${tooMany(() => "[1,2]", ",")}]}`],
    [
      "kml",
      () => `<kml>${tooMany(() => "<Placemark><Point><coordinates>1,2</coordinates></Point></Placemark>")}</kml>`,
    ],
    ["ns2", () => tooMany((id) => `$node_(${id}) set X_ 1`)],
    ["bonnmotion", () => tooMany((id) => `0.0 ${id} 0`)],
    ["mobility", () => tooMany((id) => `${id} 0.0 ${id} 0`)],
  ])("nodes in %s", (_format, text) => expect(layoutOf(text())).rejects.toThrow(/more than 65,534 nodes/));

  test("nesting, the elements of XML and JSON, and a KMZ's content", async () => {
    await expect(layoutOf("[".repeat(1e6))).rejects.toThrow(/nests deeper than 32/);
    await expect(layoutOf(`<kml>${"<a/>".repeat(LIMITS.documentElements)}`)).rejects.toThrow(
      /more than 3,000,000 elements/,
    );
    await expect(layoutOf(`[${"{},".repeat(LIMITS.documentElements)}`)).rejects.toThrow(/more than 3,000,000 elements/);
    const archive = zipSync({ "doc.kml": new Uint8Array(LIMITS.fileBytes + 1) }, { level: 1 });
    await expect(layoutOf(archive)).rejects.toThrow(/64 MiB once unzipped/);
  });

  test("links", () => expect(quietRun({ nodes: 60_000, area: 100 })).rejects.toThrow(/more than 12,000,000 links/));

  test("file size, zipped or not", async () => {
    const path = fileWith("");
    truncateSync(path, LIMITS.fileBytes + 1);
    await expect(quietRun({ topology: path })).rejects.toThrow(/larger than 64 MiB, which/);
    const member = gzipSync(Buffer.alloc(2 ** 24));
    await expect(layoutOf(Buffer.concat(Array(200).fill(member)))).rejects.toThrow(/64 MiB once unzipped/);
    await expect(scenarioFrom(`#${" ".repeat(2 ** 20)}`)).rejects.toThrow(/larger than 1 MiB/);
  });

  test("line length", () => expect(layoutOf("1 ".repeat(40_000))).rejects.toThrow(/line is longer than/));

  test.each([
    [`events: ${"[".repeat(100_000)}`, /nests deeper than 32/],
    [`events:\n${"- ".repeat(100_000)}1`, /nests deeper than 32/],
    [Array.from({ length: 1000 }, (_, depth) => `${" ".repeat(depth)}a:`).join("\n"), /nests deeper than 32/],
    [
      `a0: &a0 [1, 1]\n${Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join("\n")}`,
      /aliases cannot be expanded/,
    ],
    ["events: &loop [*loop]", /aliases cannot be expanded/],
  ])("YAML nesting and expansion %#", (text, message) => expect(scenarioFrom(text)).rejects.toThrow(message));

  test("XML nesting and entities", async () => {
    await expect(layoutOf(`<simconf>${"<a>".repeat(1e6)}`)).rejects.toThrow(/nests deeper than 32/);
    await expect(layoutOf('<!DOCTYPE simconf [<!ENTITY a "aa">]><simconf>&a;</simconf>')).rejects.toThrow(/entities/);
  });

  test("the length of a run, and the size of a sweep", async () => {
    await expect(quietRun({ rounds: 50_000 })).rejects.toThrow(/longest run is 104 days/);
    await expect(sweep({ seeds: 100_000, nodes: [10, 20, 30] })).rejects.toThrow(
      /300,000 runs, and the limit is 200,000/,
    );
  });
});

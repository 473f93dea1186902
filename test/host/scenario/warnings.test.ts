import { describe, expect, test } from "vitest";
import { run } from "../../../host/index.js";
import { fileWith, motesim } from "../../support/files.js";

async function warningsOf(content, settings = {}) {
  const warnings = [];
  const brief = settings.app === undefined ? { packets: 1 } : { duration: 2 };
  await run({ topology: fileWith(content), ...brief, ...settings }, { onWarning: (text) => warnings.push(text) });
  return warnings.join("\n");
}

describe("the sink", () => {
  const NAMED = "id,x,y\nGateway,0,0\nBird box 2,5,0\nBird box 10,9,3\n";

  test("is named where it was picked from among names", async () => {
    expect(await warningsOf(NAMED)).toMatch(/^no sink is named, so it is "Bird box 2".*--sink$/);
    expect(await warningsOf("id,x,y\ngw,0,0\n7,5,0\n8,9,3\n")).toMatch(/so it is "7"/);
  });

  test("goes unmentioned where it was chosen, is the lowest number, or gets nothing", async () => {
    for (const settings of [{ sink: "Gateway" }, { sinks: ["Gateway"] }, { app: "beacon" }])
      expect(await warningsOf(NAMED, settings)).toBe("");
    expect(await warningsOf("id,x,y\n3,0,0\n7,5,0\n")).toBe("");
  });
});

describe("links with no way back", () => {
  const ONCE = "src,dst,rssi\n0,1,-70\n1,2,-100\n";

  test.each([{}, { app: "saturate" }])("are given as the cause under %j", async (settings) =>
    expect(await warningsOf(ONCE, settings)).toMatch(
      /2 nodes are cut off by links with no way back, which acks need: "0" reaches "1", .*list each link in both directions/,
    ),
  );

  test("are given once the motes have set themselves up over the air", async () =>
    expect(await warningsOf(`${ONCE}1,0,-70\n`, { setup: "air" })).toMatch(/1 node is cut off .*"1" reaches "2"/));

  test("are given by describe too", () =>
    expect(motesim("topology", "describe", fileWith(ONCE)).stderr).toMatch(/2 nodes are cut off by links with no way/));

  test("may come from one reversed row of an edge list", async () => {
    const warnings = await warningsOf("source,target\na,b\nb,c\nc,d\nb,a\n", { sink: "a" });
    expect(warnings).toMatch(/lists 1 of its links in both directions, .* 2 of them lack the way back/);
    expect(warnings).toMatch(/2 nodes are cut off by links with no way back.*"b" reaches "c"/);
  });

  test("may come from a weak transmitter", async () =>
    expect(await warningsOf("id,x,y\n0,0,0\n1,10,0\n", { motes: [{ node: 1, power: -40 }] })).toMatch(
      /1 node is cut off .*"0" reaches "1".*raise the power/,
    ));

  test.each([
    ["is weak both ways", "src,dst,rssi\n0,1,-110\n1,0,-110\n"],
    ["would not lead to the sink", "src,dst,rssi\n0,1,-70\n1,0,-70\n2,3,-70\n"],
  ])("are not blamed where the link %s", async (_, text) =>
    expect(await warningsOf(text)).toMatch(/^\d nodes? ha(?:s|ve) no path to the sink: [\d, ]+$/),
  );
});

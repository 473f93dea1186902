import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { secondsToNs } from "../../../host/kernel/kernel.js";
import { fileWith, motesim } from "../../support/files.js";
import { at, readFile as read } from "../../support/layouts.js";
import { SAMPLES, simulationOf } from "../../support/samples.js";
import { quietSimulation, worldOf } from "../../support/worlds.js";

/** Where a node of a running world is at each of these times. */
async function wayOf(topology, id, timesS, settings) {
  const { kernel, network } = await worldOf({ app: "beacon", duration: 1000, topology, ...settings });
  return timesS.map((timeS) => {
    kernel.runUntil(secondsToNs(timeS + 0.001));
    const { x, y, z } = network.terrain.positions[network.labels.indexOf(String(id))];
    return [x, y, z].map((metres) => Number(metres.toFixed(6)) + 0).join(" ");
  });
}

describe("Cooja's moves", () => {
  test("nodes jump at each time, and start over after the last", async () => {
    expect(await wayOf(fileWith(SAMPLES.mobility), 1, [0, 9, 10, 29, 30, 39, 40, 70])).toEqual([
      "20.5 -4 0",
      "20.5 -4 0",
      "60 -4 0",
      "60 -4 0",
      "20.5 -4 0",
      "20.5 -4 0",
      "60 -4 0",
      "60 -4 0",
    ]);
    expect(await wayOf(fileWith(SAMPLES.mobility), 0, [12, 12.5], { move_step_s: 0.5 })).toEqual(["0 0 0", "5 5 0"]);
  });

  test("moves that starting over would undo at once are kept, and break the link", async () => {
    const topology = fileWith("#node time x y\n0 0 0 0\n1 0 10 0\n1 20 900 0\n");
    const simulation = await quietSimulation({ app: "beacon", duration: 100, topology });
    simulation.run();
    expect(simulation.mote(0).read("beaconsHeard")).toBe(20);
    expect(motesim("topology", "describe", topology).stderr).toMatch(/jump at 20 s and stay.*network at time 0/s);
  });

  test("a file in which every time is 0 gives positions", async () => {
    const { positions, movement } = await read("0 0.0 3 4\n1 0.0 30 8\n");
    expect([positions, movement]).toEqual([[at(3, 4), at(30, 8)], undefined]);
    expect((await read("0 0 0 2\n1 0 10 2\n")).positions).toEqual([at(0, 0, 2), at(0, 10, 2)]);
  });

  test("a header may give another order, other units and names", async () => {
    const topology = fileWith("time_min,name,x_km,y_km\n0,van,0,0\n1,van,0.5,0\n2,van,0,0\n0,depot,0.01,0\n");
    expect(await wayOf(topology, "van", [59, 60])).toEqual(["0 0 0", "500 0 0"]);
  });

  test("whole numbers that could be ids and gains are moves where every node starts at time 0", async () => {
    expect(await wayOf(fileWith("0 0 0 -80\n1 0 -60 0\n2 0 -70 -70\n1 2 -90 0\n"), 1, [1, 2])).toEqual([
      "-60 0 0",
      "-90 0 0",
    ]);
  });

  test("a log with the times of a clock is played once", async () => {
    const rows = ["10:00:00,van,0,0", "10:00:00,depot,9,0", "10:00:20,van,40,0", "10:01:00,van,80,0"];
    const text = `time,name,x,y\n${rows.map((row) => `2024-05-06 ${row}`).join("\n")}`;
    expect(await wayOf(fileWith(text), "van", [19, 20, 60, 90])).toEqual(["0 0 0", "40 0 0", "80 0 0", "80 0 0"]);
    expect((await read(text)).warnings).toBeUndefined();
  });

  function withPlugin(named, moves) {
    const plugin = `<plugin>Mobility<plugin_config><positions EXPORT="copy">${named}</positions></plugin_config></plugin>`;
    const text = simulationOf(
      "UDGM",
      "",
      [
        [9, 0],
        [4, 10],
        [6, 20],
      ],
      plugin,
    ).replace("<z>0", "<z>3");
    const path = fileWith(text, "walk.csc");
    if (moves !== undefined) writeFileSync(join(dirname(path), "walk.dat"), moves);
    return path;
  }

  test.each(["[CONFIG_DIR]/walk.dat", "[APPS_DIR]/mobility/walk.dat", "C:\\cooja\\walk.dat"])(
    "the plugin's %s counts motes in the file's order, and keeps their heights",
    async (named) => {
      const topology = withPlugin(named, "1 0.0 15 5\n0 5.0 40 0\n7 6.0 1 1\n0 8.0 45 0\n");
      expect(await wayOf(topology, 9, [4, 5, 8, 13])).toEqual(["0 0 3", "40 0 3", "45 0 3", "40 0 3"]);
      expect([await wayOf(topology, 4, [0]), await wayOf(topology, 6, [9])]).toEqual([["15 5 0"], ["20 0 0"]]);
      expect((await worldOf({ topology })).network.layout.warnings.join()).toMatch(/1 of its rows are left out/);
    },
  );

  test("a row for no mote still sets when the file starts over", async () => {
    const topology = withPlugin("walk.dat", "0 0.0 0 0\n0 5.0 40 0\n7 10.0 1 1\n");
    expect(await wayOf(topology, 9, [9, 10, 15])).toEqual(["40 0 3", "0 0 3", "40 0 3"]);
  });

  test("a plugin whose file is missing is refused", () =>
    expect(worldOf({ topology: withPlugin("[CONFIG_DIR]/walk.dat") })).rejects.toThrow(
      /Mobility plugin needs "walk.dat" beside it/,
    ));
});

describe("BonnMotion", () => {
  test("nodes go straight from waypoint to waypoint, and stay at the last", async () => {
    expect(await wayOf(fileWith(SAMPLES.bonnmotion), 1, [0, 10, 30, 100, 150])).toEqual([
      "10 0 0",
      "30 15 0",
      "50 30 0",
      "-10 0 0",
      "-10 0 0",
    ]);
  });

  test("waypoints may have heights, nodes may stand still, and lines may be long", async () => {
    expect(await wayOf(fileWith("0.0 0 0 0 10 20 0 4\n0.0 5 5 1\n"), 0, [5])).toEqual(["10 0 2"]);
    expect(await read("0.0 4.5 1.0\n0.0 9.0 7.5\n")).toEqual({
      labels: ["0", "1"],
      positions: [at(4.5, 1), at(9, 7.5)],
    });
    const long = Array.from({ length: 20_000 }, (_, timeS) => `${timeS}.0 ${2 * timeS}.0 0.0`).join(" ");
    expect(await wayOf(fileWith(`${long}\n${long}\n`), 1, [7])).toEqual(["14 0 0"]);
  });

  test("a node waits at a first waypoint that is later than time 0", async () => {
    const topology = fileWith("10 0 0 20 30 0 30 30 40\n0.0 5 5 50 9 9\n");
    expect(await wayOf(topology, 0, [0, 10, 15, 25])).toEqual(["0 0 0", "0 0 0", "15 0 0", "30 20 0"]);
  });

  test("a first line settles whether there are heights", async () => {
    const text = "0 1 2 3 4 5 6 7 8 9 10 11\n".repeat(2);
    await expect(read(text)).rejects.toThrow(/add a first line #2D or #3D/);
    expect([(await read(`#2D\n${text}`)).positions[0], (await read(`#3D\n${text}`)).positions[0]]).toEqual([
      at(1, 2),
      at(1, 2, 3),
    ]);
  });

  test("an event takes a node off its track", async () => {
    const events = [{ type: "move", node: 1, at: 10, waypoints: [[30, 25]], speed: 1 }];
    expect(await wayOf(fileWith(SAMPLES.bonnmotion), 1, [15, 100], { events })).toEqual(["30 20 0", "30 25 0"]);
  });
});

describe("ns-2", () => {
  test("a new destination starts from wherever the node has got to, and a timed set is a jump", async () => {
    const topology = fileWith(SAMPLES.ns2);
    expect(await wayOf(topology, 1, [5, 10, 15, 20, 60])).toEqual([
      "10 0 1.5",
      "20 0 1.5",
      "30 0 1.5",
      "30 20 1.5",
      "30 40 1.5",
    ]);
    expect(await wayOf(topology, 0, [39, 40])).toEqual(["0 0 0", "7 0 0"]);
    expect((await read(SAMPLES.ns2)).warnings).toBeUndefined();
  });

  test("any orders, in any order, lead where small steps towards each destination do", () => {
    const order = fc.record({ timeS: fc.nat(25), x: fc.nat(60), y: fc.nat(60), speed: fc.nat(8) });
    return fc.assert(
      fc.asyncProperty(fc.uniqueArray(order, { selector: ({ timeS }) => timeS, maxLength: 6 }), async (orders) => {
        const lines = orders.map(({ timeS, x, y, speed }) => `$ns at ${timeS} "$n(3) setdest ${x} ${y} ${speed}"`);
        const starts = ["$n(3) set X_ 0", "$n(3) set Y_ 0", "$n(8) set X_ -5", "$n(8) set Y_ 0"];
        const timesS = Array.from({ length: 30 }, (_, index) => index + 1);
        const way = await wayOf(fileWith([...lines, ...starts].join("\n")), 3, timesS);
        let [x, y, goal] = [0, 0, { x: 0, y: 0, speed: 0 }];
        for (const [timeS, found] of way.entries()) {
          goal = orders.find((one) => one.timeS === timeS) ?? goal;
          const share = Math.min(1, goal.speed / Math.hypot(goal.x - x, goal.y - y)) || 0;
          [x, y] = [x + share * (goal.x - x), y + share * (goal.y - y)];
          expect(found.split(" ").map(Number)).toEqual([expect.closeTo(x, 4), expect.closeTo(y, 4), 0]);
        }
      }),
      { numRuns: 50 },
    );
  });

  test("other commands are left out with a warning, and nodes of two arrays keep their names", async () => {
    const { labels, warnings } = await read(
      `set ns_ [new Simulator]\n${SAMPLES.ns2}$bs(0) set X_ 1\n$bs(0) set Y_ 1\n`,
    );
    expect([labels, warnings]).toEqual([
      ["bs(0)", "node_(0)", "node_(1)"],
      expect.stringMatching(/1 of its lines.*line 1$/),
    ]);
  });
});

test.each([
  ["$node_($i) set X_ [expr $i * 10]\n", /:1: .*Tcl is never run/],
  [`${SAMPLES.ns2}$ns_ at 50 "$node_(1) setdest 5 5"\n`, /:12: .*setdest x y speed/],
  [`${SAMPLES.ns2}$ns_ at 50 "$node_(2) setdest 5 5 1"\n`, /:12: "node_\(2\)" has no starting position/],
  ["0.0 1 1 20 5 5 10 9 9\n0.0 4 4\n", /:1: its 9 values are not BonnMotion's waypoints/],
  ["1 5 0 0\n2 10 0 0\n2 20 0 0\n", /--format mobility or --format positions/],
  ["node,time,x,y\n0,0,0,0\n1,0,9,0\n1,-5,9,9\n", /:4: the time "-5"/],
])("a trace is refused with the cause, case %#", (text, message) => expect(read(text)).rejects.toThrow(message));

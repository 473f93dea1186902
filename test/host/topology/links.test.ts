import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dataPath, dataTest, fileWith } from "../../support/files.js";
import { at, linksIn, networkOf, readFile as read } from "../../support/layouts.js";
import { SAMPLES } from "../../support/samples.js";
import { quietRun, quietSimulation, worldOf } from "../../support/worlds.js";

describe("surveys", () => {
  test("each channel has its own links, and the highest is the default", async () => {
    expect(await linksIn(SAMPLES.survey, { channel: 15 })).toEqual({ "1>2": [-64, 0.805], "2>1": [-62, 0.95] });
    expect(await linksIn(SAMPLES.survey)).toEqual({ "1>2": [-70, 0.6], "2>1": [-71, 0.55] });
    await expect(networkOf(SAMPLES.survey, { channel: 11 })).rejects.toThrow(/choose from 15, 20/);
  });

  test.each([
    ["Channel No.", 15, 20],
    ["channel_id", 15, 20],
    ["frequency", 15, 20],
    ["freq_mhz", 2425, 2450],
    ["Frequency (GHz)", 2.425, 2.45],
    ["freq", 2_425_000_000, 2_450_000_000],
  ])("a column %s tells channels 15 and 20 as %d and %d", async (name, low, high) => {
    const text = SAMPLES.survey.replace("channel", name).replaceAll(",15,", `,${low},`).replaceAll(",20,", `,${high},`);
    expect(await read(text)).toEqual(await read(SAMPLES.survey));
  });

  test("a row without a channel holds wherever no row names one", async () => {
    const text = "src,dst,channel,rssi\n1,2,12,-80\n1,2,,-60\n";
    expect([await linksIn(text, { channel: 12 }), await linksIn(text)]).toEqual([
      { "1>2": [-80, 1] },
      { "1>2": [-60, 1] },
    ]);
  });

  test("a link has the median of its readings, in whatever order they come", () => {
    const reading = fc.tuple(
      fc.constantFrom("a,b", "b,a", "b,c"),
      fc.constantFrom(11, 26),
      fc.integer({ min: -110, max: -30 }),
    );
    return fc.assert(
      fc.asyncProperty(fc.array(reading, { maxLength: 30 }), async (others) => {
        const readings = [...others, ["a,b", 11, -50]];
        const links = await linksIn(`src,dst,channel,rssi\n${readings.join("\n")}`, { channel: 11 });
        for (const ends of ["a,b", "b,a", "b,c"]) {
          const levels = readings.filter((one) => one[0] === ends && one[1] === 11).map((one) => one[2]);
          // Drops the two extremes until one or two are left.
          while (levels.length > 2)
            for (const pick of [Math.min, Math.max]) levels.splice(levels.indexOf(pick(...levels)), 1);
          expect(links[ends.replace(",", ">")]?.[0]).toBe(
            levels.length === 0 ? undefined : (levels[0] + levels.at(-1)) / 2,
          );
        }
      }),
    );
  });

  test.each([
    "src,dst,rssi,PDR (%)\n1,2,-70,75",
    "src dst rssi PDR %\n1 2 -70 75",
    "src;dst;RSSI [dBm];PRR%\n1;2;-70 dBm;75 %",
    "Sender,Receiver,Avg RSSI,Packet delivery ratio\n1,2,-70,0.75",
    "src,dst,rssi,% PDR\n1,2,-70,75",
    "src\tdst\trssi\t% received\n1\t2\t-70\t75",
    "src,dst,rssi,loss (%)\n1,2,-70,25",
    "src,dst,path_loss_db,per\n1,2,70,0.25",
    "src,dst,rssi,sent,received\n1,2,-70,200,150",
    "src,dst,tx_power,rssi,pdr\n1,2,-10,-80,0.75",
    "src,dst,power,rssi,pdr\n1,2,4,-66,0.75",
    "time,node,neighbor,rssi,pdr\n1600000000,1,2,-70,0.75",
    "node1,node2,rssi,pdr\n1,2,-70,0.75",
    "src,dst,rssi,pdr\n1,2,-69,1\n1,2,,0\n1,2,-70,1\nsrc,dst,rssi,pdr\n1,2,-90,1",
    "src,dst,rssi,pdr\n1,2,0,0\n1,2,-69,0.75\n1,2,-71,0.8",
    "date,src,dst,rssi,pdr\n2024-05-06,1,2,-60,0.8\n2024-05-06,1,2,-70,0.75\n2024-05-06,1,2,-99,0.1",
  ])("%j is a link of -70 dB that delivers 0.75", async (text) => {
    expect(await linksIn(text)).toEqual({ "1>2": [-70, 0.75] });
    expect((await read(text)).warnings ?? "").not.toMatch(/left out/);
  });

  test("the warning of a double loss names a noise under which a weak link delivers what was measured", async () => {
    const text = "src,dst,rssi,pdr\n1,2,-103,0.8\n2,1,-103,0.8\n";
    const [, noise] = /--noise (-\d+)/.exec((await read(text)).warnings);
    const row = await quietRun({ topology: fileWith(text), app: "saturate", duration: 30, noise });
    expect(row.frames_received / row.frames_sent).toBeCloseTo(0.8, 1);
  });
});

describe("edge lists", () => {
  test("edges that are listed once hold both ways", async () => {
    const links = await linksIn(SAMPLES.edges);
    expect(Object.keys(links).join(" ")).toBe("1>2 1>3 2>1 3>1 3>4 3>5 4>3 5>3 5>6 6>5");
    expect((await quietRun({ topology: fileWith(SAMPLES.edges), packets: 3 })).yield).toBe(1);
    expect(await linksIn("2 1 0.5\n3 2 0.25\n")).toEqual({
      "1>2": [-60, 0.5],
      "2>1": [-60, 0.5],
      "2>3": [-60, 0.25],
      "3>2": [-60, 0.25],
    });
  });

  test("once any is listed both ways, each row is one direction", async () => {
    expect(await linksIn("1 1 0\n1 2 0.5\n2 1 0.25\n2 3 1\n3 1 0\n")).toEqual({
      "1>2": [-60, 0.5],
      "2>1": [-60, 0.25],
      "2>3": [-60, 1],
    });
  });

  test.each([
    "hub node1\nnode1 node2\n",
    "node1,node2\nhub,node1\n",
    "Site plan, May 2026\nsource,target\nnode1,node2\nhub,node1\n",
    "child;parent\nnode1;hub\nnode2;node1\n",
    "here\tthere\nnode1\thub\nnode2\tnode1\n",
    "hub node1 {}\nnode1 node2 {}\n",
    "hub node1 {'weight': 1.0}\nnode1 node2 {'weight': 1.0}\n",
    "hub node1 100%\nnode1 node2 100%\n",
  ])("%j is a chain of three names", async (text) => {
    expect(Object.keys(await linksIn(text))).toEqual(["hub>node1", "node1>hub", "node1>node2", "node2>node1"]);
  });

  test("any tree is read as its edges or asked about, and never taken for positions", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.nat(), { minLength: 2, maxLength: 40 }),
        fc.constantFrom(1, 7),
        fc.constantFrom("", " 0.5"),
        async (picks, step, share) => {
          const edges = picks.map((pick, index) => [index + 1, pick % (index + 1)].map((node) => 1 + node * step));
          const text = edges.map((ends) => ends.join(" ") + share).join("\n");
          const links = await linksIn(text).catch((error) => {
            expect(error.message).toMatch(/--format edges or/);
            return linksIn(text, { format: "edges" });
          });
          expect(Object.keys(links).sort()).toEqual(edges.flatMap(([a, b]) => [`${a}>${b}`, `${b}>${a}`]).sort());
        },
      ),
    ));

  test("whole coordinates stay positions", async () => {
    expect(await read("0 0\n10 0\n20 0\n10 10\n")).toEqual({
      labels: ["0", "1", "2", "3"],
      positions: [at(0, 0), at(10, 0), at(20, 0), at(10, 10)],
    });
    expect(await read("1 0 0\n2 10 1\n3 20 0\n")).toEqual({
      labels: ["1", "2", "3"],
      positions: [at(0, 0), at(10, 1), at(20, 0)],
    });
  });
});

test("a grid stays positions where each x happens to be another node's id", async () => {
  const grid = Array.from({ length: 10 }, (_, id) => at(5 + 5 * (id % 2), 5 + 5 * Math.floor(id / 2)));
  expect(await read(grid.map(({ x, y }, id) => `${id} ${x} ${y}`).join("\n"))).toMatchObject({
    positions: grid,
    warnings: expect.stringMatching(/--format edges/),
  });
});

test("a first line may count the nodes or the rows", async () => {
  for (const counts of ["3", "4", "3 4"])
    expect(await read(`${counts}\n${SAMPLES.triples}`)).toEqual(await read(SAMPLES.triples));
  expect(await read(`3\n${SAMPLES["bare positions"]}`)).toEqual(await read(SAMPLES["bare positions"]));
});

describe("links over time", () => {
  const timesOf = async (text) => (await read(text)).updates.map(({ timeS }) => timeS);
  const rowsAt = (name, times) => `${name},src,dst,rssi\n${times.map((time) => `${time},1,2,-60`).join("\n")}`;

  test.each([
    ["timestamp", [1_600_000_000, 1_600_000_090.5]],
    ["timestamp", [1_600_000_000_000, 1_600_000_090_500]],
    ["ts", [1_600_000_000_000_000, 1_600_000_090_500_000]],
    ["Unix time", ["1600000000000000000", "1600000090500000000"]],
    ["time (s)", [0, 90.5]],
    ["time_ms", [0, 90_500]],
    ["date,time", ["2020-01-31,23:59:00", "2020-02-01,00:00:30.5"]],
  ])("%s as %j", async (name, times) => {
    expect(await timesOf(rowsAt(name, times))).toEqual([0, 90.5]);
    expect((await read(rowsAt(name, times))).warnings).toBeUndefined();
  });

  const LATE = "0,0,1,-70\n10,1,0,-70\n20,0,1,-71\n30,0,2,-72\n".replace(/^\d+/gm, (time) => 1.6e9 + Number(time));

  test("a K7 link that is not in the first pass appears at its own time", async () => {
    const topology = fileWith(`{"node_count": 3}\ndatetime,src,dst,mean_rssi\n${LATE}`);
    const simulation = await quietSimulation({ app: "beacon", topology });
    const gainsAt = (timeS) => {
      simulation.runUntil(timeS);
      return [simulation.gainDb(1, 0), simulation.gainDb(0, 2)];
    };
    expect([1, 29, 31].map(gainsAt)).toEqual([
      [-70, null],
      [-70, null],
      [-70, -72],
    ]);
  });

  test("in another survey it holds from the start, with a warning", async () => {
    expect(Object.keys(await linksIn(`time,src,dst,rssi\n${LATE}`))).toEqual(["0>1", "0>2", "1>0"]);
    expect((await read(`time,src,dst,rssi\n${LATE}`)).warnings).toMatch(/1 of its links are first measured late/);
  });

  dataTest("Grenoble's channel 26 starts with the 359 links of its first pass", async () => {
    const { network } = await worldOf({ app: "beacon", topology: dataPath("topologies", "grenoble.k7.gz") });
    expect(network.links.linkCount).toBe(359);
  });
});

test.each([
  ["src,dst,rssi,lqi\n1,2,-60,100\n", /columns are left out: "lqi"/],
  ["src,dst,rssi,rssi_min\n1,2,-60,-70\n", /columns are left out: "rssi_min"/],
  ["src,dst,rssi\n1,2,-60\n2,1,NaN\n", /1 of its rows measure no single link.*line 3/],
  ["1 2 -60\n1 2 -62\n2 1 -60\n", /1 of its links had several readings/],
  ["2e0 1\n3 1\n4 3\n", /read as positions.*--format edges/],
  ["src,dst,remarks\n1,2,new\n", /columns are left out: "remarks"/],
  ["src,dst,rssi,pdr\n1,2,-60,\n2,1,,0.5\n", /1 of its links have no strength.*1 of its links have no delivery/s],
  ["src,dst,pdr\n1,2,0.5\n", /taken to hold both ways/],
  ["time,src,dst,rssi\n0,1,2,-60\n5000,1,2,-70\n", /read as seconds from the start/],
])("%j is read with a warning", async (text, warning) => expect((await read(text)).warnings).toMatch(warning));

test.each([
  ["gain 0 1 -60\ngain N/A 0 -60\n", /:2: "N\/A" stands for a missing value/],
  ["src,dst,rssi\n1,2,-60\n2,NA,-60\n", /:3: "NA" stands for a missing value/],
  ["id,x,y\n1,0,0\n#N/A,5,5\n3,9,9\n", /:3: "#N\/A" stands for a missing value/],
  ["src,dst,rssi\n1,2,-60\n#DIV/0!,1,-60\n", /:3: "#DIV\/0!" stands for a missing value/],
  ["src,dst,rssi\n1,2,\n", /:2: no row has both ends of a link and a strength/],
  ["datetime,src,dst,rssi\n45123.5,1,2,-60\n", /:2: .*seconds or a spreadsheet's date/],
  [",a,b,c\na,0,0.9,0\nb,0.8,0,0.7\nc,0,0.6,0\n", /looks like a matrix/],
  ["0 1 0\n1 0 1\n0 1 0\n", /looks like a matrix/],
  ["src,dst,pdr\n1,2,95\n", /:2: .*for per cent, say so in a header/],
  ["src,dst,pdr (%)\n1,2,105\n", /:2: .*from 0 to 100/],
  ["src,dst,loss\n1,2,0.2\n", /no path losses in dB.*packet_loss/],
  ["src,dst,etx\n1,2,1.5\n", /name one of "etx" gain_db, rssi or pdr, or give --format edges/],
  ["src,dst,channel,rssi\n1,2,6,-60\n", /:2: the channel is 6; it must be from 11 to 26/],
  ["src,dst,frequency,rssi\n1,2,868.1,-60\n", /:2: the frequency 868.1 is that of no channel/],
  ["hive,sensor,distance\na,1,0.27\na,2,0.31\nb,1,0.52\n", /:1: the header "hive sensor distance" names no/],
  ["src,dst,rssi,txpower\n1,2,-60,31\n", /:2: the transmit power in dBm is 31/],
  ["src,dst,sent,received\n1,2,10,11\n", /:2: the number received is 11/],
  ["time,src,dst,rssi\n20240301120000,1,2,-60\n", /:2: the time "20240301120000" is no Unix time/],
  ["time,src,dst,rssi\n1600000000,1,2,-60\n1600000000000,2,1,-60\n", /:3: .*no Unix time like the first row's/],
  ["10 20\n20 35\n35 10\n", /two columns fit both links.*--format edges or --format positions/],
  ["4 3\n1 2\n2 3\n3 4\n", /two columns fit both/],
  ["1 0 93\n2 1 81\n3 1 66\n", /three columns fit both/],
  ["1 2 -60 0.9\n2 1 -61 0.8\n", /add a header that names them/],
  [`7\n${SAMPLES.triples}`, /:1: "7" is neither a whole row nor a count of the 3 nodes and 4 rows/],
])("%j is refused with the cause", (text, message) => expect(read(text)).rejects.toThrow(message));

import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { at, readFile as read } from "../../support/layouts.js";
import { SAMPLES } from "../../support/samples.js";

const apartM = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** The straight line through the Earth, from the WGS 84 ellipsoid's own equation. Over 30 km it is 3 cm short. */
function chordM(...places) {
  const [a, b] = places.map((degrees) => {
    const [lat, lon] = degrees.map((angle) => (angle * Math.PI) / 180);
    const normalM = 6_378_137 / Math.sqrt(1 - 0.00669437999014 * Math.sin(lat) ** 2);
    const fromAxisM = normalM * Math.cos(lat);
    return at(fromAxisM * Math.cos(lon), fromAxisM * Math.sin(lon), normalM * (1 - 0.00669437999014) * Math.sin(lat));
  });
  return apartM(a, b);
}

describe("degrees", () => {
  test("distances are those on the ellipsoid, anywhere on Earth", () => {
    const offset = fc.integer({ min: -10_000, max: 10_000 }).map((steps) => steps / 1e5);
    const longitude = fc.oneof(fc.constant(180), fc.integer({ min: -179, max: 179 }));
    const offsets = fc.array(fc.tuple(offset, offset), { maxLength: 5 });
    return fc.assert(
      fc.asyncProperty(fc.integer({ min: -89, max: 89 }), longitude, offsets, async (lat, lon, others) => {
        const places = [[0.01, 0], [-0.01, 0.02], ...others].map(([north, east]) =>
          [lat + north, ((lon + east + 540) % 360) - 180].map((angle) => Number(angle.toFixed(5))),
        );
        const { positions } = await read(`lat,lon\n${places.join("\n")}`);
        for (const [node, place] of places.entries())
          expect(Math.abs(apartM(positions[0], positions[node]) - chordM(places[0], place))).toBeLessThan(0.1);
      }),
    );
  });

  test("x is east, y is north, and the altitude is z", async () => {
    const { labels, positions, warnings } = await read(SAMPLES.degrees);
    const [gate, mast, shed] = positions;
    expect([labels, warnings]).toEqual([["gate", "mast", "shed"], undefined]);
    expect([gate.x > mast.x, shed.y < mast.y, mast.z]).toEqual([true, true, 12.5]);
  });

  test.each([
    ["GeoJSON", SAMPLES.geojson],
    ["GeoJSON on one line", JSON.stringify(JSON.parse(SAMPLES.geojson))],
    ["GeoJSON with heights as properties", SAMPLES.geojson.replace(/"\}(.*), ([\d.]+)\]/g, '", "height": $2}$1]')],
    ["KML", SAMPLES.kml],
    [
      "KML with ids as data",
      SAMPLES.kml.replace(/<name>(mast|gate|<.*?>)<\/name>/g, '<SimpleData name="id">$1</SimpleData>'),
    ],
    ["KMZ", zipSync({ "icon.png": new Uint8Array(4), "doc.kml": Buffer.from(SAMPLES.kml) })],
    [
      "a JSON list",
      JSON.stringify(
        JSON.parse(SAMPLES.geojson).features.map(
          ({
            properties,
            geometry: {
              coordinates: [lng, lat, alt],
            },
          }) => ({ ...properties, location: { lat, lng, alt } }),
        ),
      ),
    ],
    ["other names", SAMPLES.degrees.replace(/.*/, "Sensor ID,Latitude (deg),GPS Longitude,Elevation (m)")],
    ["x and y in degrees", SAMPLES.degrees.replace(/.*/, "name,y [°],x [°],z")],
    ["hemispheres", SAMPLES.degrees.replace(/-([\d.]+),([\d.]+)/g, "$1° S,E $2")],
    ["WKT points", SAMPLES.degrees.replace("lat,lon", "WKT").replace(/(-[\d.]+),([\d.]+)/g, '"POINT ($2 $1)"')],
  ])("%s gives what the table gives", async (_name, content) => {
    expect(await read(content)).toEqual(await read(SAMPLES.degrees));
  });

  test("degrees, minutes and seconds", async () => {
    expect(await read(`id;lat;lon\na;40°30'36"N;3°45'W\nb;40° 30,9' N;3°45'18"W\n`)).toEqual(
      await read("id,lat,lon\na,40.51,-3.75\nb,40.515,-3.755\n"),
    );
  });

  test("where X and Y repeat the degrees, lat and lon are read", async () => {
    const { positions } = await read(
      "X,Y,id,lat,lon\n2.3501,48.8512,a,48.8512,2.3501\n2.3523,48.8534,b,48.8534,2.3523\n",
    );
    expect(apartM(...positions)).toBeCloseTo(chordM([48.8512, 2.3501], [48.8534, 2.3523]), 2);
  });

  test("GeoJSON in a UTM zone is in metres already", async () => {
    const crs = { type: "name", properties: { name: "urn:ogc:def:crs:EPSG::32632" } };
    const { positions } = await read(
      JSON.stringify({
        type: "MultiPoint",
        crs,
        coordinates: [
          [5e5, 5e6],
          [500_030, 5e6],
        ],
      }),
    );
    expect(positions).toEqual([at(5e5, 5e6), at(500_030, 5e6)]);
  });
});

describe("node lists in JSON", () => {
  test("IoT-LAB's nodes go by their addresses", async () => {
    const expected = { labels: ["m3-9.north.test", "m3-10.north.test"], positions: [at(1, 3, 2), at(8.25, 3, -0.5)] };
    expect(await read(SAMPLES["IoT-LAB json"])).toEqual(expected);
    expect(await read(JSON.stringify(JSON.parse(SAMPLES["IoT-LAB json"]).items, null, 4))).toEqual(expected);
  });

  test.each([
    '{"nodes": [{"id": "a", "pos": [0, 1]}, {"id": "b", "pos": [12, 5]}]}',
    '{"a": [0, 1], "b": [12, 5]}',
    '{"b": {"X": 12, "Y": 5}, "a": {"X": 0, "Y": 1}}',
    '[{"name": "a", "x_cm": 0, "y_cm": 100}, {"name": "b", "x_cm": 1200, "y_cm": 500}]',
  ])("%s", async (text) => expect(await read(text)).toEqual({ labels: ["a", "b"], positions: [at(0, 1), at(12, 5)] }));
});

const withFeature = (feature) =>
  SAMPLES.geojson.replace("\n]}", `, ${JSON.stringify({ type: "Feature", ...feature })}]}`);
const withItem = (item) =>
  SAMPLES["IoT-LAB json"].replace("\n]}", `, ${JSON.stringify({ network_address: "m3-2.north.test", ...item })}]}`);

test.each([
  ["id,x,y,floor,role\na,0,0,1,gateway\nb,9,0,2,leaf\n", 2, /columns are left out: "floor", "role"/],
  ["id,x,y,installed,date\na,0,0,1,2020-01-01\nb,9,0,2,2021-01-01\n", 2, /left out: "installed", "date"/],
  ["1,48.20,11.55\n2,48.93,12.54\n", 2, /look like degrees/],
  ["Knoten;Ost;Nord\n1;0;0\n2;9;0\n", 2, /names no positions or links, so its columns are read as id x y/],
  ["id,x,y\n1,7.12345,50.1234\n2,13.54321,53.4321\n", 2, /look like degrees/],
  [withFeature({ geometry: { type: "Polygon", coordinates: [] } }), 3, /no points, are left out: "Polygon"/],
  [withFeature({ geometry: null, properties: { name: "spare" } }), 3, /without a position are left out: "spare"/],
  [SAMPLES.geojson.replace(", 12.5]", "]"), 3, /only 2 of its nodes have a height, so all heights are left out/],
  [SAMPLES.geojson.replace("shed", "gate"), 3, /not every node has its own "name", so they are numbered/],
  [SAMPLES.geojson.replace('"shed"', '"shed", "floor": 2'), 3, /fields are left out: "floor"/],
  [SAMPLES.kml.replaceAll("absolute", "clampToGround"), 3, /altitudes of points that are clamped/],
  [SAMPLES.kml.replace("absolute", "relativeToGround"), 3, /all heights are left out/],
  [SAMPLES.kml.replace("</Folder>", "<Placemark><LineString/></Placemark></Folder>"), 3, /left out: "LineString"/],
  [withItem({ x: " ", y: " ", z: " " }), 2, /without a position are left out: "m3-2.north.test"/],
  [withItem({ x: "-", y: "-", z: "-" }), 2, /without a position are left out: "m3-2.north.test"/],
  [SAMPLES.kml.replace("151.2101,-33.86498,2", ""), 2, /without a position are left out: "gate"/],
  [withItem({ x: "4", y: "4", z: "0", state: "Dead" }), 3, /out of order on the testbed.*m3-2/],
  [withItem({ x: "4", y: "4", z: "0", mobile: 1 }), 3, /mobile on the testbed.*m3-2/],
  [
    '{"nodes": [{"x": 0, "y": 0}, {"x": 9, "y": 0}], "links": [{"source": 0, "target": 1}]}',
    2,
    /lists are left out: "links"/,
  ],
])("what is left out or assumed is said, case %#", async (content, nodeCount, warning) => {
  const { labels, warnings } = await read(content);
  expect([labels.length, warnings]).toEqual([nodeCount, expect.stringMatching(warning)]);
});

test.each([
  ["7 52.3701 4.8952\n8 52.4102 4.9617\n9 52.3344 5.0123\n", /look like degrees.*lat and lon/],
  ["x,y,z\n-71.0589,42.3601,12\n-71.1097,42.3736,140\n", /look like degrees/],
  ["id,x,y\na,144.9631,-37.8136\nb,146.3607,-36.1494\nc,0,0\n", /look like degrees/],
  ['[{"x": 4.8952, "y": 52.3701}, {"x": 4.9617, "y": 52.4102}]', /look like degrees/],
  ["id,x,y\na,0,0\nb,0.02,0.3\n", /within a metre.*x \(km\)/],
  ["id,x (mm),y (mm)\na,0,0\nb,20,35\n", /within a metre.*unit is likely wrong/],
  ["id,lat,lon\na,48.1,11.5\nb,48.1,11.5\n", /within a metre.*rounded off/],
  ["id,lat,lon\na,151.2,-33.8\nb,151.3,-33.9\n", /:2: node "a" has latitude 151.2.*swapped/],
  ["id,lat,lon\na,48.1,11.5\nb,0,0\nc,48.2,11.5\n", /:3: node "b" .* stands for no fix/],
  ["id,lat,lon\na,48.1,11.5\nb,11.5,48.1\nc,48.2,11.5\n", /:3: node "b" is [\d,]+ km from.*limit is 1,000 km/],
  ["id,lat,lon\na,48.1,11.5\nb,,11.6\n", /:3: the latitude is blank/],
  ["id,lat,lon\na,48.1E,11.5N\nb,48.2E,11.6N\n", /:2: the longitude is "11.5N"/],
  ["time,temperature,humidity\n1,20.5,40\n2,21.5,44\n", /:1: the header .* names no positions or links/],
  [
    SAMPLES.geojson.replace('"features"', '"crs": {"properties": {"name": "EPSG:3857"}}, "features"'),
    /"EPSG:3857".*WGS 84/,
  ],
  [SAMPLES.geojson.replace("-33.8655", "null"), /the latitude of feature 2 is null/],
  [SAMPLES.geojson.replace('"id": 1,', '"id": 1'), /:3: this is not valid JSON/],
  [SAMPLES.kml.replace("151.2101,", "151.2101 "), /:8: a point is at/],
  [withItem({ x: "4", y: "4", site: "south" }), /sites "north", "south".*keep one site/],
  [withItem({ x: "4" }), /entry 3 has only one of its two coordinates/],
  ['// the yard\n[{"x": 0, "y": 0}]', /not valid JSON/],
  ['{\n/* the yard */ "nodes": [{"x": 0, "y": 0}]}', /:2: this is not valid JSON/],
  ["sensor,east,north,up,room,temperature\n1,0,0,0,7,20\n2,9,0,0,8,21\n", /:1: the header .* names no positions/],
  ["[[1, 0, 0], [2, 10, 0]]", /fit both id, x, y and x, y, z/],
  ["48.2001,11.5002,a\n48.2301,11.5402,b\n", /:1: no header names these columns/],
  ['{"name": "motes"}', /gives no node a position/],
  ['<?xml version="1.0"?><gpx/>', /no Cooja simulation and no KML/],
  [zipSync({ "xl/workbook.xml": new Uint8Array(4) }), /workbook.*save the table as CSV/],
])("a layout that cannot be meant is refused with the cause, case %#", (content, message) =>
  expect(read(content)).rejects.toThrow(message),
);

test("a layout within a metre is read once its format is given, and a mast needs none", async () => {
  expect(await read("a 0 0\nb 0.2 0.3\n", "positions")).toMatchObject({
    positions: [at(0, 0), at(0.2, 0.3)],
    warnings: expect.stringMatching(/within a metre/),
  });
  expect((await read("id,x,y,z\na,3,3,0\nb,3,3,8\n")).warnings).toBeUndefined();
});

test("three columns whose first is no id are x, y and z", async () => {
  expect(await read(SAMPLES.xyz)).toMatchObject({
    labels: ["0", "1", "2"],
    positions: [at(0.25, 1.5, 2), at(12.5, 4, 2), at(30.75, -6.5, 2.5)],
  });
  const whole = "0 0 2\n0 10 2\n10 0 2\n";
  await expect(read(whole)).rejects.toThrow(/already has a position.*add a header/);
  expect((await read(whole, "xyz")).positions).toEqual([at(0, 0, 2), at(0, 10, 2), at(10, 0, 2)]);
  await expect(read("1 0 0\n2 10 0\n3 20 5\n4.5 30 5\n")).rejects.toThrow(/--format xyz or --format positions/);
});

test("a quoted cell may hold line breaks, separators and what looks like a row", async () => {
  const text = 'id,"x\n(cm)",y,note\n1,0,0,"first ""line""\n\n9,9,9\n# last"\n2,500,0,5" pipe\n3,900,0,"a\nb"\n';
  for (const lineEnd of ["\n", "\r\n"])
    expect((await read(text.replaceAll("\n", lineEnd))).positions).toEqual([at(0, 0), at(5, 0), at(9, 0)]);
  await expect(read(`${text}4,,0,\n`)).rejects.toThrow(/:10: x is blank/);
  await expect(read('id,x,y,note\n1,0,0,"open\n2,5,0,ok\n3,9,0,"open\n')).rejects.toThrow(/:2: a quotation mark/);
});

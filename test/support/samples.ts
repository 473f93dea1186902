export const tagsOf = (values) =>
  Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join("");

export const edgeOf = (from, to, values) =>
  `<edge><source>${from}</source><dest>DGRMDestinationRadio${tagsOf({ radio: to, ...values })}</dest></edge>\n`;

/** A Cooja simulation with motes along the x axis. `xById` may be a list of pairs, which keeps its order. */
export function simulationOf(medium, settings, xById, plugins = "") {
  const motes = (Array.isArray(xById) ? xById : Object.entries(xById)).map(
    ([id, x]) => `<mote><interface_config>${tagsOf({ x, y: 0, z: 0 })}</interface_config>${tagsOf({ id })}</mote>\n`,
  );
  return `<simconf><simulation>
<radiomedium>
  org.contikios.cooja.radiomediums.${medium}
${settings}</radiomedium>
${motes.join("")}</simulation>${plugins}</simconf>\n`;
}

/** A small clean file of each topology format. */
export const SAMPLES = {
  gains:
    "noise\t10\t-99\t4\ngain\t1\t2\t-60.5\ngain\t2\t1\t-61.25\ngain\t2\t10\t-70\nnoise\t1\t-101.5\t4\ngain\t10\t2\t-71.5\n",
  triples: "1 2 -54.5\n2 1 -55\n1 3 -60\n3 1 -60.25\n",
  "bare positions": "1 21.5 23\n2 24.5 20\n3 19.5 19\n",
  positions: "id,x,y,z\nn10,10,0,3\nn2,1.5,2,0.5\nn9,-3,4.25,1\n",
  k7: `{"location": "shed", "node_count": 4, "channels": [11, 26], "start_date": "2018-01-13 10:00:00"}
datetime,src,dst,channel,mean_rssi,pdr,tx_count
2018-01-13 10:00:30,0,1,26,-70.5,1.0,100
2018-01-13 10:00:30,1,0,26,-71,0.5,100
2018-01-13 10:00:40,1,0,11,-72,0.9,100
2018-01-13 10:01:00,2,0,,,0.8,100
2018-01-13 10:02:00,0,1,26,-75.25,0.75,100
`,
  degrees: "name,lat,lon,alt\nmast,-33.86512,151.20931,12.5\nshed,-33.8655,151.20975,3\ngate,-33.86498,151.2101,2\n",
  xyz: "0.25 1.5 2\n12.5 4 2\n30.75 -6.5 2.5\n",
  survey:
    "src,dst,channel,rssi,pdr_pct\n1,2,15,-61.5,90\n1,2,15,-64,80.5\n1,2,15,-90,10\n2,1,15,-62,95\n1,2,20,-70,60\n2,1,20,-71,55\n",
  "Unix times": "time,src,dst,rssi\n1600000000.5,1,2,-60\n1600000001,2,1,-62.5\n1600000090,1,2,-75\n",
  edges: "2 1\n3 1\n4 3\n5 3\n6 5\n",
  "edges with delivery": "1 2 0.9\n2 1 0.75\n2 3 0.5\n3 2 1\n",
  mobility: "0 0.0 0 0\n1 0.0 20.5 -4\n1 10.0 60 -4\n0 12.5 5 5\n1 30.0 80 2\n",
  bonnmotion: "0.0 0.0 0.0 100.0 0.0 0.0\n0.0 10.0 0.0 20.0 50.0 30.0 35.5 50.0 30.0 100.0 -10.0 0.0\n",
  ns2: `# two nodes
$node_(0) set X_ 0.0
$node_(0) set Y_ 0.0
$node_(1) set X_ 10.0
$node_(1) set Y_ 0.0
$node_(1) set Z_ 1.5
$god_ set-dist 0 1 1
$ns_ at 5.0 "$node_(1) setdest 110.0 0.0 2.0"
$ns_ at 15.0 "$node_(1) setdest 30.0 40.0 4.0"
$ns_ at 16.25 "$god_ set-dist 0 1 16777215"
$ns_ at 40.0 "$node_(0) set X_ 7.0"
`,
  geojson: `{"type": "FeatureCollection", "features": [
{"type": "Feature", "id": 0, "properties": {"name": "mast"}, "geometry": {"type": "Point", "coordinates": [151.20931, -33.86512, 12.5]}},
{"type": "Feature", "id": 1, "properties": {"name": "shed"}, "geometry": {"type": "Point", "coordinates": [151.20975, -33.8655, 3]}},
{"type": "Feature", "id": 2, "properties": {"name": "gate"}, "geometry": {"type": "Point", "coordinates": [151.2101, -33.86498, 2]}}
]}
`,
  kml: `<?xml version="1.0" encoding="UTF-8"?>
<kml xmlns="http://www.opengis.net/kml/2.2"><Document><name>Yard</name><Folder>
<Placemark><name>mast</name><LookAt><longitude>150</longitude></LookAt>
<Point><altitudeMode>absolute</altitudeMode><coordinates>151.20931,-33.86512,12.5</coordinates></Point></Placemark>
<Placemark><name><![CDATA[shed]]></name><Point><altitudeMode>absolute</altitudeMode><coordinates>
  151.20975, -33.8655, 3
</coordinates></Point></Placemark></Folder>
<Placemark><name>gate</name><Point><altitudeMode>absolute</altitudeMode><coordinates>151.2101,-33.86498,2</coordinates></Point></Placemark>
</Document></kml>
`,
  "IoT-LAB json": `{"items": [
{"uid": "b1", "archi": "m3:at86rf231", "mobile": 0, "network_address": "m3-10.north.test", "site": "north", "state": "Alive", "x": "8.25", "y": "3", "z": "-0.5"},
{"uid": "a7", "archi": "m3:at86rf231", "mobile": 0, "network_address": "m3-9.north.test", "site": "north", "state": "Busy", "x": "1", "y": "3", "z": "2"}
]}
`,
  "TSCH-Sim json": `{"NODE_TYPES": [{"NAME": "root", "COUNT": 1, "POSITIONS": [{"ID": 1, "X": 5}]}, {"NAME": "leaf", "COUNT": 2}],
"POSITIONS": [{"ID": 3, "X": -12.5, "Y": 4}, {"ID": 2, "X": 20, "Y": 0}]}
`,
  "TSCH-Sim json with connections": `{"NODE_TYPES": [{"NAME": "root", "COUNT": 1, "CONNECTIONS": [{"TO_NODE_TYPE": "leaf"}]},
{"NAME": "leaf", "START_ID": 9, "COUNT": 2}],
"CONNECTIONS": [{"FROM_ID": 9, "TO_ID": 1, "RSSI": -85.5, "LINK_QUALITY": 0.75, "LINK_MODEL": "Fixed"},
{"FROM_ID": 10, "TO_ID": 9, "LINK_QUALITY": {"15": 0.5, "26": 0.25}}]}
`,
  "TSCH-Sim json with a model": `{"UDGM_TRANSMIT_RANGE_M": 80, "UDGM_RX_SUCCESS": 0.2, "UDGM_CONSTANT_LOSS": false,
"NODE_TYPES": [{"NAME": "node", "COUNT": 3, "CONNECTIONS": [{"NODE_TYPE": "node", "LINK_MODEL": "UDGM"}]}],
"POSITIONS": [{"ID": 1}, {"ID": 2, "X": 40}, {"ID": 3, "X": 120}]}
`,
  "cooja graph": simulationOf(
    "DirectedGraphMedium",
    edgeOf(7, 3, { ratio: 0.8, signal: -97, channel: -1 }) + edgeOf(3, 7, { ratio: 0.6, signal: -55, channel: 20 }),
    { 7: 0, 3: 500 },
  ),
  "cooja logistic": simulationOf("LogisticLoss", tagsOf({ transmitting_range: 40, awgn_sigma: 2 }), { 1: 0, 2: 20 }),
  linklayermodel: `% A small grid
PATH_LOSS_EXPONENT = 3.5;
  % an indented comment
NOISE_FLOOR = -103.5;
TOPOLOGY = 1;
GRID_UNIT = 2.5;
NUMBER_OF_NODES = 4;
`,
  cooja: `<?xml version="1.0" encoding="UTF-8"?>
<simconf>
<simulation>
<radiomedium>org.contikios.cooja.radiomediums.UDGM
<transmitting_range>50.0</transmitting_range><interference_range>100.0</interference_range>
<success_ratio_tx>1.0</success_ratio_tx><success_ratio_rx>0.5</success_ratio_rx>
</radiomedium>
<mote><interface_config><x>40.0</x><y>0.0</y><z>0.0</z></interface_config><interface_config><id>2</id></interface_config></mote>
<mote><interface_config><x>0.0</x><y>0.0</y><z>0.0</z></interface_config><interface_config><id>1</id></interface_config></mote>
<mote><interface_config><x>110.5</x><y>0.0</y><z>2.0</z></interface_config><interface_config><id>3</id></interface_config></mote>
</simulation>
<plugin><plugin_config><mote>0</mote><script>throw "never run";</script></plugin_config></plugin>
</simconf>
`,
};

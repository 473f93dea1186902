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

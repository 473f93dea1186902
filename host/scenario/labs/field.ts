// A collecting network beside a lab's cluster.

import { CollectBytes } from "../../../firmware/abi/settings.js";
import type { Field, Metrics, Reading } from "../../cluster/lab.js";
import { secondsToNs } from "../../kernel/kernel.js";
import { TracePoint } from "../../kernel/trace.js";
import type { Network } from "../network.js";
import { rowOf } from "../row.js";
import type { World } from "../world.js";

/** The quarters around the middle of the layout. Without positions there is one region. */
function regionsOf({ layout: { positions }, labels }: Network): string[] {
  if (positions === undefined) return labels.map(() => "all");
  const [middleX, middleY] = (["x", "y"] as const).map(
    (axis) => positions.reduce((sum, at) => sum + at[axis], 0) / positions.length,
  );
  return positions.map(({ x, y }) => `${y < middleY ? "south" : "north"}-${x < middleX ? "west" : "east"}`);
}

export class MoteField implements Field {
  readonly readings = new TracePoint<Reading>();
  readonly endS: number;
  /** Once its run is over. */
  metrics?: Metrics;

  constructor(world: World) {
    const {
      kernel,
      network,
      workload: { span },
      motes,
    } = world;
    const regions = regionsOf(network);
    this.endS = span.workingS;
    world.trace.serial.subscribe((_sink, bytes) => {
      const view = new DataView(bytes.buffer);
      const origin = view.getUint16(0, true);
      this.readings.emit({
        node: network.labels[origin],
        region: regions[origin],
        number: view.getUint32(2, true),
        value: view.getUint32(CollectBytes.PacketHeader, true),
      });
    });
    kernel.at(secondsToNs(this.endS), () => {
      const { nodes, generated, delivered, energy_mj, frames_sent } = rowOf(world);
      this.metrics = { nodes, generated, delivered, energy_mj, frames_sent };
      for (const { address } of motes.all) motes.halt(address);
    });
  }
}

import type { Cluster } from "../../../cluster/cluster.js";
import type { Trial } from "../../../cluster/lab.js";
import type { Wire } from "../../../cluster/lan.js";
import type { CellRig, CellShape } from "./rig.js";

export interface LockValues extends CellShape {
  readonly clients: number;
  /** These three are in a LAN's seconds. */
  readonly duration: number;
  readonly think: number;
  readonly outage: number;
  readonly down: number;
  readonly wan_delay_s: number;
  readonly wan_mbps: number;
}

/** One use of a cell. */
export interface LockCase {
  /** Beside the cell's and the clients. */
  extraProcesses?(values: LockValues): number;
  /** Whether it is about load, so that its servers take time by default. */
  readonly isTimed?: boolean;
  wires?(values: LockValues): readonly Wire[];
  start(cluster: Cluster, rig: CellRig, values: LockValues): Trial;
}

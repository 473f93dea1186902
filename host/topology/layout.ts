import type { Random } from "../kernel/random.js";
import type { LinkList } from "./link-table.js";

export const FIRST_CHANNEL = 11;
export const LAST_CHANNEL = 26;
export const EVERY_CHANNEL = 0;

export interface Position {
  x: number;
  y: number;
  z: number;
}

/** What a generator or a file says about a network. Nodes are indexed by address, in the order of their ids. */
export interface Layout {
  /** The ids that the user knows the nodes by. */
  readonly labels: readonly string[];
  /** In metres. */
  readonly positions?: readonly Position[];
  /** Where these are missing, the path-loss model makes links from the positions. */
  readonly links?: LinkList;
  /** NaN for a node that has none of its own. */
  readonly noiseFloorDbm?: Float64Array;
  /** In place of `positions`, where the file leaves them to chance. */
  readonly place?: (random: Random) => Position[];
  /** The file's own model of links from positions, which replaces the scenario's. */
  readonly pathLoss?: PathLoss;
  readonly unitDisk?: UnitDisk;
  /** In place of `links`, where they were measured over time. */
  readonly trace?: LinkTrace;
  /** What the user should know of how the file was read. */
  readonly warnings?: readonly string[];
}

/** LinkLayerModel's parameters, under the names of the scenario's `links` keys. */
export interface PathLoss {
  readonly exponent: number;
  readonly reference_loss_db: number;
  readonly reference_m: number;
  readonly shadowing_db: number;
  readonly floor_variance: number;
  readonly covariance: number;
  readonly power_variance: number;
  readonly range_m?: number;
}

/** Cooja's unit-disk graph medium. */
export interface UnitDisk {
  readonly rangeM: number;
  readonly interferenceM: number;
  readonly sendSuccess: number;
  /** At the edge of the range. */
  readonly receiveSuccess: number;
}

export interface LinkUpdate {
  readonly timeS: number;
  readonly from: number;
  readonly to: number;
  /** Or `EVERY_CHANNEL`. */
  readonly channel: number;
  readonly gainDb: number;
  readonly delivery: number;
}

export interface LinkTrace {
  /** By channel, each link as first measured. A channel that was never measured is missing. */
  readonly firstLinks: ReadonlyMap<number, LinkList>;
  /** By rising time. */
  readonly updates: readonly LinkUpdate[];
}

export function distanceM(a: Position, b: Position): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);
}

export function numberedLabels(count: number): string[] {
  return Array.from({ length: count }, (_, address) => String(address));
}

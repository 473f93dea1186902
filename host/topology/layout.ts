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
  readonly logisticLoss?: LogisticLoss;
  /** How nodes go on from `positions`. */
  readonly movement?: Movement;
  /** In place of `links`, where they were measured by channel or over time. */
  readonly trace?: LinkTrace;
  /** What the user should know of how the file was read. */
  readonly warnings?: readonly string[];
}

/** What another simulator's file says of the links. */
export type Medium = Pick<Layout, "links" | "trace" | "unitDisk" | "logisticLoss" | "noiseFloorDbm">;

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
  /** Then `receiveSuccess` holds at any distance in range. */
  readonly isLossConstant: boolean;
}

/** Cooja's medium of that name: log-distance strength, and delivery as a logistic curve of it. */
export interface LogisticLoss {
  readonly rangeM: number;
  readonly sendSuccess: number;
  /** The strength at the edge of the range. */
  readonly edgeDbm: number;
  /** The strength at which half of the frames arrive. */
  readonly halfDbm: number;
  readonly exponent: number;
  /** Of the noise on each frame's strength. */
  readonly sigmaDb: number;
}

/** Where a node is at each of some rising times. */
export interface Track {
  readonly timesS: readonly number[];
  readonly positions: readonly Position[];
}

export interface Movement {
  /** By address. A node that stands still has none. */
  readonly tracks: ReadonlyMap<number, Track>;
  /** Otherwise nodes go in straight lines from each position to the next. */
  readonly jumps: boolean;
  /** After this long, all tracks start over. */
  readonly periodS?: number;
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
  /** By channel, the links at time 0. A channel that was never measured is missing. */
  readonly firstLinks: ReadonlyMap<number, LinkList>;
  /** By rising time. */
  readonly updates: readonly LinkUpdate[];
}

export function isChannel(value: number): boolean {
  return Number.isInteger(value) && value >= FIRST_CHANNEL && value <= LAST_CHANNEL;
}

export function distanceM(a: Position, b: Position): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);
}

/** That share of the way along a straight line. */
export function between(from: Position, to: Position, share: number): Position {
  return {
    x: from.x + share * (to.x - from.x),
    y: from.y + share * (to.y - from.y),
    z: from.z + share * (to.z - from.z),
  };
}

export function numberedLabels(count: number): string[] {
  return Array.from({ length: count }, (_, address) => String(address));
}

import type { LinkList } from "./link-table.js";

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
}

export function distanceM(a: Position, b: Position): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);
}

export function numberedLabels(count: number): string[] {
  return Array.from({ length: count }, (_, address) => String(address));
}

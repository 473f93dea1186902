import type { Random } from "../kernel/random.js";
import { type Layout, numberedLabels, type Position } from "./layout.js";

export const SHAPES = ["random", "grid", "line", "clustered"] as const;
export type Shape = (typeof SHAPES)[number];

export interface Field {
  readonly nodeCount: number;
  readonly sideM: number;
  /** Between neighbours of a grid or line; otherwise they are spread over the side. */
  readonly spacingM?: number;
  readonly columns?: number;
  readonly clusters?: number;
}

/** To the millimetre, so that a layout saved as text is the very same layout. */
export function flat(x: number, y: number): Position {
  return { x: Math.round(x * 1000) / 1000, y: Math.round(y * 1000) / 1000, z: 0 };
}

function aroundCentralSink(field: Field, place: (node: number) => Position): Position[] {
  return Array.from({ length: field.nodeCount }, (_, node) =>
    node === 0 ? flat(field.sideM / 2, field.sideM / 2) : place(node),
  );
}

export function inRows(field: Field, columns: number): Position[] {
  const longestRow = Math.max(columns, Math.ceil(field.nodeCount / columns));
  const stepM = field.spacingM ?? field.sideM / Math.max(1, longestRow - 1);
  return Array.from({ length: field.nodeCount }, (_, node) =>
    flat((node % columns) * stepM, Math.floor(node / columns) * stepM),
  );
}

function clustered(field: Field, random: Random): Position[] {
  const clusterCount = field.clusters ?? Math.max(2, Math.round(Math.sqrt(field.nodeCount) / 2));
  const spreadM = field.sideM / (6 * Math.sqrt(clusterCount));
  const centres = Array.from({ length: clusterCount }, () =>
    flat(random.between(0, field.sideM), random.between(0, field.sideM)),
  );
  const near = (centreM: number): number => {
    for (;;) {
      const drawnM = centreM + spreadM * random.normal();
      if (drawnM >= 0 && drawnM <= field.sideM) return drawnM;
    }
  };
  return aroundCentralSink(field, (node) =>
    flat(near(centres[node % clusterCount].x), near(centres[node % clusterCount].y)),
  );
}

const PLACERS: Record<Shape, (field: Field, random: Random) => Position[]> = {
  random: (field, random) =>
    aroundCentralSink(field, () => flat(random.between(0, field.sideM), random.between(0, field.sideM))),
  grid: (field) => inRows(field, field.columns ?? Math.ceil(Math.sqrt(field.nodeCount))),
  line: (field) => inRows(field, field.nodeCount),
  clustered,
};

export function isDrawnAtRandom(shape: Shape): boolean {
  return shape === "random" || shape === "clustered";
}

/** Node 0 is in the centre of a random field, and at the corner of a grid or the end of a line. */
export function generateLayout(shape: Shape, field: Field, random: Random): Layout {
  return { labels: numberedLabels(field.nodeCount), positions: PLACERS[shape](field, random) };
}

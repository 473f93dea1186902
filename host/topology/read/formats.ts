import type { Layout } from "../layout.js";
import type { Source } from "./source.js";

interface Reader {
  recognises(source: Source): boolean;
  read(source: Source): Layout | Promise<Layout>;
}

const anyTable = (): Promise<Reader> => import("./columns.js");

/** A file goes to the first that recognises it. The last five take any table, and say how to read one without a header. */
export const READERS = {
  kml: () => import("./kml.js"),
  cooja: () => import("./cooja.js"),
  geojson: () => import("./geojson.js"),
  json: () => import("./node-list.js"),
  linklayermodel: () => import("./link-layer-model.js"),
  ns2: () => import("./ns2.js"),
  bonnmotion: () => import("./bonnmotion.js"),
  gains: () => import("./gains.js"),
  k7: () => import("./k7.js"),
  triples: anyTable,
  edges: anyTable,
  positions: anyTable,
  xyz: anyTable,
  mobility: anyTable,
} satisfies Record<string, () => Promise<Reader>>;

export type Format = keyof typeof READERS;
export const FORMATS = Object.keys(READERS) as [Format, ...Format[]];

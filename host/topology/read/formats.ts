import type { Layout } from "../layout.js";
import type { Source } from "./source.js";

interface Reader {
  recognises(source: Source): boolean;
  read(source: Source): Layout | Promise<Layout>;
}

/** A file goes to the first that recognises it. The last two take any table. */
export const READERS = {
  cooja: () => import("./cooja.js"),
  linklayermodel: () => import("./link-layer-model.js"),
  gains: () => import("./gains.js"),
  k7: () => import("./k7.js"),
  triples: () => import("./columns.js"),
  positions: () => import("./columns.js"),
} satisfies Record<string, () => Promise<Reader>>;

export type Format = keyof typeof READERS;
export const FORMATS = Object.keys(READERS) as [Format, ...Format[]];

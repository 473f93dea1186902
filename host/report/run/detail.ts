import * as z from "zod";
import { array, number, object, string, tuple } from "zod";
import type { Row } from "../../scenario/row.js";

/** After the four of `RadioState`. */
export const LOST_FRAME = 4;
export const MARK_KINDS = 5;

const mapSchema = object({
  /** Rings stand in for positions that the network does not have. */
  view: z.enum(["flat", "above", "rings"]),
  nodes: array(
    object({
      label: string(),
      x: number(),
      y: number(),
      kind: z.enum(["sink", "node", "cutOff", "background"]),
      parent: number(),
    }),
  ),
  usableLinks: array(tuple([number(), number()])),
  /** After a run: [from, to, frames] for each link that carried unicasts, and each node's yield. */
  load: object({ links: array(tuple([number(), number(), number()])), yields: array(number().nullable()) }).optional(),
});

const timelineSchema = object({
  fromS: number(),
  untilS: number(),
  runS: number(),
  nodeCount: number(),
  /** Each mark is `MARK_KINDS` × microseconds since the last one, plus what began: a radio state, or `LOST_FRAME`. */
  rows: array(object({ label: string(), marks: array(number()) })),
});

const loadSchema = object({
  /** Seconds, for an app that has no slots. */
  unit: z.enum(["slot", "second"]),
  unitsPerColumn: number(),
  columnCount: number(),
  loadedNodeCount: number(),
  /** The busiest nodes first. */
  rows: array(object({ label: string(), frames: array(number()) })),
});

/** What a single run's report is drawn from. It is stored, so that the report can be rebuilt without the run. */
export const detailSchema = object({
  version: z.literal(1),
  row: z.custom<Row>((row) => typeof (row as Row | null)?.generated === "number"),
  starvedNames: string().optional(),
  warnings: array(string()),
  map: mapSchema,
  timeline: timelineSchema,
  load: loadSchema,
  /** [seconds, mean µs, worst µs]. */
  syncError: array(tuple([number(), number(), number()])),
});

export type RunDetail = z.output<typeof detailSchema>;
export type MapData = RunDetail["map"];
export type TimelineData = RunDetail["timeline"];
export type LoadData = RunDetail["load"];

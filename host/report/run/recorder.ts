import type { NodeRow } from "../../scenario/node-rows.js";
import type { Row } from "../../scenario/row.js";
import { starvedNamesOf } from "../../scenario/sources.js";
import { warningsAfter, warningsOf } from "../../scenario/warnings.js";
import type { World } from "../../scenario/world.js";
import { mapDataOf } from "../map-data.js";
import type { RunDetail } from "./detail.js";
import { LoadRecorder } from "./load-recorder.js";
import { TimelineRecorder } from "./timeline-recorder.js";

/** Watches a world from time 0. Call the result when the run is over. */
export function recordDetail(world: World, timelineFromNs: number): (row: Row, nodes: readonly NodeRow[]) => RunDetail {
  // Links may change during the run, and the routes must be those of its start.
  const map = mapDataOf(world.network, false);
  const warnings = warningsOf(world);
  const timeline = new TimelineRecorder(world, timelineFromNs);
  const load = new LoadRecorder(world);
  return (row, nodes) => ({
    version: 1,
    row,
    starvedNames: starvedNamesOf(world),
    warnings: [...warnings, ...warningsAfter(world)],
    map: {
      ...map,
      nodes: map.nodes.map((node, address) => ({
        ...node,
        parent: world.workload.routes?.parent[address] ?? node.parent,
      })),
      load: { links: load.links(), yields: nodes.map((node) => node.yield) },
    },
    timeline: timeline.finish(),
    load: load.finish(),
    syncError: world.metrics.syncError?.history ?? [],
  });
}

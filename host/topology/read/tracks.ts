import type { Layout, Track } from "../layout.js";
import { movingTracks } from "./moves.js";
import { checkPlausible } from "./plausible.js";
import type { Source } from "./source.js";

/** Nodes that go in straight lines from point to point. `tracks` go by address. */
export function layoutOfTracks(source: Source, labels: readonly string[], tracks: readonly Track[]): Layout {
  checkPlausible(
    source,
    tracks.flatMap((track) => track.positions),
    true,
  );
  const positions = tracks.map((track) => track.positions[Math.max(0, track.timesS.lastIndexOf(0))]);
  const moving = movingTracks(tracks.entries(), positions);
  return { labels, positions, movement: moving && { tracks: moving, jumps: false } };
}

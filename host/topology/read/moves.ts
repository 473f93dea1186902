// Timed positions: a node jumps to each at its time.

import { distanceM, type Layout, type Position, type Track } from "../layout.js";
import type { Source } from "./source.js";

export interface Move {
  /** Its address. */
  readonly node: number;
  readonly timeS: number;
  readonly position: Position;
}

/** Without the tracks of nodes that stay where they start. Undefined if that is all of them. */
export function movingTracks(
  tracks: Iterable<[number, Track]>,
  starts: readonly Position[],
): Map<number, Track> | undefined {
  const moving = [...tracks].filter(([node, { positions }]) =>
    positions.some((place) => distanceM(place, starts[node]) > 0),
  );
  return moving.length === 0 ? undefined : new Map(moving.sort(([a], [b]) => a - b));
}

export function lastTimeS(moves: readonly Move[]): number {
  return moves.reduce((last, { timeS }) => Math.max(last, timeS), 0);
}

type MovingLayout = Pick<Layout, "positions" | "movement">;

/** A node starts at its move of time 0, or else where `placed` has it, or else at its first move. */
export function playedOnce(moves: readonly Move[], placed: readonly Position[]): MovingLayout {
  const positions = [...placed];
  const all = new Map<number, { timesS: number[]; positions: Position[] }>();
  for (const { node, timeS, position } of moves.toSorted((a, b) => a.timeS - b.timeS)) {
    if (timeS === 0 || positions[node] === undefined) positions[node] = position;
    const track = all.get(node) ?? { timesS: [], positions: [] };
    track.timesS.push(timeS);
    track.positions.push(position);
    all.set(node, track);
  }
  const tracks = movingTracks(all, positions);
  return tracks === undefined ? { positions } : { positions, movement: { tracks, jumps: true } };
}

/** Cooja's Mobility plugin starts over at `endS`. */
export function playedAsInCooja(
  source: Source,
  moves: readonly Move[],
  placed: readonly Position[],
  endS: number = lastTimeS(moves),
): MovingLayout {
  const { positions, movement } = playedOnce(moves, placed);
  if (movement === undefined || endS === 0) return { positions };
  if (moves.some((move, index) => index > 0 && move.timeS < moves[index - 1].timeS))
    source.warn("its rows are not in the order of their times; they are sorted here, which Cooja would not do");
  // Starting over undoes the last moves at once. If there are no others, that cannot be what the file is for.
  const repeats = moves.some(({ timeS }) => timeS > 0 && timeS < endS);
  source.warn(
    repeats
      ? `nodes jump to each position at its time, and start over every ${endS} s, as in Cooja`
      : `nodes jump at ${endS} s and stay there; Cooja would start the file over then, and so undo its only moves`,
  );
  return { positions, movement: { ...movement, periodS: repeats ? endS : undefined } };
}

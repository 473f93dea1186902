import { between, distanceM, type Movement, type Position, type Track } from "../../topology/layout.js";
import type { Course } from "./mobility.js";

// Times in a repeated track are sums, which may come out a hair late.
const SLACK_S = 1e-9;

/** One node's way along the track that a file gives it. */
export class TrackFollower implements Course {
  isOver = false;
  private next = 0;
  private roundStartS = 0;

  constructor(
    private readonly track: Track,
    private readonly movement: Movement,
    private position: Position,
  ) {}

  positionAt(nowS: number): Position {
    const { timesS, positions } = this.track;
    const { jumps, periodS = Number.POSITIVE_INFINITY } = this.movement;
    let found = this.position;
    if (nowS + SLACK_S >= this.roundStartS + periodS) {
      found = positions[positions.length - 1];
      this.roundStartS = Math.floor((nowS + SLACK_S) / periodS) * periodS;
      this.next = 0;
    }
    const timeS = nowS - this.roundStartS;
    while (timesS[this.next] <= timeS + SLACK_S) found = positions[this.next++];
    const { next } = this;
    if (!jumps && next > 0 && next < timesS.length)
      found = between(
        positions[next - 1],
        positions[next],
        (timeS - timesS[next - 1]) / (timesS[next] - timesS[next - 1]),
      );
    this.isOver = next === timesS.length && this.movement.periodS === undefined;
    // The same object tells that the node has not moved, which spares working out its links.
    if (distanceM(found, this.position) > 0) this.position = found;
    return this.position;
  }
}

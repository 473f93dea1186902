// The paper's tasks: so many packets each round. All lie in the log from the start, and wait for their slots.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import * as grid from "../mac/slot-grid";
import { deadlineSlots, packetsPerTask } from "../routing/rounds";

const rounds: u32 = hal.config(Setting.Rounds);
let nextNumber: u32 = 0;

function skipToRound(roundsAhead: u32): void {
  const round = (grid.slotAt(grid.now()) - 1) / deadlineSlots + roundsAhead;
  nextNumber = max(nextNumber, min(round, rounds) * packetsPerTask);
}

export function start(_onDue: () => void): void {
  // A rebooted mote cannot know what it has sent, so it sits out the round that is under way.
  skipToRound(grid.now() > 0 ? hal.config(Setting.HasRebooted) : 0);
}

export function take(skipsOldRounds: bool): i32 {
  if (skipsOldRounds) skipToRound(0);
  return nextNumber / packetsPerTask < rounds ? i32(nextNumber++) : -1;
}

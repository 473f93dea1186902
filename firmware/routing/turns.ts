// Under tdma the turns are the routes: a packet goes wherever the next turn that takes it leads.

import { Turn, TurnFlag } from "../abi/planner";
import * as setup from "../setup/selected";
import { planWord } from "../setup/selected";
import { goesToSink, isSink } from "./rounds";

/** Whether the origin has a turn here whose flags, of those in `mask`, are `wanted`. */
function hasTurn(origin: u32, mask: u32, wanted: u32): bool {
  for (let word = 0; word + Turn.Words <= setup.planWords(); word += Turn.Words) {
    if (planWord(word + 3) >> 16 === origin && ((planWord(word + 2) >> 24) & mask) === wanted) return true;
  }
  return false;
}

export function endsHere(origin: u32): bool {
  const ending: u32 = TurnFlag.Receives | TurnFlag.Ends;
  return goesToSink ? isSink : hasTurn(origin, ending, ending);
}

export function carries(origin: u32): bool {
  return goesToSink || setup.planVersion() === 0 || hasTurn(origin, TurnFlag.Receives, 0);
}

// Each origin's packets have a next hop and a due slot.

import { Planner } from "../abi/planner";
import { Setting } from "../abi/settings";
import { originOf } from "../frame/packet";
import * as hal from "../hal";
import { listeningSlotFrom } from "../schedule/slots";
import * as setup from "../setup/selected";
import { hasRoute, planWord } from "../setup/selected";
import { NOBODY } from "../setup/types";
import { Hop, Route } from "./hop";
import { deadlineSlots, goesToSink, IS_STEADY, isSink, ownAddress, planCount, roundOf } from "./rounds";

const entryWords: i32 = 2 + i32(planCount);

/** The entry's first word, or -1. */
function find(origin: u32): i32 {
  let low = 0;
  let high = setup.planWords() / entryWords;
  while (low < high) {
    const middle = (low + high) >> 1;
    const entryOrigin = planWord(middle * entryWords);
    if (entryOrigin === origin) return middle * entryWords;
    if (entryOrigin < origin) low = middle + 1;
    else high = middle;
  }
  return -1;
}

export function endsHere(origin: u32): bool {
  if (goesToSink) return isSink;
  const entry = find(origin);
  return entry >= 0 && (planWord(entry + 1) & 0xffff) === ownAddress;
}

function followsParent(): bool {
  return setup.HAS_TREE && goesToSink;
}

export function carries(origin: u32): bool {
  return followsParent() || setup.planVersion() === 0 || find(origin) >= 0;
}

export function findHop(
  packet: usize,
  isFromHere: bool,
  fromSlot: u32,
  failedHop: u32,
  _failures: u32,
  hop: Hop,
): Route {
  if (failedHop !== NOBODY) return Route.None;
  const round = roundOf(packet);
  const entry = find(originOf(packet));
  // What the plan does not know of goes best-effort.
  hop.dueSlot = round * deadlineSlots + (entry < 0 ? 1 : planWord(entry + 2 + i32(round % planCount)));
  if (IS_STEADY) {
    // Readings go in the planned slot of whichever cycle comes next. As early as possible is at once.
    const isPlanned = entry >= 0 && hal.config(Setting.Planner) !== Planner.Bst;
    hop.dueSlot = isPlanned ? listeningSlotFrom(fromSlot, hop.dueSlot, hal.config(Setting.CycleSlots)) : fromSlot;
  }
  if (followsParent()) {
    // A parent may have changed since the plan was made.
    hop.set(setup.parentHop());
    return hasRoute() ? Route.Found : Route.NotYet;
  }
  if (entry < 0) return isFromHere || setup.planVersion() === 0 ? Route.NotYet : Route.None;
  hop.set(planWord(entry + 1));
  return hop.address === ownAddress ? Route.None : Route.Found;
}

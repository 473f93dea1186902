// Dynamic forwarding, for dsf and ddf: a packet goes to whichever of the mote's forwarders wakes first, and to the
// next if that one fails. It is dropped once each has failed it.

import { period } from "../mac/slot-grid";
import { listeningSlotFrom, NO_SLOT } from "../schedule/slots";
import * as setup from "../setup/selected";
import { hasRoute, planWord } from "../setup/selected";
import { NOBODY } from "../setup/types";
import { Hop, Route } from "./hop";
import { deadlineSlots, IS_STEADY, isSink, planCount, roundOf } from "./rounds";

export function endsHere(_origin: u32): bool {
  return isSink;
}

export function carries(_origin: u32): bool {
  return true;
}

export function findHop(
  packet: usize,
  isFromHere: bool,
  fromSlot: u32,
  failedHop: u32,
  failures: u32,
  hop: Hop,
): Route {
  const round = roundOf(packet);
  hop.dueSlot = max(fromSlot, round * deadlineSlots + 1);
  let set = 0;
  for (let skipped = isFromHere && !IS_STEADY ? 1 + (round % planCount) : 0; skipped > 0; skipped--)
    set += 1 + i32(planWord(set));
  const count = i32(planWord(set));
  if (count === 0 || set + count >= setup.planWords()) {
    hop.set(setup.parentHop());
    return failedHop !== NOBODY ? Route.None : setup.HAS_TREE && hasRoute() ? Route.Found : Route.NotYet;
  }
  if (i32(failures) >= count && failedHop !== NOBODY) return Route.None;
  let firstSlot = NO_SLOT;
  for (let index = 0; index < count; index++) {
    const word = planWord(set + 1 + index);
    if ((word & 0xffff) === failedHop) {
      hop.set(planWord(set + 1 + ((index + 1) % count)));
      break;
    }
    const slot = listeningSlotFrom(hop.dueSlot, word >> 16, period);
    if (slot >= firstSlot) continue;
    firstSlot = slot;
    hop.set(word);
  }
  return Route.Found;
}

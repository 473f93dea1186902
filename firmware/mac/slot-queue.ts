// The slot MAC's queue. Packets that can go in the current slot are kept apart from those that wait, first come
// first served, so that picking the next frame costs nothing.

import { Hop, Route } from "../routing/hop";
import { IS_STEADY } from "../routing/rounds";
import * as routing from "../routing/selected";
import { listeningSlotFrom, NO_SLOT } from "../schedule/slots";
import { NOBODY } from "../setup/types";
import { Mark, Record, RecordList, recordAt } from "./buffer";
import * as data from "./data";
import { period } from "./slot-grid";
import { Outcome } from "./types";

const ready = changetype<RecordList>(memory.data(offsetof<RecordList>(), 4));
const waiting = changetype<RecordList>(memory.data(offsetof<RecordList>(), 4));
const hop = changetype<Hop>(memory.data(offsetof<Hop>(), 4));

let readySlot: u32 = 1;
let earliestWaitingSlot: u32 = NO_SLOT;

/** Finds the record its next hop. `failedHop` is one that it has just run out of retries on, or `NOBODY`. */
export function route(address: usize, failedHop: u32, isOverdue: bool = false): Route {
  const record = recordAt(address);
  const failures = u32(record.marks) / u32(Mark.FailedHop);
  const found = routing.findHop(
    record.packet,
    (record.marks & Mark.FromHere) !== 0,
    readySlot,
    failedHop,
    failures,
    hop,
  );
  if (found === Route.None) return found;
  record.sendSlot =
    found === Route.NotYet
      ? NO_SLOT
      : listeningSlotFrom(max(isOverdue ? 0 : hop.dueSlot, readySlot), hop.wakeSlot, period);
  if (record.nextHop !== hop.address || failedHop !== NOBODY) record.failedTries = 0;
  record.nextHop = u16(hop.address);
  return found;
}

export function file(address: usize): void {
  const sendSlot = recordAt(address).sendSlot;
  if (sendSlot === readySlot) {
    ready.append(address);
  } else {
    waiting.append(address);
    earliestWaitingSlot = min(earliestWaitingSlot, sendSlot);
  }
}

function fileChain(first: usize, routesAll: bool): void {
  for (let address = first; address !== 0; ) {
    const next = recordAt(address).next;
    const isOverdue = recordAt(address).sendSlot < readySlot;
    if ((!routesAll && !isOverdue) || route(address, NOBODY, IS_STEADY && isOverdue) !== Route.None) file(address);
    else data.finish(address, Outcome.NoRoute);
    address = next;
  }
}

/** Whatever missed an earlier slot is routed again, ahead of the rest. So is everything, if the routes changed. */
export function advanceTo(slot: u32, routesChanged: bool): void {
  if (slot <= readySlot && !routesChanged) return;
  readySlot = max(slot, readySlot);
  if (ready.first === 0 && earliestWaitingSlot > slot && !routesChanged) return;
  const leftOver = ready.takeAll();
  const waited = waiting.takeAll();
  earliestWaitingSlot = NO_SLOT;
  fileChain(leftOver, routesChanged);
  fileChain(waited, routesChanged);
}

export function nextSendSlot(): u32 {
  return ready.first !== 0 ? readySlot : earliestWaitingSlot;
}

/** Only while a packet is ready. */
export function head(): Record {
  return recordAt(ready.first);
}

export function removeHead(): usize {
  return ready.removeAfter(0);
}

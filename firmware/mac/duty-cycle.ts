// What the MACs share: when the set-up has the radio, when the mote has joined, and when beacons go.
// Neighbours share no broadcast slot, so a beacon becomes a copy in each slot in which it has listeners.
//
//   | guard | quiet: urgent beacons, then checks | data | guard |

import { Setting } from "../abi/settings";
import { BROADCAST } from "../frame/data-frame";
import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { LocalTicks, NEVER } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { listeningSlotFrom, NO_SLOT } from "../schedule/slots";
import * as setup from "../setup/selected";
import { hasRoute } from "../setup/selected";
import { Beacon, Mode, NOBODY, Urgency } from "../setup/types";
import * as networkClock from "../sync/network-clock";
import { searchTicks } from "../sync/search";
import * as sync from "../sync/selected";
import { owedSlot, STAMP_BYTES } from "../sync/selected";
import * as control from "./control";
import * as csma from "./csma";
import * as grid from "./slot-grid";

// A mote that has a tree to watch stays awake once it loses its parent.
const SEARCHES: bool = !setup.HAS_TREE;

const longestExchangeTicks: i64 = hal.config(Setting.LongestExchangeTicks);
const timer = createTimer();
const beacon = changetype<Beacon>(memory.data(offsetof<Beacon>(), 4));

let step: () => void = doNothing;
let onJoined: () => void = doNothing;
let hasJoined: bool = false;
/** How far into a slot its owner listens. */
let listeningTicks: i64 = 0;
/** This mote listens on until then, within its own slot. */
let lingersUntil: grid.GridTicks = 0;
let firstBeaconSlot: u32 = 0;
let isBeaconStale: bool = true;
let beaconAt: grid.GridTicks = NEVER;
let hasChildren: bool = false;

/** `stepper` works out what the radio should do, and is called after any change. */
export function start(stepper: () => void, joinHandler: () => void, listensFor: i64): void {
  step = stepper;
  onJoined = joinHandler;
  listeningTicks = listensFor;
  control.start(step);
  setup.start(onChange);
  sync.start((): void => {
    if (networkClock.isSynchronised()) setup.requestBeacons(grid.slotAt(grid.now()));
    onChange();
  });
  step();
}

function onChange(): void {
  isBeaconStale = true;
  step();
}

/** Takes a data frame that holds no packet. */
export function receive(length: i32): void {
  if (control.receive(length)) onChange();
}

/** False while there are no slots to keep to. It then looks after the radio itself. */
export function isCycling(): bool {
  const mode = setup.mode();
  if (mode === Mode.Session) {
    hal.radioListen();
    control.serveSession();
    return false;
  }
  if (!networkClock.isSynchronised() || setup.startTicks() < 0) {
    idle(false);
    return false;
  }
  if (hasJoined || !hasRoute()) return true;
  hasJoined = true;
  onJoined();
  step();
  return false;
}

export function idle(listens: bool): void {
  if (listens || setup.mode() !== Mode.DutyCycle) hal.radioListen();
  else hal.radioSleep();
}

function beaconsCloseAt(slot: u32): grid.GridTicks {
  return grid.startOf(slot) + listeningTicks - grid.guardTicks - longestExchangeTicks;
}

/** When the next beacon should go. */
export function nextBeaconAt(time: grid.GridTicks, slot: u32): grid.GridTicks {
  firstBeaconSlot = max(firstBeaconSlot, time < beaconsCloseAt(slot) ? slot : slot + 1);
  if (!isBeaconStale && beacon.slot >= firstBeaconSlot) return beaconAt;
  isBeaconStale = false;
  const earlierSlot = beacon.slot;
  const earlierUrgency = beacon.urgency;
  beacon.slot = NO_SLOT;
  beacon.offer(owedSlot(firstBeaconSlot), BROADCAST, Urgency.Routine);
  setup.findBeacon(firstBeaconSlot, beacon);
  if (beacon.slot === NO_SLOT) beaconAt = NEVER;
  else if (beacon.slot !== earlierSlot || beacon.urgency !== earlierUrgency)
    beaconAt = grid.startOf(beacon.slot) + drawOffset();
  return beaconAt;
}

/**
 * Urgent beacons have the first half of the quiet time, and the others keep clear of them. Some spread further, since
 * two motes of one path may beacon in the same slot: among the data, or where there is a tree, like routine ones.
 */
function drawOffset(): i64 {
  const half = grid.quietTicks >> 1;
  const urgency =
    setup.HAS_TREE && beacon.urgency === Urgency.Downstream && randomBelow(4) === 0 ? Urgency.Routine : beacon.urgency;
  const isUrgent = urgency === Urgency.Downstream;
  const urgentTicks = setup.HAS_TREE ? half : grid.quietTicks + i64(randomBelow(2) * hal.config(Setting.SpreadTicks));
  const from = grid.guardTicks + (isUrgent ? 0 : max(half, csma.firstBackoffTicks()));
  let until =
    urgency === Urgency.Routine
      ? listeningTicks - grid.guardTicks
      : grid.guardTicks + (isUrgent ? urgentTicks : grid.quietTicks);
  until -= csma.firstBackoffTicks() + longestExchangeTicks;
  return from + i64(randomBelow(u32(max<i64>(until - from, 0))));
}

/** A packet with a stamp on it serves as well as a beacon that is for that neighbour alone. */
export function skipBeaconOnlyFor(address: u32, slot: u32): bool {
  if (beacon.slot !== slot || beacon.listener !== address || setup.HEADER_BYTES > 0) return false;
  firstBeaconSlot = slot + 1;
  return true;
}

export function sendBeacon(): void {
  firstBeaconSlot = beacon.slot + 1;
  hal.radioListen();
  const to = beacon.urgency === Urgency.Check ? beacon.listener : BROADCAST;
  control.sendBeacon(to, beacon.slot, grid.toLocal(beaconsCloseAt(beacon.slot)));
}

/**
 * For a MAC whose broadcasts reach every neighbour, the copy in the mote's own slot is enough. Returns whom the
 * beacon that is due goes to, or `NOBODY`.
 */
export function takeBeacon(): u32 {
  firstBeaconSlot = beacon.slot + 1;
  if (beacon.urgency === Urgency.Downstream) hasChildren = true;
  if (beacon.urgency === Urgency.Check && grid.phaseOf(beacon.slot) !== grid.wakeSlot) return beacon.listener;
  return grid.phaseOf(beacon.slot) === grid.wakeSlot ? BROADCAST : NOBODY;
}

/** Whether a sleeping mote needs the broadcast just taken. A leaf's is only for motes that search, and those are awake. */
export function mustWakeNeighbours(): bool {
  return hasChildren || beacon.urgency === Urgency.Check || STAMP_BYTES === 0;
}

export function lingerUntil(time: grid.GridTicks): void {
  lingersUntil = max(lingersUntil, time);
}

/** Listens or sleeps as the time asks, and has `step` called again by `until`. */
export function waitUntil(time: grid.GridTicks, until: grid.GridTicks): void {
  const widestTicks = SEARCHES ? (i64(grid.period) * grid.slotTicks) >> 1 : 0;
  for (
    let slot = listeningSlotFrom(grid.slotAt(time - widestTicks), grid.wakeSlot, grid.period);
    ;
    slot += grid.period
  ) {
    const start = grid.startOf(slot);
    const extraTicks = SEARCHES ? min(searchTicks(start), widestTicks) : 0;
    const closesAt = start + max(listeningTicks + extraTicks, min(lingersUntil - start, grid.slotTicks));
    if (time >= closesAt) continue;
    const isOpen = time >= start - extraTicks;
    idle(isOpen);
    stepAt(grid.toLocal(min(until, isOpen ? closesAt : start - extraTicks)));
    return;
  }
}

export function stepAt(local: LocalTicks): void {
  startTimer(timer, local, step);
}

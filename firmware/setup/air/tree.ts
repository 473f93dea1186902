// A collection tree in the way of CTP: each mote takes the neighbour with the least expected tries to the sink.
// The sink counts epochs, and they flow down the tree. A mote only turns to a neighbour with a newer epoch, or
// with the same at a lower cost, which cannot be its own descendant. A loop that forms anyway, as after a reboot,
// gets no new epochs, and so dissolves like a branch whose relay has died.

import { isSink, ownAddress } from "../../routing/rounds";
import { placeBelow } from "../../sync/interval";
import { NOBODY } from "../types";
import * as neighbours from "./neighbours";

const MAX_HOPS: u32 = 250;
// A smaller gain is within the error of the estimates.
const GAIN_TO_SWITCH: u32 = neighbours.ONE_TRY / 4;
// Once the gateway knows the parent, a change holds up the whole session.
const GAIN_TO_UNSETTLE: u32 = neighbours.ONE_TRY;

export let parent: u32 = NOBODY;
export let parentWakeSlot: u32 = 0;
export let cost: u32 = isSink ? 0 : neighbours.NO_COST;
export let hops: u32 = 0;
export let epoch: u32 = 0;
/** Beats since the epoch last moved, and since any sign of the parent. */
export let staleBeats: i32 = 0;
export let silentBeats: i32 = 0;
export let parentChanges: u32 = 0;
let hasEpoch: bool = false;

export function hasRoute(): bool {
  return isSink || parent !== NOBODY;
}

export function setStaleBeats(beats: i32): void {
  staleBeats = beats;
  silentBeats = 0;
}

export function beat(): void {
  staleBeats++;
  silentBeats++;
}

export function noteSignOf(address: u32): void {
  if (address === parent) silentBeats = 0;
}

export function advanceEpoch(): void {
  epoch = (epoch + 1) & 0xffff;
}

export function leadOf(theirEpoch: u32): i32 {
  return hasEpoch ? i16(theirEpoch - epoch) : 1;
}

function follow(neighbour: neighbours.Neighbour): void {
  if (neighbour.address !== parent) parentChanges++;
  parent = neighbour.address;
  silentBeats = 0;
  parentWakeSlot = neighbour.wakeSlot;
  cost = neighbour.costThrough;
  hops = u32(neighbour.hops) + 1;
  placeBelow(parent, hops);
  if (leadOf(neighbour.epoch) <= 0) return;
  epoch = neighbour.epoch;
  hasEpoch = true;
  staleBeats = 0;
}

/** For a neighbour whose entry has just been brought up to date. */
export function hear(neighbour: neighbours.Neighbour, theirParent: u32): void {
  if (theirParent === ownAddress || neighbour.hops >= MAX_HOPS) neighbour.cost = u16(neighbours.NO_COST);
  if (isSink) {
    // A sink that has rebooted carries on from where the others are.
    if (leadOf(neighbour.epoch) > 0) epoch = neighbour.epoch;
    hasEpoch = true;
  } else if (neighbour.address === parent) {
    if (neighbour.cost !== neighbours.NO_COST) follow(neighbour);
    else dropParent();
  }
}

function dropParent(): void {
  parent = NOBODY;
  cost = neighbours.NO_COST;
  parentChanges++;
}

/** Where the route is stale, only a newer epoch will do, and any that has one beats the parent. */
export function chooseParent(isStale: bool, isSettled: bool): void {
  if (isSink) return;
  const current = neighbours.indexOf(parent);
  if (current >= 0) cost = neighbours.at(current).costThrough;
  let least = isStale || current < 0 ? neighbours.NO_COST : cost - (isSettled ? GAIN_TO_UNSETTLE : GAIN_TO_SWITCH);
  let best = -1;
  for (let index = 0; index < neighbours.count; index++) {
    const other = neighbours.at(index);
    const lead = leadOf(other.epoch);
    const isSafe = lead > 0 || (lead === 0 && !isStale && current >= 0 && other.cost < cost);
    if (!isSafe || other.beats === 0 || other.costThrough >= least) continue;
    least = other.costThrough;
    best = index;
  }
  if (best >= 0) follow(neighbours.at(best));
}

// The tdma planner: finds the flows, then gives each receiver of a slot a block of time that no rival has.

import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { Buckets, NO_ITEM } from "../buckets";
import { Heap } from "../heap";
import { Lists } from "../lists";
import { Survey } from "../survey";
import { Words } from "../words";
import * as flows from "./flows";
import { Rivals } from "./rivals";
import { Stops } from "./stops";
import { firstTurnTicks, guardTicks, isCyclic, roomTicks, soloCellTicks } from "./timing";
import * as turns from "./turns";

const MARGIN_STEP: i32 = 4;
const MOST_TRIES: i32 = 12;

let survey = changetype<Survey>(0);
let stops = changetype<Stops>(0);
let rivals = changetype<Rivals>(0);
let waysByReceiver = changetype<Buckets>(0);
/** By node, for the slot at hand: its block, from the first turn's earliest start; and how it is laid out. */
let blockStart = changetype<Words>(0);
let blockTicks = changetype<Words>(0);
let margins = changetype<Words>(0);
/** By first listening slot, then by rank. */
let bySlot = changetype<Words>(0);
let byStart = changetype<Heap>(0);

/** Hands the receiver's senders of that period to `turns`. False if it has none. */
function select(node: i32, period: i32): bool {
  let hasSenders: bool = false;
  turns.beginReceiver();
  for (let way = waysByReceiver.first(node); way !== NO_ITEM; way = waysByReceiver.after(way)) {
    const packets = flows.flow[way * flows.periods + period];
    if (packets > 0) turns.addSender(way, packets);
    hasSenders = hasSenders || packets > 0;
  }
  return hasSenders;
}

/** A pair keeps both senders awake twice as long, so a sink pairs them only where it is short of time. */
function pairs(node: i32): bool {
  return (
    !stops.areWalks &&
    survey.isSink[node] !== 0 &&
    turns.layOut(turns.MOST_MARGIN / 8, false, 0, 0) > i64((roomTicks() >> 2) * 3)
  );
}

function ticksOf(node: i32, margin: i32): i32 {
  const ticks = turns.layOut(margin, pairs(node), 0, 0);
  return ticks === 0 ? 0 : i32(min<i64>(ticks + guardTicks() + soloCellTicks(), i32.MAX_VALUE));
}

/** The latest start at which a block meets none of the rivals' that are placed; negative if there is none. */
function latestStart(around: Words, ticks: i32): i32 {
  let start = roomTicks() - ticks;
  for (let index = 0; around[index] !== NO_ITEM && start >= 0; index++) {
    const other = around[index];
    if (blockTicks[other] === 0 || blockStart[other] >= start + ticks || blockStart[other] + blockTicks[other] <= start)
      continue;
    start = blockStart[other] - ticks;
    index = -1;
  }
  return start;
}

/**
 * Places the blocks by rank, each as late as possible. False if one finds no gap, unless it `mayShrink` until it does.
 * `bySlot` from `first` up to `end` are those that listen in the slot.
 */
function placeAll(first: i32, end: i32, period: i32, margin: i32, mayShrink: bool): bool {
  for (let index = first; index < end; index++) blockTicks[bySlot[index]] = 0;
  for (let index = first; index < end; index++) {
    const node = bySlot[index];
    if (!select(node, period)) continue;
    for (margins[node] = margin; ; margins[node] = max(margins[node] - MARGIN_STEP, turns.LEAST_MARGIN)) {
      const ticks = ticksOf(node, margins[node]);
      blockStart[node] = latestStart(rivals.around(node), ticks);
      if (blockStart[node] >= 0 || ticks === 0) {
        blockTicks[node] = ticks;
        break;
      }
      if (!mayShrink) return false;
    }
  }
  return true;
}

/** Time that is left over becomes a margin for lost frames, the same for every receiver of the slot. */
function planSlot(first: i32, end: i32, period: i32, slot: i32): void {
  let fits = 0;
  for (let tooMuch = turns.MOST_MARGIN + 1, margin = turns.MOST_MARGIN; margin > fits; margin = (fits + tooMuch) >> 1) {
    if (placeAll(first, end, period, margin, false)) fits = margin;
    else tooMuch = margin;
  }
  placeAll(first, end, period, fits, true);
  for (let index = first; index < end; index++)
    if (blockTicks[bySlot[index]] > 0) byStart.push(blockStart[bySlot[index]], bySlot[index]);
  while (byStart.size > 0) {
    const node = byStart.pop();
    select(node, period);
    turns.layOut(margins[node], pairs(node), slot, firstTurnTicks() + blockStart[node]);
  }
}

/** Writes the turns of every slot; or only tries them, and returns false if a block would have to shrink. */
function visitSlots(plan: i32, writes: bool): bool {
  for (let node = 0; node < survey.nodeCount; node++)
    byStart.push(((flows.activeSlot[node] - 1) << 16) | stops.rank[node], node);
  for (let index = 0; index < survey.nodeCount; index++) bySlot[index] = byStart.pop();
  for (let period = 0; period < flows.periods; period++) {
    for (let first = 0, end = 0; first < survey.nodeCount; first = end) {
      const active = flows.activeSlot[bySlot[first]];
      while (end < survey.nodeCount && flows.activeSlot[bySlot[end]] === active) end++;
      if (writes) planSlot(first, end, period, plan * survey.deadline + active + period * survey.period);
      else if (!placeAll(first, end, period, 0, false)) return false;
    }
  }
  return true;
}

/**
 * The flows only estimate what rivals take of a slot, and not at all what a packet's own hops in one slot do. Where
 * the blocks then do not fit, one would shrink and starve its senders, so the flows are found again with less room.
 * Tasks that cannot all be served that way do better with full slots.
 */
function findFittingFlows(plan: i32): void {
  if (!isCyclic()) {
    flows.findFlows(plan, roomTicks(), true);
    if (flows.unplacedPackets() > 0) return;
  }
  for (let room = roomTicks(), tries = 0; tries < MOST_TRIES; tries++, room -= (room - guardTicks()) >> 3) {
    flows.findFlows(plan, room, false);
    if (!isCyclic() && flows.unplacedPackets() > 0) {
      flows.findFlows(plan, roomTicks(), true);
      return;
    }
    if (visitSlots(plan, false)) return;
  }
}

export function planTdma(known: Survey): Lists {
  survey = known;
  stops = Stops.of(survey, hal.config(Setting.WalkHops) > 0);
  rivals = Rivals.of(survey);
  const lists = Lists.empty(survey.nodeCount);
  flows.prepare(survey, stops, rivals);
  turns.prepare(stops, lists);
  waysByReceiver = Buckets.empty(survey.nodeCount, stops.wayCount);
  for (let way = 0; way < stops.wayCount; way++) waysByReceiver.add(stops.node[stops.to[way]], way);
  blockStart = Words.zeroed(survey.nodeCount);
  blockTicks = Words.zeroed(survey.nodeCount);
  margins = Words.zeroed(survey.nodeCount);
  byStart = Heap.withCapacity(survey.nodeCount);
  bySlot = Words.zeroed(survey.nodeCount);

  for (let plan = 0; plan < survey.planCount; plan++) {
    findFittingFlows(plan);
    visitSlots(plan, true);
  }
  return lists;
}

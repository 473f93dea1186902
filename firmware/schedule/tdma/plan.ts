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
import { firstTurnTicks, guardTicks, roomTicks, soloCellTicks } from "./timing";
import * as turns from "./turns";

const MARGIN_STEP: i32 = 16;

let survey = changetype<Survey>(0);
let stops = changetype<Stops>(0);
let rivals = changetype<Rivals>(0);
let waysByReceiver = changetype<Buckets>(0);
/** By node, for the slot at hand: its block, from the first turn's earliest start; and how it is laid out. */
let blockStart = changetype<Words>(0);
let blockTicks = changetype<Words>(0);
let leastTicks = changetype<Words>(0);
let margins = changetype<Words>(0);
let byStart = changetype<Heap>(0);
let hasWalks: bool = false;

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
    !hasWalks &&
    survey.isSink[node] !== 0 &&
    turns.layOut(turns.MOST_MARGIN / 8, false, 0, 0) > i64((roomTicks() >> 2) * 3)
  );
}

function ticksOf(node: i32, margin: i32): i32 {
  const ticks = turns.layOut(margin, pairs(node), 0, 0);
  return ticks === 0 ? 0 : i32(min<i64>(ticks + guardTicks() + soloCellTicks(), i32.MAX_VALUE));
}

/** The largest margin with which the selected receiver's block fits. */
function marginWithin(node: i32, ticks: i32): i32 {
  let fits = turns.LEAST_MARGIN;
  for (let tooMuch = turns.MOST_MARGIN + 1; tooMuch - fits > 1; ) {
    const margin = (fits + tooMuch) >> 1;
    if (ticksOf(node, margin) <= ticks) fits = margin;
    else tooMuch = margin;
  }
  return fits;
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

/** Gives the receiver its share of the slot, as late as possible. One that finds no gap takes less. */
function place(node: i32): void {
  const around = rivals.around(node);
  let needed: i64 = 0;
  let spare = i64(roomTicks());
  for (let index = 0; around[index] !== NO_ITEM; index++) {
    if (blockTicks[around[index]] > 0) spare -= blockTicks[around[index]];
    else needed += leastTicks[around[index]];
  }
  // Time that is left over goes to margins. Where rivals of rivals chain up, all of it would be too much.
  const fair = (max<i64>(spare, 0) * i64(leastTicks[node])) / needed;
  let margin = marginWithin(node, i32(min<i64>(max<i64>(fair, min(i64(leastTicks[node]), spare)), roomTicks())));
  if (spare < needed && margin > 0) margin = 0;
  while (margin > turns.LEAST_MARGIN && latestStart(around, ticksOf(node, margin)) < 0)
    margin = max(margin - MARGIN_STEP, turns.LEAST_MARGIN);
  margins[node] = margin;
  const ticks = ticksOf(node, margin);
  blockStart[node] = latestStart(around, ticks);
  blockTicks[node] = ticks;
  if (ticks > 0) byStart.push(blockStart[node], node);
}

/** `nodes` from `first` up to `end` are those that listen in the slot, by rank. */
function planSlot(nodes: Words, first: i32, end: i32, period: i32, slot: i32): void {
  for (let index = first; index < end; index++) {
    const node = nodes[index];
    blockTicks[node] = 0;
    leastTicks[node] = select(node, period) ? ticksOf(node, 0) : 0;
  }
  for (let index = first; index < end; index++) if (select(nodes[index], period)) place(nodes[index]);
  while (byStart.size > 0) {
    const node = byStart.pop();
    select(node, period);
    turns.layOut(margins[node], pairs(node), slot, firstTurnTicks() + blockStart[node]);
  }
}

export function planTdma(known: Survey): Lists {
  survey = known;
  hasWalks = hal.config(Setting.WalkHops) > 0;
  stops = Stops.of(survey, hasWalks);
  rivals = Rivals.of(survey);
  const lists = Lists.empty(survey.nodeCount);
  flows.prepare(survey, stops, rivals);
  turns.prepare(stops, lists);
  waysByReceiver = Buckets.empty(survey.nodeCount, stops.wayCount);
  for (let way = 0; way < stops.wayCount; way++) waysByReceiver.add(stops.node[stops.to[way]], way);
  blockStart = Words.zeroed(survey.nodeCount);
  blockTicks = Words.zeroed(survey.nodeCount);
  leastTicks = Words.zeroed(survey.nodeCount);
  margins = Words.zeroed(survey.nodeCount);
  byStart = Heap.withCapacity(survey.nodeCount);
  const nodes = Words.zeroed(survey.nodeCount);

  for (let plan = 0; plan < survey.planCount; plan++) {
    flows.findFlows(plan);
    for (let node = 0; node < survey.nodeCount; node++)
      byStart.push(((flows.activeSlot[node] - 1) << 16) | stops.rank[node], node);
    for (let index = 0; index < survey.nodeCount; index++) nodes[index] = byStart.pop();
    for (let period = 0; period < flows.periods; period++) {
      for (let first = 0, end = 0; first < survey.nodeCount; first = end) {
        const active = flows.activeSlot[nodes[first]];
        while (end < survey.nodeCount && flows.activeSlot[nodes[end]] === active) end++;
        planSlot(nodes, first, end, period, plan * survey.deadline + active + period * survey.period);
      }
    }
  }
  return lists;
}

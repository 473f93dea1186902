// How many packets take each way in each period. Buffers, slots and sources get dearer as they fill. Pass after
// pass, each source sends a small share along its cheapest journey, as long as that is under a rising price.
// A "cell" here is one node's listening slot in one period. Under steady traffic the plan repeats, so a journey may
// run on into the next round, where it shares the cells with those that begin there.

import { Chance } from "../../abi/planner";
import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { NO_ITEM } from "../buckets";
import { Heap } from "../heap";
import { Survey } from "../survey";
import { Words } from "../words";
import { Rivals } from "./rivals";
import { Stops } from "./stops";
import { guardTicks, isCyclic, pairCellTicks, soloCellTicks } from "./timing";

const NO_WAY: i32 = 1 << 30;
const HOP_PRICE: i32 = 256;
// A further turn costs a poll and a sender's wait for it.
const NEW_TURN_PRICE: i32 = 96;
const NEW_TURN_CELLS: i32 = 2;
const PERIOD_PRICE: i32 = 8;
const DOUBLINGS_TO_FULL: i64 = 10;
const SHARES_PER_SOURCE: i32 = 16;
const PERIODS_PER_STRETCH: i32 = 5;
const HOLD: i32 = -2;

let survey = changetype<Survey>(0);
let stops = changetype<Stops>(0);
let rivals = changetype<Rivals>(0);
export let periods: i32 = 0;
/** The periods that a journey may reach into. */
let horizon: i32 = 0;
let capacity: i32 = 0;
let packetsPerTask: i32 = 0;
let room: i32 = 0;
let chains: bool = false;
let guard: i32 = 0;
let soloTicks: i32 = 0;
let pairTicks: i32 = 0;

/** By way and period: the answer. */
export let flow = changetype<Words>(0);
/** By node: its first listening slot of the round. */
export let activeSlot = changetype<Words>(0);
/** By cell: the packets in the buffer as it ends, and the ticks taken by it and its rivals; with their prices. */
let held = changetype<Words>(0);
let heldPrice = changetype<Words>(0);
let taken = changetype<Words>(0);
let takenPrice = changetype<Words>(0);
let isUsed = changetype<Words>(0);
/** By stop and period: the price of the rest of the journey, for a packet that is in the buffer there. */
let onward = changetype<Words>(0);
/** By stop: its own packets that have a journey. */
let sent = changetype<Words>(0);
let latestFirst = changetype<Words>(0);
let heap = changetype<Heap>(0);
/** The journey being tried, as (way or `HOLD`, stop, period) for each step. */
let journey = changetype<Words>(0);
let bestWay: i32 = 0;
let bestPeriod: i32 = 0;

export function prepare(known: Survey, places: Stops, others: Rivals): void {
  survey = known;
  stops = places;
  rivals = others;
  periods = (survey.deadline - 1) / survey.period + 1;
  horizon = isCyclic() ? 2 * periods : periods;
  capacity = hal.config(Setting.BufferPackets);
  packetsPerTask = hal.config(Setting.PacketsPerTask);
  guard = guardTicks();
  soloTicks = soloCellTicks();
  pairTicks = pairCellTicks();
  const cells = i64(survey.nodeCount) * i64(periods);
  flow = Words.zeroed(i64(stops.wayCount) * i64(periods));
  activeSlot = Words.zeroed(survey.nodeCount);
  held = Words.zeroed(cells);
  heldPrice = Words.zeroed(cells);
  taken = Words.zeroed(cells);
  takenPrice = Words.zeroed(cells);
  isUsed = Words.zeroed(cells);
  onward = Words.zeroed(i64(stops.count) * i64(horizon));
  sent = Words.zeroed(stops.count);
  latestFirst = Words.zeroed(stops.count);
  heap = Heap.withCapacity(stops.count);
  journey = Words.zeroed(3 * (i64(stops.count) + 1) * i64(horizon));
}

function withinRound(period: i32): i32 {
  return period < periods ? period : period - periods;
}

/** Next to nothing while it is empty, and 32 hops when it is full. */
function priceOf(load: i32, limit: i32): i32 {
  if (load >= limit) return NO_WAY;
  const doublingsQ8 = i32((i64(load) * (DOUBLINGS_TO_FULL << 8)) / i64(limit));
  return ((256 + (doublingsQ8 & 255)) << (doublingsQ8 >> 8)) >> 5;
}

/** Only a sink of tree traffic has its senders paired. */
function ticksPerPacket(way: i32): i32 {
  const isPaired = isTreeSink(stops.node[stops.to[way]]);
  return i32((i64(isPaired ? pairTicks : soloTicks) * Chance.Certain) / i64(stops.chance[way]));
}

function openingTicks(way: i32, period: i32, cell: i32): i32 {
  return (
    (flow[way * periods + period] > 0 ? 0 : NEW_TURN_CELLS * soloTicks) + (isUsed[cell] !== 0 ? 0 : guard + soloTicks)
  );
}

/** How many more packets the way can take in that period, as far as time goes. */
function spareOf(way: i32, period: i32): i32 {
  const cell = stops.node[stops.to[way]] * periods + period;
  const alone =
    i32((i64(room - guard) * i64(stops.chance[way])) / (i64(soloTicks) * Chance.Certain)) -
    flow[way * periods + period];
  return min(alone, (room - taken[cell] - openingTicks(way, period, cell)) / ticksPerPacket(way));
}

/** Of taking the way in the receiver's cell of that period, and of all that follows. */
function priceThrough(way: i32, reached: i32): i32 {
  const period = withinRound(reached);
  const next = stops.to[way];
  const node = stops.node[next];
  if (reached >= horizon || activeSlot[node] + period * survey.period > survey.deadline) return NO_WAY;
  const cell = node * periods + period;
  const rest =
    stops.isEnd[next] !== 0
      ? PERIOD_PRICE * min(reached, 1000)
      : min(heldPrice[cell], NO_WAY - 1) + min(onward[next * horizon + reached], NO_WAY);
  if (rest >= NO_WAY - 1 || takenPrice[cell] === NO_WAY) return NO_WAY;
  // Only a slot that is nearly full needs the exact sum.
  if (2 * taken[cell] + 16 * soloTicks + guard > room && spareOf(way, period) < 1) return NO_WAY;
  const tries = (HOP_PRICE * Chance.Certain) / stops.chance[way];
  return min(
    rest + tries + ((takenPrice[cell] * tries) >> 8) + (flow[way * periods + period] > 0 ? 0 : NEW_TURN_PRICE),
    NO_WAY,
  );
}

/** For a packet in the buffer after that period's cell. Sets `bestWay` and `bestPeriod`. */
function cheapestStep(stop: i32, period: i32): i32 {
  const node = stops.node[stop];
  let least = NO_WAY;
  const holdingPrice = period + 1 < horizon ? heldPrice[node * periods + withinRound(period + 1)] : NO_WAY;
  if (holdingPrice < NO_WAY) {
    least = min(holdingPrice + onward[stop * horizon + period + 1], NO_WAY);
    bestWay = HOLD;
    bestPeriod = period + 1;
  }
  for (let way = stops.firstWay[stop]; way < stops.firstWay[stop + 1]; way++) {
    const next = stops.node[stops.to[way]];
    const comesLater =
      activeSlot[next] > activeSlot[node] ||
      (chains && activeSlot[next] === activeSlot[node] && stops.rank[next] < stops.rank[node]);
    const price = priceThrough(way, comesLater ? period : period + 1);
    if (price >= least) continue;
    least = price;
    bestWay = way;
    bestPeriod = comesLater ? period : period + 1;
  }
  return least;
}

/** A source's own packets wait in its log, at no cost, for any period. */
function cheapestStart(source: i32, fromPeriod: i32, untilPeriod: i32): i32 {
  let least = NO_WAY;
  for (let way = stops.firstWay[source]; way < stops.firstWay[source + 1]; way++) {
    for (let period = fromPeriod; period < untilPeriod; period++) {
      const price = priceThrough(way, period);
      if (price >= least) continue;
      least = price;
      bestWay = way;
      bestPeriod = period;
    }
  }
  return least;
}

function isTreeSink(node: i32): bool {
  return survey.isSink[node] !== 0 && !stops.areWalks;
}

/** A sink's price moves only here. Rising in between, it would make every relay's older price look like a bargain. */
function priceAllJourneys(): void {
  for (let cell = 0; cell < survey.nodeCount * periods; cell++) takenPrice[cell] = priceOf(taken[cell], room);
  for (let period = horizon - 1; period >= 0; period--) {
    for (let index = 0; index < stops.count; index++) {
      const stop = latestFirst[index];
      if (stops.isEnd[stop] === 0) onward[stop * horizon + period] = cheapestStep(stop, period);
    }
  }
}

/** Follows the journey that `cheapestStart` began, by the prices as they are now. Returns the packets sent. */
function sendShare(source: i32, share: i32): i32 {
  let packets = share;
  let steps = 0;
  for (let stop = source; ; ) {
    const period = withinRound(bestPeriod);
    if (bestWay !== HOLD) {
      packets = min(packets, spareOf(bestWay, period));
      stop = stops.to[bestWay];
    }
    journey[steps++] = bestWay;
    journey[steps++] = stop;
    journey[steps++] = period;
    if (stops.isEnd[stop] !== 0) break;
    packets = min(packets, capacity - held[stops.node[stop] * periods + period]);
    if (cheapestStep(stop, bestPeriod) === NO_WAY) return 0;
  }
  for (let step = 0; step < steps && packets > 0; step += 3)
    take(journey[step], journey[step + 1], journey[step + 2], packets);
  return max(packets, 0);
}

function take(way: i32, stop: i32, period: i32, packets: i32): void {
  const node = stops.node[stop];
  const cell = node * periods + period;
  if (stops.isEnd[stop] === 0) {
    held[cell] += packets;
    heldPrice[cell] = priceOf(held[cell], capacity);
  }
  if (way === HOLD) return;
  const ticks = packets * ticksPerPacket(way) + openingTicks(way, period, cell);
  flow[way * periods + period] += packets;
  isUsed[cell] = 1;
  const around = rivals.around(node);
  const overlaps = rivals.overlapsOf(node);
  for (let index = 0; around[index] !== NO_ITEM; index++) {
    const other = around[index] * periods + period;
    taken[other] = i32(min(i64(taken[other]) + ((i64(ticks) * i64(overlaps[index])) >> 8), i64(room)));
    if (!isTreeSink(around[index])) takenPrice[other] = priceOf(taken[other], room);
  }
}

function reset(plan: i32): void {
  const cells = survey.nodeCount * periods;
  flow.fill(0, stops.wayCount * periods);
  held.fill(0, cells);
  heldPrice.fill(priceOf(0, capacity), cells);
  taken.fill(0, cells);
  isUsed.fill(0, cells);
  sent.fill(0, stops.count);
  for (let node = 0; node < survey.nodeCount; node++) activeSlot[node] = survey.activeSlot(node, plan);
  // 15 bits of the slot and 16 of the rank fit a key; `check` on the host keeps the period within that.
  for (let stop = 0; stop < stops.count; stop++)
    heap.push(((survey.period - activeSlot[stops.node[stop]]) << 16) | stops.rank[stops.node[stop]], stop);
  for (let index = 0; index < stops.count; index++) latestFirst[index] = heap.pop();
}

/** What the last flows leave out: packets, and whole sources. */
export function unplacedPackets(): i32 {
  let packets: i64 = 0;
  for (let stop = 0; stop < stops.count; stop++) packets += stops.isSource[stop] * (packetsPerTask - sent[stop]);
  return i32(min<i64>(packets, i32.MAX_VALUE));
}

export function unservedSources(): i32 {
  let sources = 0;
  for (let stop = 0; stop < stops.count; stop++) sources += stops.isSource[stop] * i32(sent[stop] === 0);
  return sources;
}

/** Fills no slot beyond `roomTicks`. If it `mayChain`, a packet can take several hops in one slot. */
export function findFlows(plan: i32, roomTicks: i32, mayChain: bool): void {
  chains = mayChain;
  room = roomTicks;
  reset(plan);
  const share = max(1, min(packetsPerTask, max(capacity, SHARES_PER_SOURCE)) / SHARES_PER_SOURCE);
  // A long round is cut into stretches, each of which takes a share in one pass. Otherwise passes would multiply.
  const stretches = max(1, min(periods / PERIODS_PER_STRETCH, packetsPerTask / (SHARES_PER_SOURCE * share)));
  for (let limit = 0; ; ) {
    priceAllJourneys();
    let least = NO_WAY;
    let hasSent: bool = false;
    for (let turn = 0; turn < stretches * stops.count; turn++) {
      const source = turn % stops.count;
      if (stops.isSource[source] === 0 || sent[source] === packetsPerTask) continue;
      const stretch = i64(turn / stops.count);
      const start = cheapestStart(
        source,
        i32((stretch * periods) / stretches),
        i32(((stretch + 1) * periods) / stretches),
      );
      // Sources get dearer too, so that where not all can be served, each is served alike.
      const price = min(start + priceOf(sent[source], packetsPerTask), NO_WAY);
      least = min(least, price);
      if (price > limit) continue;
      const packets = sendShare(source, min(share, packetsPerTask - sent[source]));
      sent[source] += packets;
      hasSent = hasSent || packets > 0;
    }
    if (least === NO_WAY || (!hasSent && limit === NO_WAY - 1)) return;
    limit = i32(min<i64>(max<i64>((i64(hasSent ? least : max(least, limit)) * 3) / 2 + HOP_PRICE, limit), NO_WAY - 1));
  }
}

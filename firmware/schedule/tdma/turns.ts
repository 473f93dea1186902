// Lays one receiver's senders out as turns.

import { Chance, Turn, TurnFlag } from "../../abi/planner";
import { Heap } from "../heap";
import { Lists } from "../lists";
import { Words } from "../words";
import { ANY_ORIGIN, Stops } from "./stops";
import { pairCellTicks, soloCellTicks } from "./timing";

/** Room for lost frames, from -256 (no cells) through 0 (just the expected tries) to this. */
export const MOST_MARGIN: i32 = 256;
export const LEAST_MARGIN: i32 = -256;
const SPARE_CELLS: i32 = 24;

let stops = changetype<Stops>(0);
let lists = changetype<Lists>(0);
/** By sender of the receiver at hand. */
let ways = changetype<Words>(0);
let packets = changetype<Words>(0);
let cellsLeft = changetype<Words>(0);
let packetsLeft = changetype<Words>(0);
let largestFirst = changetype<Heap>(0);
let senderCount: i32 = 0;

export function prepare(places: Stops, output: Lists): void {
  stops = places;
  lists = output;
  ways = Words.zeroed(stops.wayCount);
  packets = Words.zeroed(stops.wayCount);
  cellsLeft = Words.zeroed(stops.wayCount);
  packetsLeft = Words.zeroed(stops.wayCount);
  largestFirst = Heap.withCapacity(stops.wayCount);
}

export function beginReceiver(): void {
  senderCount = 0;
}

export function addSender(way: i32, count: i32): void {
  ways[senderCount] = way;
  packets[senderCount++] = count;
}

function cellsOf(sender: i32, margin: i32): i32 {
  const chance = i64(stops.chance[ways[sender]]);
  const expected = (i64(packets[sender]) * Chance.Certain + chance - 1) / chance;
  return i32(expected + (((margin < 0 ? expected : expected + SPARE_CELLS) * margin) >> 8));
}

function nextSender(): i32 {
  return largestFirst.size > 0 ? largestFirst.pop() : -1;
}

/**
 * Returns the ticks that the turns take. With a `slot`, it also writes them to the lists, from `startTicks` on.
 * Pairing goes through the senders from the largest down, so that little is left for the last to send alone.
 */
export function layOut(margin: i32, pairs: bool, slot: i32, startTicks: i32): i64 {
  for (let sender = 0; sender < senderCount; sender++) {
    cellsLeft[sender] = cellsOf(sender, margin);
    packetsLeft[sender] = packets[sender];
    if (cellsLeft[sender] > 0) largestFirst.push(i32.MAX_VALUE - cellsLeft[sender], sender);
  }
  let ticks: i64 = 0;
  for (let first = nextSender(), second = pairs ? nextSender() : -1; first >= 0; ) {
    const each =
      second < 0
        ? min<i32>(cellsLeft[first], Turn.MaxCells)
        : min<i32>(min(cellsLeft[first], cellsLeft[second]), Turn.MaxPairCells / 2);
    const cells = second < 0 ? each : 2 * each;
    const at = startTicks + i32(ticks);
    const flags = second < 0 ? 0 : TurnFlag.IsPaired;
    let quota = giveCells(first, each, slot, at, cells, flags);
    if (second >= 0) quota += giveCells(second, each, slot, at, cells, flags | TurnFlag.IsSecond);
    append(stops.node[stops.to[ways[first]]], ways[first], slot, at, cells, quota, flags | TurnFlag.Receives);
    ticks += i64(cells + 1) * i64(second < 0 ? soloCellTicks() : pairCellTicks());
    if (second >= 0 && cellsLeft[second] === 0) second = nextSender();
    if (cellsLeft[first] === 0) first = nextSender();
    if (first < 0) {
      first = second;
      second = -1;
    }
  }
  return ticks;
}

/** Returns the sender's quota for those cells. */
function giveCells(sender: i32, each: i32, slot: i32, at: i32, cells: i32, flags: i32): i32 {
  const quota = min(
    each,
    i32((i64(packetsLeft[sender]) * i64(each) + i64(cellsLeft[sender]) - 1) / i64(cellsLeft[sender])),
  );
  cellsLeft[sender] -= each;
  packetsLeft[sender] -= quota;
  append(stops.node[stops.from[ways[sender]]], ways[sender], slot, at, cells, quota, flags);
  return quota;
}

function append(node: i32, way: i32, slot: i32, at: i32, cells: i32, quota: i32, flags: i32): void {
  if (slot === 0) return;
  const next = stops.to[way];
  const origin = stops.origin[next];
  const allFlags =
    flags | (stops.isEnd[next] !== 0 ? TurnFlag.Ends : 0) | (origin === ANY_ORIGIN ? 0 : TurnFlag.HasOrigin);
  lists.append(node, slot);
  lists.append(node, at);
  lists.append(node, (allFlags << 24) | (quota << 12) | cells);
  lists.append(node, (origin << 16) | stops.node[next]);
}

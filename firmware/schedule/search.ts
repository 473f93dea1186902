// Local search for the least peak on any paths. From SAG's schedule it aims one below the peak, and keeps taking a
// task out of a cell that is over that aim, to put all of it back along its cheapest slots. A cell gets dearer
// each time that it stays over, which pushes the search out of dead ends.

import { planBst } from "./bst";
import { Buckets, NO_ITEM } from "./buckets";
import { LoadTable } from "./load-table";
import { Problem } from "./problem";
import { planSag } from "./sag";
import { Windows } from "./windows";
import { Words } from "./words";

// Work is counted in the cells that are looked at, so that the result is the same on any machine.
const WORK_PER_AIM: i64 = 12_000_000;
const FORGET_EVERY_MOVES: i32 = 2000;
const NO_WAY: i32 = i32.MAX_VALUE;

let problem = changetype<Problem>(0);
let loads = changetype<LoadTable>(0);
/** By cell: how often it has stayed over the aim. */
let blame = changetype<Words>(0);
/** By hop and period, for the task being placed: the least cost so far, and the period of the hop before. */
let costs = changetype<Words>(0);
let befores = changetype<Words>(0);
let randomState: u32 = 0;

function random(bound: i32): i32 {
  randomState = randomState * 1664525 + 1013904223;
  return i32((u64(randomState) * u64(bound)) >> 32);
}

/** No schedule does better than the best that one node could, with each task anywhere in its window there. */
function lowerBound(earliest: Words): i32 {
  const latest = Words.zeroed(problem.stopCount);
  const stopsByNode = Buckets.empty(problem.nodeCount, problem.stopCount);
  for (let task = 0; task < problem.taskCount; task++) {
    let slot = problem.deadline[task];
    for (let stop = problem.lastStop(task); earliest[stop] !== 0; stop--) {
      slot -= (slot - problem.activeSlot[problem.node[stop]]) % problem.period;
      latest[stop] = slot;
      stopsByNode.add(problem.node[stop], stop);
    }
  }
  const windows = Windows.withCapacity(problem.taskCount);
  let bound = 0;
  for (let node = 0; node < problem.nodeCount; node++) {
    windows.count = 0;
    for (let stop = stopsByNode.first(node); stop !== NO_ITEM; stop = stopsByNode.after(stop)) {
      windows.add(problem.periodOf(earliest[stop]), problem.periodOf(latest[stop]));
    }
    if (windows.count > 0) bound = max(bound, windows.balance());
  }
  return bound;
}

/** Moves the task to its cheapest slots. Returns the work that it took. */
function replace(task: i32, aim: i32, periods: i32): i32 {
  const firstHop = problem.sourceStop[task] + 1;
  const hops = problem.lastStop(task) - firstHop + 1;
  let work = 0;
  for (let hop = 0; hop < hops; hop++) {
    const stop = firstHop + hop;
    const active = problem.activeSlot[problem.node[stop]];
    const activeBefore = problem.activeSlot[problem.node[stop - 1]];
    const held = problem.periodOf(problem.slot[stop]);
    // How many periods before this hop's the last one's may be: at least, and at most.
    const leastBack = i32(active < activeBefore);
    const mostBack = i32((i64(problem.hopLimit) - i64(active - activeBefore)) / i64(problem.period));
    let best = NO_ITEM;
    for (let period = 0; period < periods; period++) {
      const row = (hop - 1) * periods;
      if (hop > 0 && period >= leastBack) {
        const hasExpired = best !== NO_ITEM && best < period - mostBack;
        if (hasExpired) best = NO_ITEM;
        for (
          let before = hasExpired ? period - mostBack : period - leastBack;
          before <= period - leastBack;
          before++, work++
        ) {
          if (best === NO_ITEM || costs[row + before] < costs[row + best]) best = before;
        }
      }
      const soFar = hop === 0 ? 0 : best === NO_ITEM ? NO_WAY : costs[row + best];
      const cell = period * problem.nodeCount + problem.node[stop];
      const others = loads.loadOf(cell) - i32(period === held);
      const isOpen = soFar !== NO_WAY && active + period * problem.period <= problem.deadline[task];
      costs[hop * periods + period] = isOpen
        ? soFar + (others >= aim ? 256 * (blame[cell] + others - aim + 1) : 0) + random(8)
        : NO_WAY;
      befores[hop * periods + period] = best;
    }
  }
  let period = 0;
  for (let other = 1; other < periods; other++)
    if (costs[(hops - 1) * periods + other] < costs[(hops - 1) * periods + period]) period = other;
  for (let hop = hops - 1; hop >= 0; hop--) {
    const change = period - problem.periodOf(problem.slot[firstHop + hop]);
    if (change !== 0) loads.shift(firstHop + hop, change);
    period = befores[hop * periods + period];
  }
  return work + hops * (periods + 4);
}

/** One of the first few of a bucket, at random. */
function pick(buckets: Buckets, bucket: i32): i32 {
  let chosen = NO_ITEM;
  for (let item = buckets.first(bucket), seen = 1; item !== NO_ITEM && seen <= 32; item = buckets.after(item), seen++) {
    if (random(seen) === 0) chosen = item;
  }
  return chosen;
}

function reach(aim: i32, taskOfStop: Words, periods: i32): bool {
  const budget = WORK_PER_AIM + 100 * i64(problem.stopCount);
  let work: i64 = 0;
  for (let moves = 1; loads.peak() > aim; moves++) {
    if (work > budget) return false;
    const cell = pick(loads.cellsByLoad, loads.peak());
    const before = loads.loadOf(cell);
    work += replace(taskOfStop[pick(loads.stopsByCell, cell)], aim, periods);
    if (loads.loadOf(cell) >= before) blame[cell] = min(blame[cell] + 1, 1 << 12);
    if (moves % (FORGET_EVERY_MOVES + problem.stopCount) !== 0) continue;
    for (let other = periods * problem.nodeCount - 1; other >= 0; other--) blame[other] >>= 1;
    work += periods * problem.nodeCount;
  }
  return true;
}

export function planSearch(given: Problem): void {
  problem = given;
  randomState = 1;
  planBst(problem);
  const best = Words.zeroed(problem.stopCount);
  best.copy(problem.slot, problem.stopCount);
  const bound = lowerBound(best);
  planSag(problem);
  loads = LoadTable.of(problem);
  const periods = problem.periodCount();
  let mostHops = 0;
  for (let task = 0; task < problem.taskCount; task++)
    mostHops = max(mostHops, problem.lastStop(task) - problem.sourceStop[task]);
  blame = Words.zeroed(i64(periods) * i64(problem.nodeCount));
  costs = Words.zeroed(i64(periods) * i64(mostHops));
  befores = Words.zeroed(i64(periods) * i64(mostHops));
  const taskOfStop = problem.tasksByStop();
  // Where the bound is far below, halving the gap saves many small steps.
  for (let tooLow = bound - 1, peak = loads.peak(); ; ) {
    if (loads.peak() <= peak) {
      peak = loads.peak();
      best.copy(problem.slot, problem.stopCount);
    }
    if (peak - 1 <= tooLow) break;
    const aim = peak - max(1, (peak - tooLow) >> 2);
    if (!reach(aim, taskOfStop, periods)) tooLow = aim;
  }
  problem.slot.copy(best, problem.stopCount);
}

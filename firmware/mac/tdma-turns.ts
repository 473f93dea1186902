// The mote's place in its list of turns, which repeats with the plans.

import { Turn, TurnFlag } from "../abi/planner";
import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { NEVER } from "../os/clock";
import * as setup from "../setup/selected";
import { planWord } from "../setup/selected";
import * as grid from "./slot-grid";

const soloCellTicks: i64 = hal.config(Setting.SoloCellTicks);
const pairCellTicks: i64 = hal.config(Setting.PairCellTicks);
const deadlineSlots: u32 = hal.config(Setting.DeadlineSlots);
const cycleSlots: u32 = deadlineSlots * hal.config(Setting.PlanCount);

let firstSlotOfCycle: u32 = 0;
let word: i32 = 0;

export let slot: u32 = 0;
export let offsetTicks: i64 = 0;
/** `NEVER` if the mote has no turns. */
export let startsAt: grid.GridTicks = NEVER;
/** For data; the receiver's poll has one more before them. */
export let cells: i32 = 0;
export let cellTicks: i64 = 0;
export let lanes: i32 = 1;
export let quota: i32 = 0;
export let receiver: u32 = 0;
export let origin: u32 = 0;
let flags: u32 = 0;

export function has(flag: TurnFlag): bool {
  return (flags & flag) !== 0;
}

export function round(): u32 {
  return (slot - 1) / deadlineSlots;
}

export function lengthTicks(): i64 {
  return i64(cells + 1) * cellTicks;
}

/** To the first turn that starts after `time`. */
export function seek(time: grid.GridTicks): void {
  firstSlotOfCycle = ((grid.slotAt(time) - 1) / cycleSlots) * cycleSlots;
  word = -Turn.Words;
  do advance();
  while (startsAt <= time);
}

export function advance(): void {
  startsAt = NEVER;
  if (setup.planWords() < Turn.Words) return;
  word += Turn.Words;
  if (word + Turn.Words > setup.planWords()) {
    word = 0;
    firstSlotOfCycle += cycleSlots;
  }
  const sizes = planWord(word + 2);
  slot = firstSlotOfCycle + planWord(word);
  offsetTicks = planWord(word + 1);
  startsAt = grid.startOf(slot) + offsetTicks;
  cells = sizes & Turn.MaxCells;
  quota = (sizes >> 12) & Turn.MaxCells;
  flags = sizes >> 24;
  lanes = has(TurnFlag.IsPaired) ? 2 : 1;
  cellTicks = has(TurnFlag.IsPaired) ? pairCellTicks : soloCellTicks;
  receiver = planWord(word + 3) & 0xffff;
  origin = planWord(word + 3) >> 16;
}

import { Setting } from "../../abi/settings";
import * as hal from "../../hal";

export function guardTicks(): i32 {
  return hal.config(Setting.GuardTicks);
}

export function soloCellTicks(): i32 {
  return hal.config(Setting.SoloCellTicks);
}

export function pairCellTicks(): i32 {
  return hal.config(Setting.PairCellTicks);
}

/** Where in a slot the turns may begin. */
export function firstTurnTicks(): i32 {
  return guardTicks() + i32(hal.config(Setting.QuietTicks));
}

/** From there to the slot's end. Each receiver's block of turns ends in a guard. */
export function roomTicks(): i32 {
  return i32(hal.config(Setting.SlotTicks)) - firstTurnTicks();
}

/** Whether one round's plan carries steady traffic, over and over. */
export function isCyclic(): bool {
  return hal.config(Setting.CycleSlots) > 0;
}

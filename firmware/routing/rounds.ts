import { Setting } from "../abi/settings";
import { numberOf } from "../frame/packet";
import * as hal from "../hal";

export const ownAddress: u32 = hal.config(Setting.Address);
export const IS_STEADY: bool = STEADY_TRAFFIC > 0;
export const goesToSink: bool = IS_STEADY || hal.config(Setting.WalkHops) === 0;
export const isSink: bool = hal.config(Setting.Sink) === ownAddress;
export const planCount: u32 = hal.config(Setting.PlanCount);
export const deadlineSlots: u32 = hal.config(Setting.DeadlineSlots);
export const packetsPerTask: u32 = hal.config(Setting.PacketsPerTask);

/** A reading belongs to no round, and counts as one of the first. */
export function roundOf(packet: usize): u32 {
  return IS_STEADY ? 0 : numberOf(packet) / packetsPerTask;
}

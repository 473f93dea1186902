import { Setting } from "../abi/settings";
import { numberOf } from "../frame/packet";
import * as hal from "../hal";

export const ownAddress: u32 = hal.config(Setting.Address);
export const goesToSink: bool = hal.config(Setting.WalkHops) === 0;
export const isSink: bool = hal.config(Setting.Sink) === ownAddress;
export const planCount: u32 = hal.config(Setting.PlanCount);
export const deadlineSlots: u32 = hal.config(Setting.DeadlineSlots);
const packetsPerTask: u32 = hal.config(Setting.PacketsPerTask);

export function roundOf(packet: usize): u32 {
  return numberOf(packet) / packetsPerTask;
}

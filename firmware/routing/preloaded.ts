// Routes and due slots that were worked out beforehand. They are read in place from the configuration,
// so a relay's memory does not limit how many tasks pass through it.

import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { Hop } from "../mac/types";

const table: i32 = hal.config(Setting.RouteTable);
const entryCount: i32 = hal.config(Setting.RouteCount);
const planCount: u32 = hal.config(Setting.PlanCount);
const deadlineSlots: u32 = hal.config(Setting.DeadlineSlots);
const entryWords: i32 = 2 + i32(planCount);

/** Fills in `hop`, whose address is the mote's own where the task ends. False if the task is unknown here. */
export function findHop(origin: u32, round: u32, hop: Hop): bool {
  let low = 0;
  let high = entryCount;
  while (low < high) {
    const middle = (low + high) >> 1;
    const entry = table + middle * entryWords;
    const entryOrigin = hal.config(entry);
    if (entryOrigin === origin) {
      const nextHop = hal.config(entry + 1);
      hop.address = nextHop & 0xffff;
      hop.wakeSlot = nextHop >> 16;
      hop.dueSlot = round * deadlineSlots + hal.config(entry + 2 + i32(round % planCount));
      return true;
    }
    if (entryOrigin < origin) low = middle + 1;
    else high = middle;
  }
  return false;
}

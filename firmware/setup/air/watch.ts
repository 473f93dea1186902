// Notices that a next hop other than the parent is gone. Frames are lost for many reasons, so a failure only
// makes it a suspect, which then gets a check in each of its slots.

import { IS_STEADY } from "../../routing/rounds";
import { NOBODY } from "../types";
import { patience } from "./neighbours";

const FAILED_CHECKS_TO_GIVE_UP: i32 = IS_STEADY ? 6 : 3;

export let suspect: u32 = NOBODY;
export let suspectWakeSlot: u32 = 0;
let failedChecks: i32 = 0;

export function clear(): void {
  suspect = NOBODY;
}

/** True if that changed who is suspect. */
export function noteExchange(address: u32, wakeSlot: u32, worked: bool): bool {
  if (worked ? address !== suspect : suspect !== NOBODY) return false;
  suspect = worked ? NOBODY : address;
  suspectWakeSlot = wakeSlot;
  failedChecks = 0;
  return true;
}

/** True if the suspect is now taken for dead. */
export function noteCheck(address: u32, wasAcked: bool): bool {
  if (address !== suspect || (!wasAcked && ++failedChecks < FAILED_CHECKS_TO_GIVE_UP << patience())) return false;
  clear();
  return !wasAcked;
}

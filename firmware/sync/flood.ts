// What the flooding protocols share: a mote takes the first stamp that it hears of each pulse.

import { NO_SLOT } from "../schedule/slots";
import * as election from "./election";

export const STAMP_BYTES: i32 = election.ROOTED_STAMP_BYTES;
export const IS_MUTUAL: bool = false;

export function isNewPulse(stamp: usize, length: i32, takesRepeat: bool): bool {
  return length === STAMP_BYTES && election.hear(stamp, takesRepeat) && !election.keepsOwnTime();
}

export function owedSlot(_from: u32): u32 {
  return NO_SLOT;
}

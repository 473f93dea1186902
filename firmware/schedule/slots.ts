/** The first slot from `from` on in which a node that wakes in `wakeSlot` of each period listens. */
export function listeningSlotFrom(from: u32, wakeSlot: u32, period: u32): u32 {
  return from + (((wakeSlot % period) + period - (from % period)) % period);
}

export const NO_SLOT: u32 = u32.MAX_VALUE;
/** Slots count from 1, and this stands for a time when every neighbour listens. */
export const ANY_SLOT: u32 = 0;

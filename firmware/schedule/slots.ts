/** The first slot from `from` on in which a node that wakes in `wakeSlot` of each period listens. */
export function listeningSlotFrom(from: u32, wakeSlot: u32, period: u32): u32 {
  return from + (((wakeSlot % period) + period - (from % period)) % period);
}

/** Where and when a packet goes next. */
@unmanaged
export class Hop {
  address: u32 = 0;
  /** The slot of each period in which the next hop listens, from 1. */
  wakeSlot: u32 = 0;
  /** The packet waits for this slot. */
  dueSlot: u32 = 0;

  /** From a word of a list. */
  set(word: u32): void {
    this.address = word & 0xffff;
    this.wakeSlot = word >> 16;
  }
}

export enum Route {
  Found,
  /** The mote has no way on for now. */
  NotYet,
  None,
}

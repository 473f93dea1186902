import { TraceEvent } from "../abi/interface";

/** Every send ends in exactly one of these. */
export enum Outcome {
  /** Acknowledged, or broadcast. */
  Sent,
  NoAck,
  ChannelBusy,
  /** Its time ran out before it got the channel. No try was used up. */
  Deferred,
}

/** What the ledger should hear about a packet whose send has ended for good. */
export function packetEventOf(outcome: Outcome): TraceEvent {
  return outcome === Outcome.Sent ? TraceEvent.PacketPassedOn : TraceEvent.PacketLinkLoss;
}

/** Where and when a packet goes next. A MAC without slots needs only the address. */
@unmanaged
export class Hop {
  address: u32 = 0;
  /** The slot of each period in which the next hop listens, from 1. */
  wakeSlot: u32 = 0;
  /** The packet waits for this slot, counted from network time 0. */
  dueSlot: u32 = 0;
}

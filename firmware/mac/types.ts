import { TraceEvent } from "../abi/interface";

/** Every send ends in exactly one of these. */
export enum Outcome {
  /** Acknowledged, or broadcast. */
  Sent,
  NoAck,
  ChannelBusy,
  /** Its time ran out before it got the channel. No try was used up. */
  Deferred,
  /** A new plan has no way on for it. */
  NoRoute,
}

/** What the ledger should hear about a packet whose send has ended for good. */
export function packetEventOf(outcome: Outcome): TraceEvent {
  return outcome === Outcome.Sent ? TraceEvent.PacketPassedOn : TraceEvent.PacketLinkLoss;
}

/** No address, and not the broadcast address either. */
export const NOBODY: u32 = u32.MAX_VALUE;

export enum Mode {
  /** Every mote is awake, and no data moves. */
  Session,
  /** This mote keeps its slots and also stays awake, to hear of a route or of the time. */
  Searching,
  DutyCycle,
}

export enum Urgency {
  Routine,
  /** On its way from the root, with listeners that depend on it. */
  Downstream,
  /** A unicast, whose ack shows that the neighbour is there. */
  Check,
}

/** The next beacon under the duty cycle. */
@unmanaged
export class Beacon {
  slot: u32 = 0;
  /** The one neighbour that it is for, if there is just one. */
  listener: u32 = 0;
  urgency: Urgency = Urgency.Routine;

  /** Keeps the earliest, and of those in one slot the most urgent. */
  offer(slot: u32, listener: u32, urgency: Urgency): void {
    if (slot > this.slot || (slot === this.slot && urgency <= this.urgency)) return;
    this.slot = slot;
    this.listener = listener;
    this.urgency = urgency;
  }
}

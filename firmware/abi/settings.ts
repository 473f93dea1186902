/**
 * A mote's configuration is a list of 32-bit words: these, then the tables that they point to.
 * Stored modules depend on the positions: only ever append, just before `Count`.
 */
export enum Setting {
  Address,
  Sink,
  TickHz,
  Channel,
  PowerDbm,
  CcaDbm,
  PayloadBytes,

  Retries,
  /** One step of a back-off, in 65,536ths of a tick. */
  BackoffStepQ16,
  FirstBackoffMinTicks,
  FirstBackoffSteps,
  LaterBackoffMinTicks,
  /** Doubles after each busy sample, up to `LaterBackoffMaxSteps`. */
  LaterBackoffSteps,
  LaterBackoffMaxSteps,
  /** Busy samples that end a try; 0 for no limit. */
  BusyLimit,
  /** The pause after a frame that went through, before the next back-off begins. */
  FrameGapTicks,
  /** From a clear sample until the radio is done with the longest frame and its ack. */
  ExchangeTicks,

  SlotTicks,
  PeriodSlots,
  WakeSlot,
  GuardTicks,
  /** How long data waits, once a slot is open, so that time beacons meet a quiet channel. */
  HeadStartTicks,
  BufferPackets,
  /** Entries of one word: a slot in which neighbours listen << 16 | the one listener's address, or `Listeners`. */
  NeighbourSlotTable,
  NeighbourSlotCount,

  SyncIntervalMs,
  /** 1 if the mote is handed the network time as it boots, in the next two words. */
  KnowsTime,
  BootTicksLow,
  BootTicksHigh,
  /** 1 if the mote has run before and lost its memory. */
  HasRebooted,
  /** The root that a mote which knows the time starts with, and its distance from it. */
  SyncRoot,
  SyncRootHops,

  PacketsPerTask,
  DeadlineSlots,
  Rounds,
  /** Rounds take turns with this many plans, as their first slots fall on different parts of the period. */
  PlanCount,
  /** Entries by rising origin: origin; next hop's wake slot << 16 | next hop; a due slot per plan. */
  RouteTable,
  RouteCount,

  Count,
}

/** Who listens in a neighbour's slot, where that is not just one address. */
export enum Listeners {
  Several = 0xfffe,
  /** Some that get their time from this mote. */
  Downstream = 0xffff,
}

/** Sizes from which the host works out the airtime and memory that a collecting mote needs. */
export enum CollectBytes {
  Dispatch = 1,
  PacketHeader = 6,
  /** The longest time stamp of any sync protocol. */
  MaxStamp = 10,
  QueueRecordHeader = 12,
  /** Everything but the queue. */
  StaticAllowance = 1664,
}

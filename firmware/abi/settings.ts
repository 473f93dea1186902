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
  /** From a clear sample until the radio is done with a packet's frame and its ack. */
  ExchangeTicks,

  /** The same for the longest beacon. */
  LongestExchangeTicks,
  /** 1 if the mote has run before and lost its memory. */
  HasRebooted,

  SlotTicks,
  /** 0 where the radio is always on. */
  PeriodSlots,
  WakeSlot,
  GuardTicks,
  /** How long data waits, once a slot is open, so that beacons meet a quiet channel. */
  QuietTicks,
  BufferPackets,
  /** Entries of one word: a slot in which neighbours listen << 16 | the one listener's address, or `Listeners`. */
  NeighbourSlotTable,
  NeighbourSlotCount,

  SyncIntervalMs,
  /** A `BootTime`, for the network time in the next two words. */
  KnowsTime,
  BootTicksLow,
  BootTicksHigh,
  /** The mote of the lowest rank is the root. */
  SyncRank,
  /** The rank of the root that the network starts with, and the mote's distance from it. Not told over the air. */
  SyncRoot,
  SyncRootHops,
  /** A clock that is further off than this, or than this rate in units of 2^-32, counts as faulty. */
  ToleranceTicks,
  ToleranceSkewQ32,
  /** Two timestamps of one instant agree within this. */
  PrecisionTicks,
  /** An `NtpMode`. */
  NtpMode,
  /** Four words, or 0 for no key. */
  NtpKeyTable,

  HasTask,
  PacketsPerTask,
  DeadlineSlots,
  Rounds,
  /** Rounds take turns with this many plans, as their first slots fall on different parts of the period. */
  PlanCount,
  /** The mote's list, laid out as firmware/abi/planner.ts says. */
  PlanTable,
  PlanWords,
  /** A `Planner`. */
  Planner,
  /** 0 for tasks that go to the sink. */
  WalkHops,
  HopLimitSlots,
  /** The chance of delivery that `dsf` must reach before it saves time, in 65,536ths. */
  DeliveryFloorQ16,
  /** What a frame takes of a `tdma` turn: from one sender alone, and from two that take turns. */
  SoloCellTicks,
  PairCellTicks,
  /** The gateway has room for the addresses below this. */
  RosterSize,

  /** Steady traffic: this mote's readings, as firmware/abi/readings.ts spaces them. */
  ReadingCount,
  ReadingSeed,
  IsPoisson,
  IntervalTicksLow,
  IntervalTicksHigh,

  /** The mote's sink if that listens all that it can, being on the mains; otherwise the broadcast address. */
  AwakeSink,
  /** How long a receiver waits for a frame: from the start of its slot, or from sensing a strobe. */
  ListenTicks,
  /** Under early sleep, the time over which a slot's senders spread their first tries. */
  SpreadTicks,
  /** `lpl` and `ri`: the mean time between wake-ups, and the power that counts as a frame on the air. */
  WakeIntervalTicks,
  WakeDbm,
  /** `lpl`: a check of the channel is so many samples, this far apart. */
  CheckSamples,
  CheckStepTicks,
  /** `ri`: a busy channel for this long, with no frame to show for it, was a collision. */
  CollisionTicks,

  /** The settings of a user's firmware, in the order of its firmware.yaml. */
  OwnTable,
  /** How late a handler's own work may make the radio: 0 where work takes no time. */
  WorkTicks,

  /** Preloaded: the neighbour towards the root of the time, or the broadcast address where there is none to search for. */
  SyncParent,
  /** `berkeley`: the most that one beat may change the network's rate, in units of 2^-32. */
  RateStepQ32,
  /** No two crystals of the network differ by more, faulty ones included. */
  MostSkewQ32,
  /** What a gateway that restarts has stored: the start that it announced, in network seconds; or 0. */
  StartS,
  /** Steady traffic: planned slots come round again after this many. 0 for tasks. */
  CycleSlots,
  /** `lpl`: 1 if senders learn when their next hop wakes. */
  LocksPhase,
  /** Over the air: the slots, in whole periods, between a mote's beacons for those that search. */
  SearchBeaconSlots,
  Count,
}

export enum BootTime {
  Unknown,
  Exact,
  /** The mote's own clock, for protocols that average clocks. */
  Rough,
  /** A real-time clock, which counts only if no neighbour turns out to have the time. */
  Reserve,
}

export enum NtpMode {
  Request,
  Multicast,
  Symmetric,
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
  /** A time stamp that rides on data. */
  Stamp = 10,
  QueueRecordHeader = 12,
  /** Everything but the queue; and what a sync protocol with tables, and set-up over the air, add to that. */
  StaticAllowance = 1856,
  SyncTables = 768,
  AirTables = 1536,
  /** The least that a mote which sets up over the air has for its list. */
  AirList = 784,
}

export enum AirLimit {
  PeriodSlots = 512,
  /** A probe carries its whole path. */
  WalkHops = 50,
  Neighbours = 32,
}

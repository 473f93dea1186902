export enum Planner {
  /** A user's, which is given paths like the next four. */
  Own = -1,
  Bst,
  Sat,
  Sag,
  Search,
  Dsf,
  Ddf,
  Tdma,
}

/** A planner returns one of these, or the index of the first task that breaks its tree. */
export enum PlanStatus {
  Done = -1,
}

/** A link's chance that a frame arrives and its ack comes back, as planners get it. */
export enum Chance {
  Certain = 4096,
  Usable = 2048,
}

// A mote's list is 32-bit words, in which a "hop" is  wake slot << 16 | address.
//
//   task schedulers   by rising origin:  origin | next hop | a due slot for each plan
//   dsf and ddf       for relayed packets, then for its own under each plan:  count | hops, as they wake
//   tdma              turns, by rising time:  slot | ticks into the slot | flags << 24 | quota << 12 | cells |
//                     origin << 16 | receiver. Slots run on through the plans, one deadline each

export enum Turn {
  Words = 4,
  MaxCells = 4095,
  /** Two senders drift apart as a turn goes on, and this bounds by how much. */
  MaxPairCells = 192,
}

export enum TurnFlag {
  Receives = 1,
  /** Two senders take the cells in turn. */
  IsPaired = 2,
  IsSecond = 4,
  /** The packets end at this receiver, so they need no room there. */
  Ends = 8,
  /** It is for the packets of one origin. */
  HasOrigin = 16,
}

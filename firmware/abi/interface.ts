// Numbers that cross the platform interface. Files in abi/ are both AssemblyScript and TypeScript,
// so firmware and host read one definition. Stored modules depend on the values: only ever append.

export enum Interface {
  Version = 1,
  /** The longest frame, without the checksum that the radio appends. */
  MaxFrameBytes = 125,
  BroadcastAddress = 0xffff,
  PanId = 0x0022,
}

export enum RadioStatus {
  Ok,
  Asleep,
  Busy,
  BadArgument,
}

/** The first argument of `hal.trace`. Packet events take the packet's origin and its number there. */
export enum TraceEvent {
  PacketCreated,
  /** A relay stored a copy. */
  PacketQueued,
  /** The holder let go of its copy: the next hop acknowledged, or a broadcast went out. */
  PacketPassedOn,
  PacketOverflow,
  PacketLinkLoss,
  PacketUnroutable,
  PacketDelivered,
  /** Takes a `Table` and the size that it would have needed. */
  TableFull,
  /** Takes a topic and a value, both the firmware's own. */
  Log,
  /** From the gateway. Takes the network time, in seconds, at which the first round starts. */
  StartAnnounced,
  /** From the gateway. Takes the schedule's peak load, and how many tasks it cannot serve. */
  Planned,
  /** The mote holds its whole list. Takes its parent and its hops to the sink. */
  Joined,
  /** Takes a `Table` that had no room for something, and its size. The mote carries on. */
  TableCrowded,
  /** From the gateway. */
  SessionCalled,
  /** From the gateway. Takes the seconds until the motes go back to their duty cycle. */
  SessionClosing,
}

export enum Table {
  Memory,
  Timers,
  Neighbours,
  Plan,
  TimeRequests,
  TimeNeighbours,
}

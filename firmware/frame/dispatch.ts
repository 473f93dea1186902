// The first payload byte. RFC 4944 keeps 0x30 to 0x3f for what is not 6LoWPAN, so other stacks skip these.

export enum Dispatch {
  /** packet */
  Packet = 0x31,
  /** the sender's wake slot (2) | the set-up's header | the sync protocol's message, if it has one */
  Beacon = 0x32,
  /** packet | time stamp */
  StampedPacket = 0x33,
  /** A packet that goes no further than one hop. */
  OneHop = 0x34,
  /** ticks since the sender's slot began (4) | the version of its plan (1) */
  Poll = 0x35,
  /** A message of the set-up's own. */
  Message = 0x36,
  /** A receiver is awake. The back-off window for those that answer, in steps (1) */
  Invitation = 0x37,
}

// The sync protocol that the MAC sees. The build points this file at the one that an image asks for.
// A protocol steers `network-clock` and exports:
//
//   STAMP_BYTES                    the size of its message, if that is fixed and may ride on data frames; or 0
//   IS_MUTUAL                      whether a mote's parent needs to hear its beacons too
//   start(onBeaconDue)             onBeaconDue() asks the MAC to get a message to the neighbours soon
//   write(message, room, slot)     called just before a frame goes out, in a slot or at `ANY_SLOT`. Returns the
//                                  length, 0 for nothing to say. It starts with a field for `radioSend` to add to
//   receive(message, length, from, wakeSlot)   called from `onReceive`; true if the clock may have changed
//   owedSlot(from)                 the next slot in which a neighbour waits for a message, or `NO_SLOT`
export * from "./pulse";

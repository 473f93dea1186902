// The routing that the MAC and the app see. The build points this file at the one that an image asks for.
// It reads the mote's list, which the set-up holds, and exports:
//
//   endsHere(origin)   whether that origin's packets have arrived at this mote
//   carries(origin)    whether this mote may send them on
//   findHop(packet, isFromHere, fromSlot, failedHop, failures, hop): Route
//                      for a MAC that asks. `failedHop` has just run out of retries, or is `NOBODY`; `failures`
//                      counts the hops that did
export * from "./tasks";

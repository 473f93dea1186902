// How a mote comes by its neighbours, its route and its list. The build points this file at the set-up that an
// image asks for. A set-up exports:
//
//   start(onChange), mode()       onChange() whenever any answer below may have changed
//   startTicks()                  the network time of slot 1, or -1 while that is unknown
//   hasRoute(), HAS_TREE, parentHop(), routeChanges()    the last counts the changes of parent and list
//   planWords(), planWord(index), planVersion()          its list; version 0 while it has none
//   requestBeacons(slot)          the sync protocol wants a copy in each neighbour's next slot
//   findBeacon(from, beacon)      offers its next beacon under the duty cycle
//   HEADER_BYTES, writeHeader, hearHeader                its part of every beacon
//   takeBeacon(), takeMessage(body), messageDestination(), hearMessage     what it sends and gets in a session
//   onChecked(address, failedTries, wasAcked), noteExchange(address, wakeSlot, worked)    news of links
export * from "./preloaded";

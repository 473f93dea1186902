// The sync protocol that the MAC sees. The build points this file at the one that an image asks for.
// A protocol steers `network-clock` and exports:
//
//   STAMP_BYTES                 the size of its stamp, which starts with a field for `radioSend` to add to
//   start(onBeaconDue)          onBeaconDue() asks the MAC to get a stamp to the neighbours soon
//   writeStamp(stamp): bool     called just before a frame goes out; false if there is nothing to say
//   receiveStamp(stamp): bool   called from `onReceive`; true if the clock changed

export * from "./ftsp";

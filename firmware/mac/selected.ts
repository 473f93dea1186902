// The MAC that routing and apps see. The build points this file at the one that an image asks for.
// A MAC exports:
//
//   packetBytes                            the size of the packets that it carries
//   SKIPS_OLD_ROUNDS                       whether own packets that missed their round should stay in the log
//   start(onJoined, onPacket, onOutcome)   onJoined() once it can send; onPacket(packet) for each new packet
//                                          received; onOutcome(packet, own, outcome) once per packet taken, where
//                                          `own` says that the place for the mote's own packet is free again.
//                                          With `Deferred` the packet has only moved from there into the buffer
//   enqueue(packet, own): bool             copies the packet; false if the buffer is full. The mote's own
//                                          packets go one at a time and take no buffer
//   onReceive, onSendDone                  for the app to export to the platform
export * from "./slot";

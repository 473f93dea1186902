// What a mote has to send. The build points this file at the traffic that an image asks for, which exports:
//
//   start(onDue)            once the mote has joined
//   take(skipsOldRounds)    the number of the next packet in its log. With -1 there is none yet, and onDue()
//                           follows when there is

export * from "./tasks";

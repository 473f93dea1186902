// Any mote to any other: the list has a next hop for each destination.

import { Datagram } from "../abi/datagram";
import { readU16 } from "../os/bytes";
import * as setup from "../setup/selected";
import { Hop, Route } from "./hop";

export function destinationOf(packet: usize): u32 {
  return readU16(packet + usize(Datagram.DestinationOffset));
}

export function findHop(
  packet: usize,
  _isFromHere: bool,
  fromSlot: u32,
  _failedHop: u32,
  _failures: u32,
  hop: Hop,
): Route {
  const destination = i32(destinationOf(packet));
  if (destination >= setup.planWords()) return Route.None;
  hop.set(setup.planWord(destination));
  hop.dueSlot = fromSlot;
  return Route.Found;
}

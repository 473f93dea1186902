// Numbered packets straight over CSMA with the radio always on, for apps that need no queue or routes.

import { CollectBytes, Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import { createPacket, tracePacket } from "../frame/packet";
import * as hal from "../hal";
import { NEVER } from "../os/clock";
import * as csma from "./csma";
import { Outcome, packetEventOf } from "./types";

const DISPATCH: u32 = frame.DISPATCH_BASE | 4;
const PACKET_OFFSET: i32 = frame.HEADER_BYTES + CollectBytes.Dispatch;

const frameBytes: i32 = frame.HEADER_BYTES + i32(hal.config(Setting.PayloadBytes));

let onReady: () => void = (): void => {};
let nextNumber: u32 = 0;

/** `readyHandler` is called when a send has ended and the next may begin. */
export function start(readyHandler: () => void): void {
  onReady = readyHandler;
  csma.start(onOutcome);
  hal.radioListen();
}

export function sendNextPacket(to: u32): void {
  frame.writeHeader(csma.outgoing, csma.nextSequenceNumber(), csma.ownAddress, to);
  store<u8>(frame.payloadOf(csma.outgoing), DISPATCH);
  createPacket(csma.outgoing + usize(PACKET_OFFSET), frameBytes - PACKET_OFFSET, csma.ownAddress, nextNumber++);
  csma.send(frameBytes, 0, NEVER);
}

/** The packet in the frame just received, or 0 if the frame is not one of ours. */
export function receivedPacket(length: i32): usize {
  if (length !== frameBytes || !frame.isDataFrame(csma.incoming, length)) return 0;
  return load<u8>(frame.payloadOf(csma.incoming)) === DISPATCH ? csma.incoming + usize(PACKET_OFFSET) : 0;
}

function onOutcome(outcome: Outcome): void {
  tracePacket(packetEventOf(outcome), csma.outgoing + usize(PACKET_OFFSET));
  onReady();
}

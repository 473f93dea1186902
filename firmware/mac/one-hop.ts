// Numbered packets straight over CSMA with the radio always on, for apps that need no queue or routes.

import { Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import { Dispatch } from "../frame/dispatch";
import { createPacket, tracePacket } from "../frame/packet";
import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { NEVER } from "../os/clock";
import * as csma from "./csma";
import { Outcome, packetEventOf } from "./types";

const frameBytes: i32 = frame.HEADER_BYTES + i32(hal.config(Setting.PayloadBytes));

let onReady: () => void = doNothing;
let nextNumber: u32 = 0;

/** `readyHandler` is called when a send has ended and the next may begin. */
export function start(readyHandler: () => void): void {
  onReady = readyHandler;
  csma.start();
  hal.radioListen();
}

export function sendNextPacket(to: u32): void {
  frame.writeHeader(csma.outgoing, csma.nextSequenceNumber(), csma.ownAddress, to);
  frame.setDispatch(csma.outgoing, Dispatch.OneHop);
  createPacket(frame.bodyOf(csma.outgoing), frameBytes - frame.BODY_OFFSET, csma.ownAddress, nextNumber++);
  csma.send(0, csma.retries, NEVER, (): void => csma.setFrame(frameBytes, 0), onOutcome);
}

/** The packet in the frame just received, or 0 if the frame is not one of ours. */
export function receivedPacket(length: i32): usize {
  if (length !== frameBytes || !frame.isDataFrame(csma.incoming, length)) return 0;
  return frame.dispatchOf(csma.incoming) === Dispatch.OneHop ? frame.bodyOf(csma.incoming) : 0;
}

function onOutcome(outcome: Outcome): void {
  tracePacket(packetEventOf(outcome), frame.bodyOf(csma.outgoing));
  onReady();
}

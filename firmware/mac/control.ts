// The frames that are not data: beacons, with the set-up's header and the sync protocol's message, and the
// set-up's own messages.

import { Interface } from "../abi/interface";
import { Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import { Dispatch } from "../frame/dispatch";
import * as hal from "../hal";
import { readU16, writeU16 } from "../os/bytes";
import { doNothing } from "../os/callback";
import { LocalTicks, NEVER } from "../os/clock";
import { ANY_SLOT } from "../schedule/slots";
import * as setup from "../setup/selected";
import { hearMessage, takeMessage } from "../setup/selected";
import { NOBODY } from "../setup/types";
import { noteBeaconOf } from "../sync/search";
import * as sync from "../sync/selected";
import * as csma from "./csma";
import { isDuplicate } from "./duplicates";
import { Outcome } from "./types";

const HEADER_OFFSET: i32 = frame.BODY_OFFSET + 2;
const SYNC_OFFSET: i32 = HEADER_OFFSET + setup.HEADER_BYTES;
const CHECK_RETRIES: u32 = 2;
const MESSAGE_RETRIES: u32 = 7;

let onDone: () => void = doNothing;
let beaconSlot: u32 = ANY_SLOT;
let messageBytes: i32 = 0;

/** `doneHandler` is called when a send has ended. */
export function start(doneHandler: () => void): void {
  onDone = doneHandler;
  csma.start();
}

function writeHeader(to: u32, dispatch: Dispatch): void {
  frame.writeHeader(csma.outgoing, csma.nextSequenceNumber(), csma.ownAddress, to);
  frame.setDispatch(csma.outgoing, dispatch);
}

/** A beacon to one neighbour is a check: its ack shows that the link works both ways. */
export function sendBeacon(to: u32, slot: u32, until: LocalTicks): void {
  beginBeacon(to, slot);
  csma.send(0, CHECK_RETRIES, until, finishBeacon, onBeaconOutcome);
}

export function beginBeacon(to: u32, slot: u32): void {
  beaconSlot = slot;
  writeHeader(to, Dispatch.Beacon);
}

export function finishBeacon(): void {
  const isBroadcast = frame.destinationOf(csma.outgoing) === frame.BROADCAST;
  writeU16(frame.bodyOf(csma.outgoing), hal.config(Setting.WakeSlot));
  setup.writeHeader(csma.outgoing + usize(HEADER_OFFSET), isBroadcast);
  const room = Interface.MaxFrameBytes - SYNC_OFFSET;
  const syncBytes = isBroadcast ? sync.write(csma.outgoing + usize(SYNC_OFFSET), room, beaconSlot) : 0;
  csma.setFrame(SYNC_OFFSET + syncBytes, syncBytes > 0 ? SYNC_OFFSET : 0);
}

function onBeaconOutcome(outcome: Outcome): void {
  const to = frame.destinationOf(csma.outgoing);
  if (to !== frame.BROADCAST) setup.onChecked(to, csma.failedTries, outcome === Outcome.Sent);
  onDone();
}

/** While every neighbour is awake: sends whatever the set-up has next. */
export function serveSession(): void {
  const beaconTo = setup.takeBeacon();
  if (beaconTo !== NOBODY) {
    sendBeacon(beaconTo, ANY_SLOT, NEVER);
    return;
  }
  messageBytes = takeMessage(frame.bodyOf(csma.outgoing));
  if (messageBytes === 0) return;
  writeHeader(setup.messageDestination(), Dispatch.Message);
  csma.send(
    0,
    MESSAGE_RETRIES,
    NEVER,
    (): void => csma.setFrame(frame.BODY_OFFSET + messageBytes, 0),
    (): void => onDone(),
  );
}

/** Takes a data frame. True if it was a control frame, which may have changed what the MAC should do. */
export function receive(length: i32): bool {
  const dispatch = frame.dispatchOf(csma.incoming);
  const body = frame.bodyOf(csma.incoming);
  const from = frame.sourceOf(csma.incoming);
  if (dispatch === Dispatch.Beacon && length >= SYNC_OFFSET) {
    sync.receive(csma.incoming + usize(SYNC_OFFSET), length - SYNC_OFFSET, from, readU16(body));
    if (!setup.HAS_TREE) noteBeaconOf(from);
    setup.hearHeader(
      csma.incoming + usize(HEADER_OFFSET),
      from,
      readU16(body),
      frame.destinationOf(csma.incoming) === frame.BROADCAST,
    );
    return true;
  }
  if (setup.HEADER_BYTES === 0 || dispatch !== Dispatch.Message) return false;
  if (!isDuplicate(csma.incoming, body, length - frame.BODY_OFFSET))
    hearMessage(body, length - frame.BODY_OFFSET, from);
  return true;
}

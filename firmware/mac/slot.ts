// The duty-cycled MAC: listen for one slot of each period, and wake in a neighbour's slot to send to it.
//
//   | guard | time beacons from the root's side | data and other beacons, by CSMA | guard |
//
// A payload is:  dispatch (1) | packet, unless it is a beacon | time stamp, where it fits

import { CollectBytes, Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import * as hal from "../hal";
import { copyBytes } from "../os/bytes";
import { NEVER } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { listeningSlotFrom } from "../schedule/slots";
import * as networkClock from "../sync/network-clock";
import * as sync from "../sync/selected";
import * as csma from "./csma";
import { isDuplicate } from "./duplicates";
import * as beacons from "./slot-beacons";
import * as queue from "./slot-queue";
import { Hop, Outcome } from "./types";

export { onSendDone } from "./csma";

const HAS_PACKET: u32 = 1;
const HAS_STAMP: u32 = 2;
const BODY_OFFSET: i32 = frame.HEADER_BYTES + CollectBytes.Dispatch;

enum Sending {
  Nothing,
  Beacon,
  Packet,
}

const slotTicks: i64 = hal.config(Setting.SlotTicks);
const guardTicks: i64 = hal.config(Setting.GuardTicks);
const headStartTicks: i64 = hal.config(Setting.HeadStartTicks);
const exchangeTicks: i64 = hal.config(Setting.ExchangeTicks);
const period: u32 = hal.config(Setting.PeriodSlots);
const wakeSlot: u32 = hal.config(Setting.WakeSlot);
const bodyBytes: i32 = i32(hal.config(Setting.PayloadBytes)) - CollectBytes.Dispatch;
const stampsRideOnData: bool = sync.STAMP_BYTES > 0 && bodyBytes >= CollectBytes.PacketHeader + sync.STAMP_BYTES;
const slotTimer = createTimer();

export const packetBytes: i32 = stampsRideOnData ? bodyBytes - sync.STAMP_BYTES : bodyBytes;

let onJoined: () => void = (): void => {};
let onPacket: (packet: usize) => void = (): void => {};
let onOutcome: (packet: usize, own: bool, outcome: Outcome) => void = (): void => {};
let joined: bool = false;
/** Where in a slot the beacons go that are in no hurry: anywhere but its start, when everyone sends. */
let lateBeaconTicks: i64 = 0;
let sending: Sending = Sending.Nothing;

export function start(
  joinHandler: () => void,
  packetHandler: (packet: usize) => void,
  outcomeHandler: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  onJoined = joinHandler;
  onPacket = packetHandler;
  onOutcome = outcomeHandler;
  queue.start(packetBytes);
  csma.start(onFrameOutcome);
  csma.stampWith(stampOutgoing);
  sync.start(requestBeacon);
  step();
}

export function enqueue(packet: usize, hop: Hop, own: bool): bool {
  const stored = queue.add(hop, own);
  if (stored === 0) return false;
  copyBytes(stored, packet, packetBytes);
  step();
  return true;
}

export function onReceive(length: i32): void {
  if (!frame.isDataFrame(csma.incoming, length)) return;
  const dispatch: u32 = load<u8>(frame.payloadOf(csma.incoming));
  if ((dispatch & ~(HAS_PACKET | HAS_STAMP)) !== frame.DISPATCH_BASE) return;
  const hasPacket = (dispatch & HAS_PACKET) !== 0;
  if (length !== BODY_OFFSET + (hasPacket ? bodyBytes : sync.STAMP_BYTES)) return;

  if ((dispatch & HAS_STAMP) !== 0 && sync.receiveStamp(csma.incoming + usize(length - sync.STAMP_BYTES))) step();
  const packet = csma.incoming + usize(BODY_OFFSET);
  if (hasPacket && !isDuplicate(csma.incoming, packet, packetBytes)) onPacket(packet);
}

function slotAt(time: networkClock.NetworkTicks): u32 {
  return u32(time / slotTicks) + 1;
}

function startOf(slot: u32): networkClock.NetworkTicks {
  return i64(slot - 1) * slotTicks;
}

function requestBeacon(): void {
  const spareTicks = slotTicks - 2 * (guardTicks + headStartTicks) - exchangeTicks;
  lateBeaconTicks = guardTicks + headStartTicks + i64(randomBelow(u32(spareTicks)));
  if (networkClock.isSynchronised()) beacons.request(slotAt(networkClock.now()));
  step();
}

/** Works out from the clock alone what the radio should be doing, so it is safe to call after any change. */
function step(): void {
  if (sending !== Sending.Nothing) return;
  if (!networkClock.isSynchronised()) {
    // Without the time there are no slots: stay awake to catch a beacon.
    hal.radioListen();
    return;
  }
  if (!joined) {
    joined = true;
    onJoined();
    step();
    return;
  }

  const time = networkClock.now();
  const slot = slotAt(time);
  const closesAt = startOf(slot + 1) - guardTicks - exchangeTicks;
  const firstOpenSlot = time < closesAt ? slot : slot + 1;
  queue.advanceTo(firstOpenSlot);
  beacons.advanceTo(firstOpenSlot);
  const dataSlot = queue.nextSendSlot();
  if (stampsRideOnData && dataSlot === slot && beacons.nextSendSlot() === slot) {
    if (beacons.isOnlyFor(queue.head().nextHop)) beacons.advanceTo(slot + 1);
  }

  const beaconAt = opensAt(beacons.nextSendSlot(), beacons.hasHeadStart() ? guardTicks : lateBeaconTicks);
  const sendAt = min(beaconAt, opensAt(dataSlot, guardTicks + headStartTicks));
  if (sendAt <= time) {
    hal.radioListen();
    if (beaconAt <= time) sendBeacon(slot, networkClock.toLocal(closesAt));
    else sendPacket(networkClock.toLocal(closesAt));
    return;
  }

  const listeningSlot = listeningSlotFrom(slot, wakeSlot, period);
  if (listeningSlot === slot) hal.radioListen();
  else hal.radioSleep();
  const switchAt = startOf(listeningSlot === slot ? slot + 1 : listeningSlot);
  startTimer(slotTimer, networkClock.toLocal(min(switchAt, sendAt)), step);
}

function opensAt(slot: u32, waitTicks: i64): networkClock.NetworkTicks {
  return slot === queue.NO_SLOT ? NEVER : startOf(slot) + waitTicks;
}

function sendBeacon(slot: u32, until: i64): void {
  sending = Sending.Beacon;
  beacons.advanceTo(slot + 1);
  frame.writeHeader(csma.outgoing, csma.nextSequenceNumber(), csma.ownAddress, frame.BROADCAST);
  csma.send(BODY_OFFSET + sync.STAMP_BYTES, 0, until);
}

function sendPacket(until: i64): void {
  sending = Sending.Packet;
  const record = queue.head();
  if (!record.numbered) {
    record.numbered = true;
    record.sequenceNumber = u8(csma.nextSequenceNumber());
  }
  frame.writeHeader(csma.outgoing, record.sequenceNumber, csma.ownAddress, record.nextHop);
  copyBytes(csma.outgoing + usize(BODY_OFFSET), record.packet, packetBytes);
  csma.send(BODY_OFFSET + bodyBytes, record.failedTries, until);
}

function stampOutgoing(): i32 {
  const hasPacket = sending === Sending.Packet;
  const offset = hasPacket ? BODY_OFFSET + packetBytes : BODY_OFFSET;
  const hasStamp = (stampsRideOnData || !hasPacket) && sync.writeStamp(csma.outgoing + usize(offset));
  store<u8>(
    frame.payloadOf(csma.outgoing),
    frame.DISPATCH_BASE | (hasPacket ? HAS_PACKET : 0) | (hasStamp ? HAS_STAMP : 0),
  );
  return hasStamp ? offset : 0;
}

function onFrameOutcome(outcome: Outcome): void {
  if (sending === Sending.Packet) {
    const record = queue.head();
    if (outcome === Outcome.Deferred) {
      record.failedTries = u16(csma.failedTries());
    } else {
      queue.removeHead();
      onOutcome(csma.outgoing + usize(BODY_OFFSET), queue.isOwn(record), outcome);
    }
  }
  sending = Sending.Nothing;
  step();
}

// The duty-cycled MAC: listen for one slot of each period, and wake in a neighbour's slot to send to it by CSMA.

import { Setting } from "../abi/settings";
import { isDataFrame } from "../frame/data-frame";
import * as hal from "../hal";
import { copyBytes } from "../os/bytes";
import { LocalTicks, NEVER } from "../os/clock";
import { Route } from "../routing/hop";
import { IS_STEADY } from "../routing/rounds";
import { NO_SLOT } from "../schedule/slots";
import * as setup from "../setup/selected";
import { NOBODY } from "../setup/types";
import * as buffer from "./buffer";
import * as csma from "./csma";
import * as data from "./data";
import * as dutyCycle from "./duty-cycle";
import * as earlySleep from "./early-sleep";
import * as grid from "./slot-grid";
import * as queue from "./slot-queue";
import { Outcome } from "./types";

export { packetBytes } from "./buffer";
export { onSendDone } from "./csma";
export const SKIPS_OLD_ROUNDS: bool = false;

const exchangeTicks: i64 = hal.config(Setting.ExchangeTicks);
/** Of the packet on the air, where its tries go one at a time. */
let earlierTries: u32 = 0;
let routesSeen: u32 = 0;
// The app may hand over a packet while the queue is being worked on.
let isFiling: bool = false;

export function start(
  onJoined: () => void,
  onPacket: (packet: usize) => void,
  onOutcome: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  data.start(onPacket, onOutcome);
  dutyCycle.start(step, onJoined, earlySleep.listenTicks);
}

export function enqueue(packet: usize, own: bool): bool {
  const record = buffer.keep(packet, own);
  if (record === 0) return false;
  // A reading that lay in the log behind the one just sent is as due as that was.
  if (queue.route(record, NOBODY, IS_STEADY && own && isFiling) === Route.None)
    buffer.recordAt(record).sendSlot = NO_SLOT;
  queue.file(record);
  step();
  return true;
}

export function onReceive(length: i32): void {
  if (!isDataFrame(csma.incoming, length)) return;
  if (!data.isPacketFrame(length)) {
    dutyCycle.receive(length);
    return;
  }
  if (earlySleep.isOn) earlySleep.noteFrame();
  if (data.receiveStamp()) step();
  data.receivePacket();
}

/** Works out from the clock alone what the radio should be doing, so it is safe to call after any change. */
function step(): void {
  if (csma.isBusy || isFiling || !dutyCycle.isCycling()) return;
  const time = grid.now();
  const slot = grid.slotAt(time);
  const closesAt = grid.startOf(slot + 1) - grid.guardTicks - exchangeTicks;
  isFiling = true;
  queue.advanceTo(time < closesAt ? slot : slot + 1, routesSeen !== setup.routeChanges());
  routesSeen = setup.routeChanges();
  if (earlySleep.isOn) {
    earlySleep.noteSlot(slot);
    if (queue.nextSendSlot() === slot && earlySleep.hasGivenUp(queue.head().nextHop, slot, time))
      queue.advanceTo(slot + 1, false);
  }
  isFiling = false;

  const dataSlot = queue.nextSendSlot();
  let beaconAt = dutyCycle.nextBeaconAt(time, slot);
  if (buffer.stampsRideOnData && dataSlot === slot && dutyCycle.skipBeaconOnlyFor(queue.head().nextHop, slot)) {
    beaconAt = dutyCycle.nextBeaconAt(time, slot);
  }
  let dataAt = dataSlot === NO_SLOT ? NEVER : grid.startOf(dataSlot) + grid.guardTicks + grid.quietTicks;
  if (earlySleep.isOn && dataSlot === slot) dataAt = earlySleep.nextTryAt(queue.head().nextHop, slot, dataAt);
  if (beaconAt <= time) dutyCycle.sendBeacon();
  else if (dataAt <= time) sendPacket(grid.toLocal(closesAt));
  else dutyCycle.waitUntil(time, min(beaconAt, dataAt));
}

function sendPacket(until: LocalTicks): void {
  const record = queue.head();
  earlierTries = earlySleep.isOn ? record.failedTries : 0;
  hal.radioListen();
  data.writeFrame(record, record.nextHop);
  csma.send(
    record.failedTries - earlierTries,
    earlySleep.isOn ? 0 : csma.retries,
    until,
    (): void => csma.setFrame(data.frameBytes, data.stampFrame()),
    onFrameOutcome,
  );
}

function onFrameOutcome(outcome: Outcome): void {
  const record = queue.head();
  record.failedTries = u16(earlierTries + csma.failedTries);
  if (earlySleep.isOn && outcome !== Outcome.Deferred) earlySleep.noteTry(outcome === Outcome.Sent);
  if (outcome === Outcome.Sent || earlierTries + csma.failedTries > csma.retries) {
    setup.noteExchange(record.nextHop, grid.phaseOf(record.sendSlot), outcome === Outcome.Sent);
    isFiling = true;
    const address = queue.removeHead();
    if (outcome === Outcome.Sent || !tryAnotherHop(address)) data.finish(address, outcome);
    isFiling = false;
  }
  step();
}

/** An own packet that waits for another hop moves into the buffer, so that it holds up none behind it. */
function tryAnotherHop(address: usize): bool {
  const record = buffer.recordAt(address);
  record.marks += u8(buffer.Mark.FailedHop);
  if (queue.route(address, record.nextHop) !== Route.Found) return false;
  const moved = address === buffer.ownRecord ? buffer.keep(record.packet, false) : 0;
  if (moved === 0) {
    queue.file(address);
    return true;
  }
  copyBytes(moved, address, offsetof<buffer.Record>());
  queue.file(moved);
  data.finish(address, Outcome.Deferred);
  return true;
}

// What the MACs without slots share: one queue, first come first served, and the retries. Each of them only has
// to get one try of a frame to a neighbour, and to decide when the radio sleeps. Slots just pace the beacons.

import { RadioStatus } from "../abi/interface";
import { Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { NEVER } from "../os/clock";
import { Hop, Route } from "../routing/hop";
import { deadlineSlots, roundOf } from "../routing/rounds";
import * as routing from "../routing/selected";
import { ANY_SLOT } from "../schedule/slots";
import * as setup from "../setup/selected";
import { Mode, NOBODY } from "../setup/types";
import { STAMP_BYTES } from "../sync/selected";
import * as buffer from "./buffer";
import * as control from "./control";
import * as csma from "./csma";
import * as data from "./data";
import * as dutyCycle from "./duty-cycle";
import * as grid from "./slot-grid";
import { Outcome } from "./types";

export const awakeSink: u32 = hal.config(Setting.AwakeSink);
export const wakeIntervalTicks: i64 = hal.config(Setting.WakeIntervalTicks);

const queue = changetype<buffer.RecordList>(memory.data(offsetof<buffer.RecordList>(), 4));
const hop = changetype<Hop>(memory.data(offsetof<Hop>(), 4));
let beginTry: () => void = doNothing;
let rest: () => void = doNothing;
/** The mote's own packet joins the queue once its round has begun and it has a route. */
let isOwnWaiting: bool = false;
let isStepping: bool = false;
let isBeacon: bool = false;
let isBeaconWritten: bool = false;
let lastControlFrame: u32 = NOBODY;
let ccaDbm: i32 = hal.config(Setting.CcaDbm);

/** Of the try under way; `NOBODY` if there is none. */
export let destination: u32 = NOBODY;
/** Its frame's earlier tries. */
export let failedTries: u32 = 0;

/** `tryHandler` gets the frame to `destination`, and then calls `endTry`. `restHandler` follows the last try. */
export function start(
  onJoined: () => void,
  onPacket: (packet: usize) => void,
  onOutcome: (packet: usize, own: bool, outcome: Outcome) => void,
  tryHandler: () => void,
  restHandler: () => void,
): void {
  beginTry = tryHandler;
  rest = restHandler;
  data.start(onPacket, onOutcome);
  dutyCycle.start(step, onJoined, grid.slotTicks);
}

export function enqueue(packet: usize, own: bool): bool {
  const record = buffer.keep(packet, own);
  if (record === 0) return false;
  if (own) isOwnWaiting = true;
  else queue.append(record);
  step();
  return true;
}

export function receive(length: i32): void {
  if (!frame.isDataFrame(csma.incoming, length)) return;
  if (data.isPacketFrame(length)) {
    data.receiveStamp();
    data.receivePacket();
    return;
  }
  // Two copies of one beacon would give a clock two samples too close together for a rate.
  const name = (frame.sourceOf(csma.incoming) << 8) | frame.sequenceOf(csma.incoming);
  if (name === lastControlFrame) return;
  lastControlFrame = name;
  dutyCycle.receive(length);
}

export function isInSession(): bool {
  return setup.mode() === Mode.Session;
}

export function staysAwake(): bool {
  return csma.ownAddress === awakeSink || setup.mode() !== Mode.DutyCycle;
}

/** Whether the try under way need wake nobody. */
export function isForAwake(): bool {
  return destination === frame.BROADCAST ? !dutyCycle.mustWakeNeighbours() : destination === awakeSink;
}

/** Whether there is any frame on the air, down to the weakest that could be for this mote. */
export function sensesFrame(): bool {
  useThreshold(hal.config(Setting.WakeDbm));
  return !hal.radioClear();
}

/** Only on a change, since tuning loses a frame that is arriving. */
function useThreshold(dbm: i32): void {
  if (
    dbm !== ccaDbm &&
    hal.radioTune(hal.config(Setting.Channel), hal.config(Setting.PowerDbm), dbm) === RadioStatus.Ok
  )
    ccaDbm = dbm;
}

function findHop(record: usize): Route {
  return routing.findHop(buffer.recordAt(record).packet, record === buffer.ownRecord, 1, NOBODY, 0, hop);
}

function step(): void {
  if (destination !== NOBODY || csma.isBusy || isStepping) return;
  if (isInSession()) useThreshold(hal.config(Setting.CcaDbm));
  if (!dutyCycle.isCycling()) return;
  isStepping = true;
  const stepsAt = pickFrame(grid.now());
  isStepping = false;
  isBeaconWritten = false;
  if (destination !== NOBODY) {
    beginTry();
    return;
  }
  dutyCycle.stepAt(stepsAt === NEVER ? NEVER : grid.toLocal(stepsAt));
  rest();
}

/** Writes the next frame and sets `destination`; or returns when there may be one. */
function pickFrame(time: grid.GridTicks): grid.GridTicks {
  let stepsAt = dutyCycle.nextBeaconAt(time, grid.slotAt(time));
  for (; stepsAt <= time; stepsAt = dutyCycle.nextBeaconAt(time, grid.slotAt(time))) {
    destination = dutyCycle.takeBeacon();
    if (destination === NOBODY) continue;
    isBeacon = true;
    failedTries = 0;
    control.beginBeacon(destination, ANY_SLOT);
    return time;
  }
  for (;;) {
    if (isOwnWaiting && findHop(buffer.ownRecord) !== Route.NotYet) {
      const dueAt = grid.startOf(roundOf(buffer.recordAt(buffer.ownRecord).packet) * deadlineSlots + 1);
      isOwnWaiting = dueAt > time;
      if (isOwnWaiting) stepsAt = min(stepsAt, dueAt);
      else queue.append(buffer.ownRecord);
    }
    if (queue.first === 0) return stepsAt;
    const route = findHop(queue.first);
    if (route === Route.NotYet) return stepsAt;
    if (route === Route.Found) break;
    data.finish(queue.removeAfter(0), Outcome.NoRoute);
  }
  const record = buffer.recordAt(queue.first);
  if (record.nextHop !== hop.address) record.failedTries = 0;
  record.nextHop = u16(hop.address);
  destination = hop.address;
  isBeacon = false;
  failedTries = record.failedTries;
  data.writeFrame(record, destination);
  return time;
}

/** Each copy gets a fresh stamp. A message of questions and answers can be written only once. */
function finishFrame(): void {
  if (!isBeacon) csma.setFrame(data.frameBytes, data.stampFrame());
  else if (STAMP_BYTES > 0 || !isBeaconWritten) control.finishBeacon();
  isBeaconWritten = true;
}

/** One copy of the frame, at once. False if the radio is busy. */
export function transmit(): bool {
  finishFrame();
  return csma.transmit();
}

/** The whole try, for a neighbour that is awake. */
export function tryByCsma(): void {
  useThreshold(hal.config(Setting.CcaDbm));
  hal.radioListen();
  csma.send(failedTries, failedTries, NEVER, finishFrame, endTry);
}

export function endTry(outcome: Outcome): void {
  const to = destination;
  const worked = outcome === Outcome.Sent;
  if (isBeacon) {
    if (to !== frame.BROADCAST) setup.onChecked(to, u32(!worked), worked);
  } else if (worked || failedTries >= csma.retries) {
    setup.noteExchange(to, hop.wakeSlot, worked);
    data.finish(queue.removeAfter(0), outcome);
  } else {
    buffer.recordAt(queue.first).failedTries++;
  }
  destination = NOBODY;
  step();
}

// The collision-free MAC: a mote listens through the quiet time of its wake slot, and otherwise wakes only for
// the turns of its list. docs/tdma.md explains it.
//
//   a turn:  | the receiver's poll | cell | cell | ...     with two senders, each has every other cell
//
// Senders time their cells by the poll and not by the network clock, and send nothing without one.

import { RadioStatus } from "../abi/interface";
import { TurnFlag } from "../abi/planner";
import { Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import { Dispatch } from "../frame/dispatch";
import { originOf } from "../frame/packet";
import * as hal from "../hal";
import { readU32, writeU32 } from "../os/bytes";
import { fromCounter, LocalTicks, NEVER, now, toCounter } from "../os/clock";
import { IS_STEADY, roundOf } from "../routing/rounds";
import * as routing from "../routing/selected";
import * as setup from "../setup/selected";
import * as buffer from "./buffer";
import * as csma from "./csma";
import * as data from "./data";
import * as dutyCycle from "./duty-cycle";
import * as grid from "./slot-grid";
import * as turn from "./tdma-turns";
import { Outcome } from "./types";

export { packetBytes } from "./buffer";
export const SKIPS_OLD_ROUNDS: bool = true;

const POLL_BYTES: i32 = frame.BODY_OFFSET + 5;
// A receiver that has not heard a sender polls again in every third of its cells, this many times.
const CELLS_PER_POLL: i32 = 3;
const REPEATED_POLLS: i32 = 12;
const SILENT_CELLS_TO_SLEEP: i64 = 6;
// With steady traffic many turns are empty, so a receiver gives up after its second poll.
const CELLS_OF_AN_EMPTY_TURN: i32 = CELLS_PER_POLL + 3;

const workTicks: i64 = hal.config(Setting.WorkTicks);
const queue = changetype<buffer.RecordList>(memory.data(offsetof<buffer.RecordList>(), 4));
let hasOwnPacket: bool = false;
let planSeen: i32 = -1;

let isOnAir: bool = false;
let isUpdating: bool = false;
/** The record on the air, and the one before it in the queue. */
let sending: usize = 0;
let beforeSending: usize = 0;

/** When the receiver's slot began, by this mote's crystal: from its poll, or as fixed for its own polls. */
let slotStart: LocalTicks = 0;
let startedSlot: u32 = 0;
let startedBy: u32 = 0;
let polledAt: LocalTicks = 0;

let nextCell: i32 = 0;
let framesMoved: i32 = 0;
let lanesHeard: i32 = 0;
let lastHeardAt: LocalTicks = 0;
/** What earlier turns of this round fell short by, which later ones may make up. */
let shortfall: i32 = 0;

export function start(
  onJoined: () => void,
  onPacket: (packet: usize) => void,
  onOutcome: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  data.start(onPacket, onOutcome);
  dutyCycle.start(step, onJoined, 2 * grid.guardTicks + grid.quietTicks);
}

export function enqueue(packet: usize, own: bool): bool {
  const record = buffer.keep(packet, own);
  if (own) hasOwnPacket = true;
  else if (record !== 0) queue.append(record);
  return record !== 0;
}

export function onReceive(length: i32): void {
  if (!frame.isDataFrame(csma.incoming, length)) return;
  const body = frame.bodyOf(csma.incoming);
  if (data.isPacketFrame(length)) {
    lastHeardAt = fromCounter(hal.radioReceivedTick());
    const cell = i32(
      (lastHeardAt - slotStart - turn.offsetTicks + (turn.cellTicks >> 2)) / max<i64>(turn.cellTicks, 1),
    );
    lanesHeard |= 1 << laneOf(cell);
    framesMoved++;
    data.receiveStamp();
    data.receivePacket();
  } else if (frame.dispatchOf(csma.incoming) !== Dispatch.Poll) {
    dutyCycle.receive(length);
    return;
  } else if (length === POLL_BYTES && isAwaitedPoll(body)) {
    polledAt = fromCounter(hal.radioReceivedTick());
    slotStart = polledAt - i64(readU32(body));
    startedSlot = turn.slot;
    startedBy = turn.receiver;
  }
  step();
}

function isAwaitedPoll(body: usize): bool {
  return (
    frame.sourceOf(csma.incoming) === turn.receiver &&
    load<u8>(body, 4) === (planSeen & 0xff) &&
    grid.slotAt(grid.now()) === turn.slot
  );
}

export function onSendDone(acked: bool): void {
  if (!isOnAir) {
    csma.onSendDone(acked);
    return;
  }
  if (acked && sending !== 0) {
    // Packets left from an earlier round are extra to the plan. Counted, they would make the next ones late in turn.
    if (IS_STEADY || packetRound() === turn.round()) framesMoved++;
    if (sending === buffer.ownRecord) hasOwnPacket = false;
    else queue.removeAfter(beforeSending);
    data.finish(sending, Outcome.Sent);
  }
  isOnAir = false;
  step();
}

function laneOf(cell: i32): i32 {
  return (cell - 1) & (turn.lanes - 1);
}

function step(): void {
  if (csma.isBusy || isOnAir || isUpdating || !dutyCycle.isCycling()) return;
  const time = grid.now();
  const slot = grid.slotAt(time);
  if (planSeen !== setup.planVersion()) takeUpPlan(time);
  const beaconAt = dutyCycle.nextBeaconAt(time, slot);
  if (beaconAt <= time) {
    dutyCycle.sendBeacon();
    return;
  }
  while (time >= wakesAt()) {
    if (turn.slot >= slot && (turn.has(TurnFlag.Receives) ? serveAsReceiver() : serveAsSender(time))) return;
    endTurn();
  }
  dutyCycle.waitUntil(time, min(beaconAt, wakesAt()));
}

function wakesAt(): grid.GridTicks {
  return turn.startsAt === NEVER || turn.has(TurnFlag.Receives) ? turn.startsAt : turn.startsAt - grid.guardTicks;
}

function takeUpPlan(time: grid.GridTicks): void {
  planSeen = setup.planVersion();
  turn.seek(time);
  resetTurn();
  shortfall = 0;
  isUpdating = true;
  for (let record = queue.takeAll(); record !== 0; ) {
    const next = buffer.recordAt(record).next;
    if (routing.carries(originOf(buffer.recordAt(record).packet))) queue.append(record);
    else data.finish(record, Outcome.NoRoute);
    record = next;
  }
  isUpdating = false;
}

function resetTurn(): void {
  nextCell = 0;
  framesMoved = 0;
  lanesHeard = 0;
}

function endTurn(): void {
  const round = turn.round();
  if (!turn.has(TurnFlag.Receives)) {
    if (!turn.has(TurnFlag.HasOrigin)) shortfall = max(0, shortfall + turn.quota - framesMoved);
    if (!IS_STEADY || wasPolled() || pickRecord())
      setup.noteExchange(turn.receiver, grid.phaseOf(turn.slot), wasPolled());
  }
  turn.advance();
  if (turn.round() !== round) shortfall = 0;
  resetTurn();
}

function startOfCell(cell: i32): LocalTicks {
  return slotStart + turn.offsetTicks + i64(cell) * turn.cellTicks;
}

/** Two senders need a fresh poll, or their crystals have had too long to part. */
function wasPolled(): bool {
  return (
    startedSlot === turn.slot &&
    startedBy === turn.receiver &&
    (turn.lanes === 1 || polledAt >= startOfCell(0) - grid.guardTicks)
  );
}

function transmit(length: i32, stampOffset: i32): void {
  isOnAir = hal.radioSend(csma.outgoing, length, stampOffset) === RadioStatus.Ok;
}

/** False once the turn is over. */
function serveAsReceiver(): bool {
  if (startedSlot !== turn.slot || startedBy !== turn.receiver) {
    startedSlot = turn.slot;
    startedBy = turn.receiver;
    slotStart = grid.toLocal(grid.startOf(turn.slot));
  }
  const local = now();
  // A quarter of a cell lets the last frame end.
  const lag = turn.cellTicks >> 2;
  let endsAt = startOfCell(turn.cells + 1) + lag;
  if (IS_STEADY && framesMoved === 0) endsAt = min(endsAt, startOfCell(CELLS_OF_AN_EMPTY_TURN * turn.lanes) + lag);
  else if (IS_STEADY || framesMoved >= max(turn.quota, 1))
    endsAt = min(endsAt, lastHeardAt + SILENT_CELLS_TO_SLEEP * i64(turn.lanes) * turn.cellTicks);
  // A radio that sleeps sends no acks, so the senders keep what there is no room for.
  if (local >= endsAt || (buffer.isFull() && !turn.has(TurnFlag.Ends))) return false;
  hal.radioListen();
  for (; nextCell <= min(turn.cells, REPEATED_POLLS * CELLS_PER_POLL * turn.lanes); nextCell++) {
    const isRepeat =
      ((nextCell - 1) / turn.lanes) % CELLS_PER_POLL === CELLS_PER_POLL - 1 &&
      (lanesHeard & (1 << laneOf(nextCell))) === 0;
    const pollAt = startOfCell(nextCell) + lag;
    if ((nextCell > 0 && !isRepeat) || local > pollAt + (lag >> 1) + workTicks) continue;
    if (local < pollAt) {
      endsAt = min(endsAt, pollAt);
      break;
    }
    frame.writeHeader(csma.outgoing, csma.nextSequenceNumber(), csma.ownAddress, frame.BROADCAST);
    frame.setDispatch(csma.outgoing, Dispatch.Poll);
    writeU32(frame.bodyOf(csma.outgoing), 0 - toCounter(slotStart));
    store<u8>(frame.bodyOf(csma.outgoing), planSeen, 4);
    sending = 0;
    transmit(POLL_BYTES, frame.BODY_OFFSET);
    if (isOnAir) {
      nextCell++;
      return true;
    }
  }
  dutyCycle.stepAt(endsAt);
  return true;
}

function serveAsSender(time: grid.GridTicks): bool {
  if (!wasPolled()) {
    const endsAt = turn.startsAt + turn.lengthTicks() + grid.guardTicks;
    if (time >= endsAt) return false;
    if (IS_STEADY && !pickRecord()) {
      // A packet may yet come in the turn before this one.
      if (time >= turn.startsAt) return false;
      dutyCycle.waitUntil(time, turn.startsAt);
      return true;
    }
    hal.radioListen();
    dutyCycle.stepAt(grid.toLocal(endsAt));
    return true;
  }
  const local = now();
  nextCell = max(nextCell, 1);
  while (laneOf(nextCell) !== i32(turn.has(TurnFlag.IsSecond)) || startOfCell(nextCell) < local - 1 - workTicks)
    nextCell++;
  // A sink needs no room, so spare cells may as well be used. Readings come in bunches, and need them.
  const hasQuota = IS_STEADY || framesMoved < turn.quota + shortfall || turn.has(TurnFlag.Ends);
  if (nextCell > turn.cells || !hasQuota || !pickRecord()) return false;
  hal.radioListen();
  if (local >= startOfCell(nextCell)) {
    data.writeFrame(buffer.recordAt(sending), turn.receiver);
    transmit(data.frameBytes, data.stampFrame());
    nextCell += turn.lanes;
  }
  if (!isOnAir) dutyCycle.stepAt(startOfCell(nextCell));
  return true;
}

function packetRound(): u32 {
  return roundOf(buffer.recordAt(sending).packet);
}

/** Relayed packets go first, since that frees the buffer. */
function pickRecord(): bool {
  const isAny = !turn.has(TurnFlag.HasOrigin);
  beforeSending = 0;
  for (sending = queue.first; sending !== 0; sending = buffer.recordAt(sending).next) {
    if (isAny || originOf(buffer.recordAt(sending).packet) === turn.origin) return true;
    beforeSending = sending;
  }
  sending = buffer.ownRecord;
  const isDue = hasOwnPacket && packetRound() <= turn.round();
  return isDue && (isAny || turn.origin === csma.ownAddress);
}

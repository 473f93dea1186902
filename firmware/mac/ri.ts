// Receiver-initiated duty cycling, after RI-MAC (Sun, Gurewitz and Johnson, SenSys 2008). A mote wakes at random,
// invites frames with a short broadcast, and sleeps if none begins. A sender listens until it is invited.
//
//   sender     | listens                | frame, ack |
//   receiver            | invitation |               | invitation |
//
// A receiver that senses a collision invites again, with a wider window for the senders' back-off.

import { RadioStatus } from "../abi/interface";
import { Setting } from "../abi/settings";
import * as frame from "../frame/data-frame";
import { Dispatch } from "../frame/dispatch";
import * as hal from "../hal";
import { LocalTicks, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import * as csma from "./csma";
import { Outcome } from "./types";
import * as unslotted from "./unslotted";

export { packetBytes } from "./buffer";
export { enqueue } from "./unslotted";

export const SKIPS_OLD_ROUNDS: bool = false;

const INVITATION_BYTES: i32 = frame.BODY_OFFSET + 1;
const FIRST_WINDOW: u32 = 31;
const WIDEST_WINDOW: u32 = 255;
// Noise must not keep a mote from ever inviting.
const MOST_DEFERRALS: i32 = 3;
const DEFERRAL_STEPS: u32 = 8;
const INTERVALS_TO_WAIT: i64 = 3;

enum OnAir {
  Nothing,
  Invitation,
  Answer,
}

/** 320 µs, the back-off step of IEEE 802.15.4. */
const stepTicks: i64 = hal.config(Setting.TickHz) / 3125;
const collisionTicks: i64 = hal.config(Setting.CollisionTicks);
const longestFrameTicks: i64 = hal.config(Setting.ListenTicks);
const invitation: usize = memory.data(INVITATION_BYTES, 4);
const receiverTimer = createTimer();
const senderTimer = createTimer();
let onAir: OnAir = OnAir.Nothing;

let isDwelling: bool = false;
let wakesAt: LocalTicks = randomBelow(u32(unslotted.wakeIntervalTicks));
let window: u32 = 0;
let deferrals: i32 = 0;
let dwellsUntil: LocalTicks = 0;
let busyTicks: i64 = 0;

let isWaiting: bool = false;
let givesUpAt: LocalTicks = 0;
let mustSense: bool = false;

export function start(
  onJoined: () => void,
  onPacket: (packet: usize) => void,
  onOutcome: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  startTimer(receiverTimer, wakesAt, wake);
  unslotted.start(onJoined, onPacket, onOutcome, beginTry, setRadio);
}

function setRadio(): void {
  if (isDwelling || isWaiting || csma.isBusy || unslotted.staysAwake()) hal.radioListen();
  else hal.radioSleep();
}

function wake(): void {
  wakesAt = now() + (unslotted.wakeIntervalTicks >> 1) + i64(randomBelow(u32(unslotted.wakeIntervalTicks)));
  window = 0;
  deferrals = 0;
  invite();
}

function invite(): void {
  if (unslotted.isInSession()) {
    endDwelling();
    return;
  }
  hal.radioListen();
  if (!csma.isBusy && onAir === OnAir.Nothing && (deferrals >= MOST_DEFERRALS || !unslotted.sensesFrame())) {
    frame.writeHeader(invitation, csma.nextSequenceNumber(), csma.ownAddress, frame.BROADCAST);
    frame.setDispatch(invitation, Dispatch.Invitation);
    store<u8>(frame.bodyOf(invitation), window);
    if (hal.radioSend(invitation, INVITATION_BYTES, 0) === RadioStatus.Ok) {
      onAir = OnAir.Invitation;
      isDwelling = true;
      return;
    }
  }
  deferrals++;
  isDwelling = false;
  setRadio();
  startTimer(receiverTimer, now() + stepTicks * i64(1 + randomBelow(DEFERRAL_STEPS)), invite);
}

function dwell(): void {
  // The mote's own frames are no collision.
  const isBusy = onAir === OnAir.Nothing && !csma.isBusy && unslotted.sensesFrame();
  const isOver = !isBusy || busyTicks > longestFrameTicks;
  if (isOver && busyTicks >= collisionTicks) {
    deferrals = 0;
    window = max(FIRST_WINDOW, 2 * window + 1);
    if (window <= WIDEST_WINDOW) invite();
    else endDwelling();
  } else if (isOver && now() >= dwellsUntil) {
    endDwelling();
  } else {
    busyTicks = isBusy ? busyTicks + stepTicks : 0;
    startTimer(receiverTimer, now() + stepTicks, dwell);
  }
}

function endDwelling(): void {
  isDwelling = false;
  setRadio();
  startTimer(receiverTimer, wakesAt, wake);
}

function beginTry(): void {
  const isBroadcast = unslotted.destination === frame.BROADCAST;
  if (unslotted.isForAwake()) {
    unslotted.tryByCsma();
    return;
  }
  isWaiting = true;
  hal.radioListen();
  // A broadcast answers every invitation of the longest interval.
  givesUpAt = now() + ((INTERVALS_TO_WAIT * unslotted.wakeIntervalTicks) >> i64(isBroadcast));
  keepWaiting();
}

function keepWaiting(): void {
  startTimer(senderTimer, givesUpAt, (): void =>
    endTry(unslotted.destination === frame.BROADCAST ? Outcome.Sent : Outcome.NoAck),
  );
}

function endTry(outcome: Outcome): void {
  isWaiting = false;
  unslotted.endTry(outcome);
}

function answer(): void {
  if (onAir === OnAir.Nothing && !(mustSense && unslotted.sensesFrame()) && unslotted.transmit()) onAir = OnAir.Answer;
  else keepWaiting();
}

export function onSendDone(acked: bool): void {
  const sent = onAir;
  onAir = OnAir.Nothing;
  if (sent === OnAir.Nothing) {
    csma.onSendDone(acked);
  } else if (sent === OnAir.Invitation) {
    busyTicks = 0;
    dwellsUntil = now() + stepTicks * i64(window + 1) + i64(hal.config(Setting.WorkTicks));
    startTimer(receiverTimer, now() + stepTicks, dwell);
  } else if (unslotted.destination === frame.BROADCAST) {
    keepWaiting();
  } else {
    endTry(acked ? Outcome.Sent : Outcome.NoAck);
  }
}

export function onReceive(length: i32): void {
  if (!frame.isDataFrame(csma.incoming, length)) return;
  if (frame.dispatchOf(csma.incoming) === Dispatch.Invitation) {
    const isAwaited =
      unslotted.destination === frame.sourceOf(csma.incoming) || unslotted.destination === frame.BROADCAST;
    if (length !== INVITATION_BYTES || !isWaiting || !isAwaited || onAir === OnAir.Answer) return;
    const steps: u32 = load<u8>(frame.bodyOf(csma.incoming));
    mustSense = steps > 0;
    startTimer(senderTimer, now() + stepTicks * i64(randomBelow(steps + 1)), answer);
    return;
  }
  if (isDwelling && onAir === OnAir.Nothing) {
    busyTicks = 0;
    // The invitation for the next frame follows the ack. A broadcast would only answer it with the same again.
    if (frame.destinationOf(csma.incoming) !== frame.BROADCAST) {
      deferrals = MOST_DEFERRALS;
      startTimer(receiverTimer, now() + stepTicks, invite);
    }
  }
  unslotted.receive(length);
}

// Strobed low-power listening, after X-MAC (Buettner et al., SenSys 2006) and TinyOS. A mote wakes briefly to check
// the channel for energy. A sender repeats its frame until it is acknowledged, for up to one wake interval.
//
//   sender     | check | frame | frame | frame | frame, ack |
//   receiver                      | check | listens          | lingers |

import { Setting } from "../abi/settings";
import { BROADCAST, destinationOf } from "../frame/data-frame";
import * as hal from "../hal";
import { LocalTicks, NEVER, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { NOBODY } from "../setup/types";
import * as csma from "./csma";
import * as phaseLock from "./phase-lock";
import { Outcome } from "./types";
import * as unslotted from "./unslotted";

export { packetBytes } from "./buffer";
export { enqueue } from "./unslotted";

export const SKIPS_OLD_ROUNDS: bool = false;

// Noise must not keep a mote from ever sending.
const MOST_DEFERRALS: i32 = 8;
// Past so many failed tries the back-off grows with their square, since a crowd must be sending at once.
const TRIES_OF_LINEAR_BACKOFF: u32 = 8;
const MOST_TRIES_COUNTED: u32 = 32;

enum State {
  Resting,
  Checking,
  Listening,
  Strobing,
}

const listenTicks: i64 = hal.config(Setting.ListenTicks);
const checkSamples: i32 = hal.config(Setting.CheckSamples);
const checkStepTicks: i64 = hal.config(Setting.CheckStepTicks);
const frameGapTicks: i64 = hal.config(Setting.FrameGapTicks);
// Exact intervals would keep a periodic sender at the same wait, long or short, for hours.
const jitterTicks: i64 = phaseLock.isOn ? 0 : unslotted.wakeIntervalTicks >> 5;
const timer = createTimer();

let state: State = State.Resting;
let wakesAt: LocalTicks = randomBelow(u32(unslotted.wakeIntervalTicks));
let sendsAt: LocalTicks = NEVER;
let samplesLeft: i32 = 0;
let deferrals: i32 = 0;
let isFirstStrobe: bool = false;
let strobesEndAt: LocalTicks = 0;
/** The neighbour that has just acknowledged a frame, and so lingers. */
let lingering: u32 = NOBODY;

export function start(
  onJoined: () => void,
  onPacket: (packet: usize) => void,
  onOutcome: (packet: usize, own: bool, outcome: Outcome) => void,
): void {
  unslotted.start(onJoined, onPacket, onOutcome, beginTry, resume);
}

function beginTry(): void {
  // Later tries wait as any other does, since strobes may be drowning them.
  if (unslotted.isForAwake() && unslotted.failedTries < TRIES_OF_LINEAR_BACKOFF) {
    unslotted.tryByCsma();
    return;
  }
  if (unslotted.destination === lingering) {
    beginSending();
    return;
  }
  deferrals = 0;
  // Two senders whose strobes met would meet again, unless they wait for different times.
  const tries = min(unslotted.failedTries, MOST_TRIES_COUNTED);
  const intervals = (tries * max(tries, TRIES_OF_LINEAR_BACKOFF)) / TRIES_OF_LINEAR_BACKOFF;
  sendIn(i64(intervals) * i64(randomBelow(u32(unslotted.wakeIntervalTicks))));
  resume();
}

function sendIn(ticks: i64): void {
  sendsAt = phaseLock.startFrom(now() + ticks);
}

/** Sleeps until the next check, whether that is for a wake-up or for a send. */
function resume(): void {
  if (state !== State.Resting) return;
  const local = now();
  const checksAt = min(sendsAt, wakesAt);
  // After a send by CSMA, or a session, the core calls again.
  if (csma.isBusy || (unslotted.isInSession() && sendsAt === NEVER)) return;
  if (local < checksAt) {
    if (unslotted.staysAwake()) hal.radioListen();
    else hal.radioSleep();
    startTimer(timer, unslotted.staysAwake() && sendsAt !== NEVER ? sendsAt : checksAt, resume);
    return;
  }
  // A send leaves the wake-ups where they are, or they would fall in step with periodic traffic.
  if (wakesAt + unslotted.wakeIntervalTicks < local)
    wakesAt = local - ((local - wakesAt) % unslotted.wakeIntervalTicks);
  while (wakesAt <= local)
    wakesAt += unslotted.wakeIntervalTicks - jitterTicks + i64(randomBelow(u32(2 * jitterTicks)));
  state = State.Checking;
  samplesLeft = checkSamples;
  hal.radioListen();
  sample();
}

function sample(): void {
  if (csma.isBusy) {
    state = State.Resting;
  } else if (unslotted.sensesFrame()) {
    if (sendsAt <= now() && ++deferrals <= MOST_DEFERRALS)
      sendIn(listenTicks + i64(randomBelow(u32(unslotted.wakeIntervalTicks))));
    listenFor(listenTicks);
  } else if (--samplesLeft > 0) {
    startTimer(timer, now() + checkStepTicks, sample);
  } else if (sendsAt <= now()) {
    beginSending();
  } else {
    rest();
  }
}

function listenFor(ticks: i64): void {
  state = State.Listening;
  startTimer(timer, now() + ticks, (): void => {
    if (sendsAt <= now() && deferrals > MOST_DEFERRALS) beginSending();
    else rest();
  });
}

function rest(): void {
  state = State.Resting;
  resume();
}

function beginSending(): void {
  sendsAt = NEVER;
  state = unslotted.isForAwake() ? State.Resting : State.Strobing;
  if (state === State.Resting) {
    unslotted.tryByCsma();
    return;
  }
  isFirstStrobe = true;
  strobesEndAt = now() + phaseLock.longestWaitTicks() + jitterTicks + 2 * listenTicks;
  if (lingering === NOBODY) strobe();
  else startTimer(timer, now() + frameGapTicks, strobe);
}

function strobe(): void {
  hal.radioListen();
  if (!unslotted.transmit()) startTimer(timer, now() + checkStepTicks, strobe);
}

export function onSendDone(acked: bool): void {
  if (state !== State.Strobing) {
    csma.onSendDone(acked);
  } else if (!acked && now() < strobesEndAt) {
    isFirstStrobe = false;
    strobe();
  } else {
    // A neighbour that takes the first strobe was awake for some other reason.
    if (acked && !isFirstStrobe) phaseLock.noteWakeUp();
    state = State.Resting;
    lingering = acked ? unslotted.destination : NOBODY;
    unslotted.endTry(acked || unslotted.destination === BROADCAST ? Outcome.Sent : Outcome.NoAck);
    lingering = NOBODY;
  }
}

export function onReceive(length: i32): void {
  // For the sender's next packet, or for this one again if the ack is lost.
  if (state !== State.Strobing && !csma.isBusy && !unslotted.staysAwake())
    listenFor(destinationOf(csma.incoming) === BROADCAST ? 0 : frameGapTicks + listenTicks);
  unslotted.receive(length);
}

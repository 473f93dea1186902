// Gets one frame at a time across one link: back-off, clear-channel assessment, acks and retries.
// The caller keeps the radio listening meanwhile. A radio profile's constants come from the configuration.

import { RadioStatus } from "../abi/interface";
import { Setting } from "../abi/settings";
import { BROADCAST, destinationOf } from "../frame/data-frame";
import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { LocalTicks, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { Outcome } from "./types";

// A radio's own retries come at once. A frame that fails them all is likely meeting hidden senders that retry
// just as fast, so each further try spreads twice as wide. Later only every fourth does, which outlasts a crowd or
// a neighbour's strobes.
const QUICK_RETRIES: u32 = 3;
const FAST_DOUBLINGS: u32 = 4;
const MOST_DOUBLINGS: u32 = 9;

export const outgoing: usize = memory.data(128, 4);
export const incoming: usize = memory.data(128, 4);
export const ownAddress: u32 = hal.config(Setting.Address);

export const retries: u32 = hal.config(Setting.Retries);
const stepQ16: u32 = hal.config(Setting.BackoffStepQ16);
const firstMinTicks: u32 = hal.config(Setting.FirstBackoffMinTicks);
const firstSteps: u32 = hal.config(Setting.FirstBackoffSteps);
const laterMinTicks: u32 = hal.config(Setting.LaterBackoffMinTicks);
const laterSteps: u32 = hal.config(Setting.LaterBackoffSteps);
const laterMaxSteps: u32 = hal.config(Setting.LaterBackoffMaxSteps);
const busyLimit: u32 = hal.config(Setting.BusyLimit);
const frameGapTicks: i64 = hal.config(Setting.FrameGapTicks);
const backoffTimer = createTimer();

let onOutcome: (outcome: Outcome) => void = (): void => {};
let finishFrame: () => void = doNothing;
// A random start makes it unlikely that a rebooted mote repeats the number that its neighbours last saw.
let sequenceNumber: u32 = randomBelow(256);
let frameLength: i32 = 0;
let stampOffset: i32 = 0;
let spareTries: u32 = 0;
/** Of the frame under way, or the last one. A deferred frame comes back with these. */
export let failedTries: u32 = 0;
export let isBusy: bool = false;
let busySamples: u32 = 0;
let steps: u32 = 0;
let giveUpAt: LocalTicks = 0;
let quietUntil: LocalTicks = 0;

export function start(): void {
  hal.radioInit(ownAddress, incoming);
  const status = hal.radioTune(hal.config(Setting.Channel), hal.config(Setting.PowerDbm), hal.config(Setting.CcaDbm));
  if (status !== RadioStatus.Ok) unreachable();
}

export function nextSequenceNumber(): u32 {
  sequenceNumber = (sequenceNumber + 1) & 0xff;
  return sequenceNumber;
}

/**
 * Sends `outgoing`, whose header is written, starting no try after `until`. `finisher` runs just before each try:
 * it may change the payload, and calls `setFrame`.
 */
export function send(
  earlierFailures: u32,
  retryCount: u32,
  until: LocalTicks,
  finisher: () => void,
  outcomeHandler: (outcome: Outcome) => void,
): void {
  isBusy = true;
  spareTries = retryCount;
  failedTries = earlierFailures;
  giveUpAt = until;
  finishFrame = finisher;
  onOutcome = outcomeHandler;
  beginTry();
}

/** The arguments for `radioSend`. */
export function setFrame(length: i32, stampAt: i32): void {
  frameLength = length;
  stampOffset = stampAt;
}

/** The frame as it stands, with no back-off. False if the radio is busy. */
export function transmit(): bool {
  return hal.radioSend(outgoing, frameLength, stampOffset) === RadioStatus.Ok;
}

/** The longest that a first try waits for the channel when nobody else wants it. */
export function firstBackoffTicks(): i64 {
  return i64(firstMinTicks) + ((i64(firstSteps) * i64(stepQ16)) >> 16);
}

export function onSendDone(acked: bool): void {
  if (!acked && destinationOf(outgoing) !== BROADCAST) {
    failTry(Outcome.NoAck);
    return;
  }
  if (frameGapTicks > 0) quietUntil = now() + frameGapTicks;
  finish(Outcome.Sent);
}

function finish(outcome: Outcome): void {
  isBusy = false;
  onOutcome(outcome);
}

function beginTry(): void {
  busySamples = 0;
  steps = laterSteps;
  const slowRetries = max(failedTries, QUICK_RETRIES) - QUICK_RETRIES;
  const doublings = min(slowRetries, (slowRetries + 3 * FAST_DOUBLINGS) >> 2);
  backOff(firstMinTicks, firstSteps << min(doublings, MOST_DOUBLINGS));
}

function failTry(outcome: Outcome): void {
  if (++failedTries > spareTries) finish(outcome);
  else beginTry();
}

function backOff(minTicks: u32, stepCount: u32): void {
  const waitTicks = i64(minTicks) + ((i64(randomBelow(stepCount)) * i64(stepQ16) + 0x8000) >> 16);
  startTimer(backoffTimer, min(max(now(), quietUntil) + waitTicks, giveUpAt), onBackoffEnd);
}

function onBackoffEnd(): void {
  if (now() >= giveUpAt) {
    finish(Outcome.Deferred);
    return;
  }
  if (hal.radioClear()) {
    finishFrame();
    if (transmit()) return;
  }
  if (++busySamples === busyLimit) {
    failTry(Outcome.ChannelBusy);
    return;
  }
  backOff(laterMinTicks, steps);
  steps = min(steps << 1, laterMaxSteps);
}

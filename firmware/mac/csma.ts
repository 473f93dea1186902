// Gets one frame at a time across one link: back-off, clear-channel assessment, acks and retries.
// The caller keeps the radio listening meanwhile. A radio profile's constants come from the configuration.

import { RadioStatus } from "../abi/interface";
import { Setting } from "../abi/settings";
import { BROADCAST, destinationOf } from "../frame/data-frame";
import * as hal from "../hal";
import { LocalTicks, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { Outcome } from "./types";

export const outgoing: usize = memory.data(128, 4);
export const incoming: usize = memory.data(128, 4);
export const ownAddress: u32 = hal.config(Setting.Address);

const retries: u32 = hal.config(Setting.Retries);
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
let stampFrame: () => i32 = (): i32 => 0;
// A random start makes it unlikely that a rebooted mote repeats the number that its neighbours last saw.
let sequenceNumber: u32 = randomBelow(256);
let frameLength: i32 = 0;
let failures: u32 = 0;
let busySamples: u32 = 0;
let steps: u32 = 0;
let giveUpAt: LocalTicks = 0;
let quietUntil: LocalTicks = 0;

export function start(outcomeHandler: (outcome: Outcome) => void): void {
  onOutcome = outcomeHandler;
  hal.radioInit(ownAddress, incoming);
  const status = hal.radioTune(hal.config(Setting.Channel), hal.config(Setting.PowerDbm), hal.config(Setting.CcaDbm));
  if (status !== RadioStatus.Ok) unreachable();
}

/** `stamper` may change `outgoing` just before each try. It returns the `stampOffset` for `radioSend`. */
export function stampWith(stamper: () => i32): void {
  stampFrame = stamper;
}

export function nextSequenceNumber(): u32 {
  sequenceNumber = (sequenceNumber + 1) & 0xff;
  return sequenceNumber;
}

/** Sends `outgoing`, starting no try after `until`. A deferred frame comes back with its `failedTries()`. */
export function send(length: i32, earlierFailures: u32, until: LocalTicks): void {
  frameLength = length;
  failures = earlierFailures;
  giveUpAt = until;
  beginTry();
}

export function failedTries(): u32 {
  return failures;
}

export function onSendDone(acked: bool): void {
  if (!acked && destinationOf(outgoing) !== BROADCAST) {
    failTry(Outcome.NoAck);
    return;
  }
  if (frameGapTicks > 0) quietUntil = now() + frameGapTicks;
  onOutcome(Outcome.Sent);
}

function beginTry(): void {
  busySamples = 0;
  steps = laterSteps;
  backOff(firstMinTicks, firstSteps);
}

function failTry(outcome: Outcome): void {
  if (++failures > retries) onOutcome(outcome);
  else beginTry();
}

function backOff(minTicks: u32, stepCount: u32): void {
  const waitTicks = i64(minTicks) + ((i64(randomBelow(stepCount)) * i64(stepQ16) + 0x8000) >> 16);
  startTimer(backoffTimer, min(max(now(), quietUntil) + waitTicks, giveUpAt), onBackoffEnd);
}

function onBackoffEnd(): void {
  if (now() >= giveUpAt) {
    onOutcome(Outcome.Deferred);
    return;
  }
  if (hal.radioClear() && hal.radioSend(outgoing, frameLength, stampFrame()) === RadioStatus.Ok) return;
  if (++busySamples === busyLimit) {
    failTry(Outcome.ChannelBusy);
    return;
  }
  backOff(laterMinTicks, steps);
  steps = min(steps << 1, laterMaxSteps);
}

// Round trips that ride on beacons. A beacon names the sources that it asks, and answers earlier questions:
//
//   stamp (10) | lead (4) | stratum (1) | requests << 4 | replies (1) | asked (2 each) | replies | the protocol's own
//   a reply:  client (2) | its counter as it asked (4) | the server's time as the question came (4)
//
// With t0 and t3 at the client and t1 and t2 at the server, the server's time at t3 is t2 + (round trip - holding
// time) / 2. Halfway between t0 and t3 it is (t1 + t2) / 2, whatever the drift, so the holding time may be long.

import { Table, TraceEvent } from "../abi/interface";
import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { readU16, readU32, writeU16, writeU32 } from "../os/bytes";
import { fromCounter, LocalTicks, now } from "../os/clock";
import { ANY_SLOT, listeningSlotFrom, NO_SLOT } from "../schedule/slots";
import * as election from "./election";
import * as networkClock from "./network-clock";
import * as sources from "./sources";
import { timeOf } from "./stamp";
import * as timeline from "./timeline";

const LEAD: usize = 10;
const STRATUM: usize = 14;
const COUNTS: usize = 15;
const LISTS: i32 = 16;
const REPLY_BYTES: i32 = 10;
const MAX_QUESTIONS: i32 = 24;
// As many as a frame of any protocol can answer.
const QUESTIONS_PER_FRAME: i32 = 4;
const OLDEST_QUESTION_TICKS: u32 = 1 << 30;

@unmanaged
class Question {
  client: u16 = 0;
  wakeSlot: u16 = 0;
  askedAtCounter: u32 = 0;
  heardAtCounter: u32 = 0;
}

const ownAddress: u32 = hal.config(Setting.Address);
const period: u32 = hal.config(Setting.PeriodSlots);
const questions: usize = memory.data(MAX_QUESTIONS * offsetof<Question>(), 4);
let questionCount: i32 = 0;

/** What `takeReply` found: the server's time at a local time, and the round trip less the holding time. */
export let sampleLocal: LocalTicks = 0;
export let sampleTime: i64 = 0;
export let sampleDelayTicks: i64 = 0;

function questionAt(index: i32): Question {
  return changetype<Question>(questions + usize(index) * offsetof<Question>());
}

function listensIn(wakeSlot: u32, slot: u32): bool {
  return slot === ANY_SLOT || listeningSlotFrom(slot, wakeSlot, period) === slot;
}

export function owedSlot(from: u32): u32 {
  let slot = NO_SLOT;
  for (let index = 0; index < questionCount; index++) {
    slot = min(slot, listeningSlotFrom(from, questionAt(index).wakeSlot, period));
  }
  for (let index = 0; index < sources.count; index++) {
    if (sources.at(index).isDue) slot = min(slot, listeningSlotFrom(from, sources.at(index).wakeSlot, period));
  }
  return slot;
}

/** Where nobody sleeps, answers wait for the mote's own beacon unless they would fill it. */
export function hasFullFrame(): bool {
  return period === 0 && questionCount >= QUESTIONS_PER_FRAME;
}

/** Returns the length, without the protocol's own part. */
export function write(message: usize, room: i32, slot: u32): i32 {
  const local = now();
  writeU32(message + LEAD, election.writeStamp(message, local, timeline.timeAt(local)));
  store<u8>(message + STRATUM, sources.stratum);
  let length = LISTS;
  let counts = 0;
  for (let index = 0; index < sources.count; index++) {
    const source = sources.at(index);
    if (!source.isDue || !listensIn(source.wakeSlot, slot)) continue;
    source.isDue = false;
    writeU16(message + usize(length), source.address);
    length += 2;
    counts += 16;
  }
  for (let index = 0; index < questionCount && length + REPLY_BYTES <= room; index++) {
    const question = questionAt(index);
    if (!listensIn(question.wakeSlot, slot)) continue;
    const reply = message + usize(length);
    writeU16(reply, question.client);
    writeU32(reply + 2, question.askedAtCounter);
    writeU32(reply + 6, u32(timeline.timeAt(fromCounter(question.heardAtCounter))));
    if (hal.clockTicks() - question.heardAtCounter < OLDEST_QUESTION_TICKS) {
      length += REPLY_BYTES;
      counts++;
    }
    const last = questionAt(--questionCount);
    setQuestion(index--, last.client, last.wakeSlot, last.askedAtCounter, last.heardAtCounter);
  }
  store<u8>(message + COUNTS, counts);
  return length;
}

function setQuestion(index: i32, client: u32, wakeSlot: u32, askedAtCounter: u32, heardAtCounter: u32): void {
  const question = questionAt(index);
  question.client = u16(client);
  question.wakeSlot = u16(wakeSlot);
  question.askedAtCounter = askedAtCounter;
  question.heardAtCounter = heardAtCounter;
}

function repliesOf(message: usize): usize {
  return message + usize(LISTS + 2 * (i32(load<u8>(message + COUNTS)) >> 4));
}

/** Check this first; the readers below rely on it. */
export function isWellFormed(message: usize, length: i32, ownBytes: i32): bool {
  if (length < LISTS + ownBytes) return false;
  const end = repliesOf(message) + usize(REPLY_BYTES * (load<u8>(message + COUNTS) & 15));
  return end + usize(ownBytes) === message + usize(length);
}

export function stratumOf(message: usize): u32 {
  return load<u8>(message + STRATUM);
}

export function leadOf(message: usize): u32 {
  return readU32(message + LEAD);
}

/** True if the message asks this mote, which then owes an answer. */
export function takeQuestion(message: usize, from: u32, wakeSlot: u32): bool {
  for (let asked = message + usize(LISTS); asked < repliesOf(message); asked += 2) {
    if (readU16(asked) !== ownAddress) continue;
    let index = 0;
    while (index < questionCount && questionAt(index).client !== from) index++;
    if (index === MAX_QUESTIONS) hal.trace(TraceEvent.TableCrowded, Table.TimeRequests, MAX_QUESTIONS);
    else if (networkClock.isSynchronised()) {
      setQuestion(index, from, wakeSlot, readU32(message) - leadOf(message), hal.radioReceivedTick());
      questionCount = max(questionCount, index + 1);
    }
    return true;
  }
  return false;
}

/** Takes the message's stamp alone as the sample. */
export function takeStamp(message: usize): void {
  sampleLocal = fromCounter(hal.radioReceivedTick());
  sampleTime = timeOf(message);
  sampleDelayTicks = 0;
}

/** True if the message answers this mote. */
export function takeReply(message: usize): bool {
  let reply = repliesOf(message);
  for (let left = load<u8>(message + COUNTS) & 15; left > 0; left--, reply += usize(REPLY_BYTES)) {
    if (readU16(reply) !== ownAddress) continue;
    takeStamp(message);
    const roundTrip = i64(hal.radioReceivedTick() - readU32(reply + 2));
    const holding = i64(u32(sampleTime) - readU32(reply + 6));
    // An answer to a question from before a reboot is about another counter's past.
    if (roundTrip > sampleLocal) return false;
    sampleDelayTicks = networkClock.stretched(roundTrip, timeline.skew()) - holding;
    sampleLocal -= roundTrip >> 1;
    sampleTime -= holding >> 1;
    return true;
  }
  return false;
}

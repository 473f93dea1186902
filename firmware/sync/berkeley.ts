// The Berkeley algorithm (Gusella and Zatti, 1989), across several hops. Round trips tell each mote how its own
// clock stands to the master's, in offset and in rate. Tallies of those go up the tree with the questions; the
// master averages the sound ones, and the correction comes down with the pulses. A message ends in:
//
//   the correction: at the master's time 0 (8) | its rate (4) | the mean offset in it (4) | two tallies (10 each)

import { BootTime, Setting } from "../abi/settings";
import * as hal from "../hal";
import { copyBytes, readU16, readU32, writeU16, writeU32 } from "../os/bytes";
import { now } from "../os/clock";
import * as client from "./client";
import * as election from "./election";
import * as exchange from "./exchange";
import { fallsBackOnReserve } from "./interval";
import * as networkClock from "./network-clock";
import { clamp } from "./network-clock";
import * as timeline from "./timeline";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./client";

const TALLIES: usize = 16;
const TALLY_BYTES: usize = 10;
const OWN_BYTES: i32 = 36;

function agree(rateGapQ32: i64, offsetGapTicks: i64): bool {
  return abs(rateGapQ32) <= toleranceSkewQ32 && abs(offsetGapTicks) <= timeline.toleranceTicks;
}

/** Clocks against the master's. On the air:  count (2) | mean rate (4) | mean offset (4) */
@unmanaged
class Tally {
  count: i64 = 0;
  rateSumQ32: i64 = 0;
  offsetSumTicks: i64 = 0;

  add(count: i64, rateQ32: i64, offsetTicks: i64): void {
    this.count += count;
    this.rateSumQ32 += count * rateQ32;
    this.offsetSumTicks += count * offsetTicks;
  }

  /** Boyer and Moore's vote: clocks that disagree cancel out, so those left are the majority if there is one. */
  vote(count: i64, rateQ32: i64, offsetTicks: i64): void {
    const meanRateQ32 = this.rateSumQ32 / max<i64>(this.count, 1);
    const meanOffset = this.offsetSumTicks / max<i64>(this.count, 1);
    const cancelled = agree(rateQ32 - meanRateQ32, offsetTicks - meanOffset) ? 0 : min(count, this.count);
    this.add(-cancelled, meanRateQ32, meanOffset);
    this.add(count - cancelled, rateQ32, offsetTicks);
  }

  moveTo(at: usize): void {
    writeU16(at, u32(min<i64>(this.count, 0xffff)));
    writeU32(at + 2, u32(this.rateSumQ32 / max<i64>(this.count, 1)));
    writeU32(at + 6, u32(this.offsetSumTicks / max<i64>(this.count, 1)));
    this.count = 0;
    this.rateSumQ32 = 0;
    this.offsetSumTicks = 0;
  }
}

const toleranceSkewQ32: i64 = hal.config(Setting.ToleranceSkewQ32);
const sound = changetype<Tally>(memory.data(offsetof<Tally>(), 8));
const wild = changetype<Tally>(memory.data(offsetof<Tally>(), 8));
/** Of this mote and those below it, over the last beat. */
const tallies: usize = memory.data(2 * i32(TALLY_BYTES), 4);

/** A bit for each low byte of an address. A child whose beat is near this mote's may ask twice within one. */
const counted: usize = memory.data(32, 8);

let correctionTicks: i64 = 0;
let correctionRateQ32: i64 = 0;
let meanOffsetTicks: i64 = 0;
let ownOffsetTicks: i64 = 0;
let mostCounted: i64 = 0;

export function start(onBeaconDue: () => void): void {
  client.startClient(onBeaconDue, onBeat);
}

function count(isSound: bool, clocks: i64, rateQ32: i64, offsetTicks: i64): void {
  if (isSound) sound.add(clocks, rateQ32, offsetTicks);
  else wild.vote(clocks, rateQ32, offsetTicks);
}

function onBeat(): void {
  if (fallsBackOnReserve() && !timeline.isKnown()) {
    election.takeOver();
    timeline.addSample(0, networkClock.timeAtBoot());
    setClock();
  }
  const rateQ32 = -timeline.skew();
  count(agree(rateQ32 - correctionRateQ32, ownOffsetTicks - meanOffsetTicks), 1, rateQ32, ownOffsetTicks);
  sound.moveTo(tallies);
  wild.moveTo(tallies + TALLY_BYTES);
  for (let at: usize = 0; at < 32; at += 8) store<u64>(counted + at, 0);
  if (election.keepsOwnTime()) average();
  client.beat();
}

function average(): void {
  // Where most clocks look wild, it is the correction that is.
  const isOutvoted = readU16(tallies + TALLY_BYTES) > readU16(tallies);
  const tally = isOutvoted ? tallies + TALLY_BYTES : tallies;
  const clocks = i64(readU16(tally));
  let rateChangeQ32 = i64(i32(readU32(tally + 2))) - correctionRateQ32;
  if (clocks > mostCounted || (isOutvoted && 2 * clocks > mostCounted)) {
    const offsetTicks = i64(i32(readU32(tally + 6)));
    correctionTicks += offsetTicks - meanOffsetTicks;
    meanOffsetTicks = offsetTicks;
    mostCounted = clocks;
  } else {
    // A lost tally changes who is counted, which should not shake every clock.
    rateChangeQ32 = (rateChangeQ32 * clocks) / (8 * max<i64>(mostCounted, 1));
  }
  const masterTime = timeline.timeAt(now());
  correctionTicks += networkClock.stretched(masterTime, correctionRateQ32);
  // A mote jumps by the change times how late it hears of it, and must stay in step with those below it.
  correctionRateQ32 += clamp(rateChangeQ32, hal.config(Setting.RateStepQ32));
  correctionTicks -= networkClock.stretched(masterTime, correctionRateQ32);
  setClock();
}

function setClock(): void {
  const local = now();
  const skewQ32 = timeline.skew() + correctionRateQ32 + ((timeline.skew() * correctionRateQ32) >> 32);
  networkClock.setEstimate(
    local,
    correctionTicks + networkClock.stretched(timeline.timeAt(local), correctionRateQ32),
    skewQ32,
  );
  if (timeline.hasRate()) networkClock.markSynchronised();
}

export function write(message: usize, room: i32, slot: u32): i32 {
  if (!timeline.isSettled()) return 0;
  const length = exchange.write(message, room - OWN_BYTES, slot);
  const own = message + usize(length);
  writeU32(own, u32(correctionTicks));
  writeU32(own + 4, u32(correctionTicks >> 32));
  writeU32(own + 8, u32(correctionRateQ32));
  writeU32(own + 12, u32(meanOffsetTicks));
  copyBytes(own + TALLIES, tallies, 2 * i32(TALLY_BYTES));
  return length + OWN_BYTES;
}

export function receive(message: usize, length: i32, from: u32, wakeSlot: u32): bool {
  if (!exchange.isWellFormed(message, length, OWN_BYTES)) return false;
  const own = message + usize(length - OWN_BYTES);
  const isSource = client.hear(message, from, wakeSlot, 1, false) >= 0;
  const countedAt = counted + usize((from & 0xff) >> 3);
  const bit: u32 = 1 << (from & 7);
  if (client.wasAsked && (u32(load<u8>(countedAt)) & bit) === 0) {
    store<u8>(countedAt, u32(load<u8>(countedAt)) | bit);
    for (let at = own + TALLIES; at < own + TALLIES + 2 * TALLY_BYTES; at += TALLY_BYTES)
      count(at === own + TALLIES, readU16(at), i32(readU32(at + 2)), i32(readU32(at + 6)));
  }
  if (client.wasNews) {
    correctionTicks = (i64(readU32(own + 4)) << 32) | i64(readU32(own));
    correctionRateQ32 = i32(readU32(own + 8));
    meanOffsetTicks = i32(readU32(own + 12));
  }
  const hadRate = timeline.hasRate();
  if (isSource && client.takeSample(message) && !hadRate) {
    // Taken back to boot, so that a difference in rate is not counted as one in time.
    const offsetTicks = clamp(networkClock.timeAtBoot() - timeline.timeAt(0), i32.MAX_VALUE);
    ownOffsetTicks = networkClock.bootTime === BootTime.Rough ? offsetTicks : meanOffsetTicks;
  }
  if (timeline.isKnown() && (isSource || client.wasNews)) setClock();
  return true;
}

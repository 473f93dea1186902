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
import * as networkClock from "./network-clock";
import { clamp } from "./regression";
import * as timeline from "./timeline";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./client";

const TALLIES: usize = 16;
const TALLY_BYTES: usize = 10;
const OWN_BYTES: i32 = 36;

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

  addFrom(at: usize): void {
    this.add(readU16(at), i32(readU32(at + 2)), i32(readU32(at + 6)));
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

let correctionTicks: i64 = 0;
let correctionRateQ32: i64 = 0;
let meanOffsetTicks: i64 = 0;
let ownOffsetTicks: i64 = 0;
let mostCounted: i64 = 0;

export function start(onBeaconDue: () => void): void {
  client.startClient(onBeaconDue, onBeat);
}

function onBeat(): void {
  const rateQ32 = -timeline.skew();
  const isSound =
    abs(rateQ32 - correctionRateQ32) <= toleranceSkewQ32 &&
    abs(ownOffsetTicks - meanOffsetTicks) <= timeline.toleranceTicks;
  (isSound ? sound : wild).add(1, rateQ32, ownOffsetTicks);
  sound.moveTo(tallies);
  wild.moveTo(tallies + TALLY_BYTES);
  if (election.keepsOwnTime()) average();
  client.beat();
}

function average(): void {
  // Where most clocks look wild, it is the correction that is.
  const isOutvoted = readU16(tallies + TALLY_BYTES) > readU16(tallies);
  const tally = isOutvoted ? tallies + TALLY_BYTES : tallies;
  const count = i64(readU16(tallies) + readU16(tallies + TALLY_BYTES));
  let rateChangeQ32 = i64(i32(readU32(tally + 2))) - correctionRateQ32;
  if (count > mostCounted || (isOutvoted && count === mostCounted)) {
    const offsetTicks = i64(i32(readU32(tally + 6)));
    correctionTicks += offsetTicks - meanOffsetTicks;
    meanOffsetTicks = offsetTicks;
    mostCounted = count;
  } else {
    // A lost tally changes who is counted, which should not shake every clock.
    rateChangeQ32 = (rateChangeQ32 * count) / (8 * mostCounted);
  }
  const masterTime = timeline.timeAt(now());
  correctionTicks += networkClock.stretched(masterTime, correctionRateQ32);
  correctionRateQ32 += rateChangeQ32;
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
  networkClock.markSynchronised();
}

export function write(message: usize, room: i32, slot: u32): i32 {
  if (!networkClock.isSynchronised()) return 0;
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
  if (client.wasAsked) {
    sound.addFrom(own + TALLIES);
    wild.addFrom(own + TALLIES + TALLY_BYTES);
  }
  if (client.wasNews) {
    correctionTicks = (i64(readU32(own + 4)) << 32) | i64(readU32(own));
    correctionRateQ32 = i32(readU32(own + 8));
    meanOffsetTicks = i32(readU32(own + 12));
  }
  const isFirstContact = !timeline.isKnown();
  if (isSource && client.takeSample(message) && isFirstContact) {
    const roughTime = networkClock.timeAtBoot() + exchange.sampleLocal;
    ownOffsetTicks =
      networkClock.bootTime === BootTime.Rough
        ? clamp(roughTime - exchange.sampleTime, i32.MAX_VALUE)
        : meanOffsetTicks;
  }
  if (timeline.isKnown() && (isSource || client.wasNews)) setClock();
  return true;
}

// NTP's ways on a mote: strata, the least delayed of each source's last 8 samples, and a choice among up to three
// sources by reach, delay and spread. A mote that is cut off keeps its rate, and serves those cut off with it.

import { NtpMode, Setting } from "../abi/settings";
import * as hal from "../hal";
import { LocalTicks, now } from "../os/clock";
import * as client from "./client";
import * as exchange from "./exchange";
import * as key from "./ntp-key";
import * as sources from "./sources";
import { timeOf as stampTime } from "./stamp";
import * as timeline from "./timeline";

export { IS_MUTUAL, owedSlot, STAMP_BYTES } from "./client";

const FILTER_SAMPLES: u32 = 8;
// What counts against a source, in ticks of delay or spread.
const STRATUM_WEIGHT: i64 = 1 << 24;
const MISSED_BEAT_WEIGHT: i64 = 1 << 8;

@unmanaged
class Sample {
  local: LocalTicks = 0;
  /** The low 32 bits of the source's time. */
  timeLow: u32 = 0;
  delayTicks: i32 = 0;
}

const mode: NtpMode = hal.config(Setting.NtpMode);
const precisionTicks: i32 = hal.config(Setting.PrecisionTicks);
const samples: usize = memory.data(sources.MAX_SOURCES * FILTER_SAMPLES * offsetof<Sample>(), 8);
/** By source: its time less the local time, at its latest sample. */
const offsets: usize = memory.data(sources.MAX_SOURCES * 8, 8);
let chosen: i32 = 0;

export function start(onBeaconDue: () => void): void {
  client.startClient(onBeaconDue, (): void => {
    client.followUtc();
    client.beat();
    dropMulticastQuestions();
  });
}

/** A multicast client only listens. */
function dropMulticastQuestions(): void {
  for (let index = 0; mode === NtpMode.Multicast && index < sources.count; index++) sources.at(index).isDue = false;
}

export function write(message: usize, room: i32, slot: u32): i32 {
  if (!timeline.isSettled()) return 0;
  const length = exchange.write(message, room - key.trailerBytes, slot);
  key.sign(message, length);
  return length + key.trailerBytes;
}

export function receive(message: usize, length: i32, from: u32, wakeSlot: u32): bool {
  if (!exchange.isWellFormed(message, length, key.trailerBytes) || !key.isGenuine(message, length, from)) return false;
  const isBare = mode === NtpMode.Multicast || !timeline.hasRate();
  // A bare stamp proves nothing of its age, so one from the past is taken for a replay.
  if (
    isBare &&
    key.trailerBytes > 0 &&
    timeline.isKnown() &&
    stampTime(message) < timeline.timeAt(now()) - timeline.toleranceTicks
  )
    return false;
  const index = client.hear(message, from, wakeSlot, sources.MAX_SOURCES, mode === NtpMode.Symmetric);
  dropMulticastQuestions();
  if (index < 0) return true;
  if (!timeline.hasRate() && !client.wasNews) return true;
  if (mode === NtpMode.Multicast || client.needsBareStamp) exchange.takeStamp(message);
  else if (!exchange.takeReply(message)) return true;
  if (!keepSample(index)) return true;
  choose();
  if (index !== chosen) return true;
  sources.follow(sources.at(index));
  const best = leastDelayed(index);
  client.addSample(best.local, timeOf(index, best));
  timeline.setClock();
  return true;
}

/** From 0, the latest. */
function sampleAt(index: i32, age: u32): Sample {
  const place = u32(index) * FILTER_SAMPLES + ((sources.at(index).sampleCount - 1 - age) % FILTER_SAMPLES);
  return changetype<Sample>(samples + place * offsetof<Sample>());
}

function timeOf(index: i32, sample: Sample): i64 {
  const near = sample.local + load<i64>(offsets + (index << 3));
  return near + i64(i32(sample.timeLow - u32(near)));
}

/** False for a replay: a message that is no later than the source's last, or came far too slowly. */
function keepSample(index: i32): bool {
  const source = sources.at(index);
  const isOld = source.sampleCount > 0 && exchange.sampleTime <= timeOf(index, sampleAt(index, 0));
  if (isOld || exchange.sampleDelayTicks > timeline.toleranceTicks) return false;
  source.sampleCount++;
  source.reach |= 1;
  source.silence = 0;
  const sample = sampleAt(index, 0);
  sample.local = exchange.sampleLocal;
  sample.timeLow = u32(exchange.sampleTime);
  // A round trip that seems shorter than nothing only shows that the rates differ yet.
  sample.delayTicks = i32(min<i64>(abs(exchange.sampleDelayTicks), 1 << 22));
  store<i64>(offsets + (index << 3), exchange.sampleTime - exchange.sampleLocal);
  return true;
}

/** Delays that timestamps cannot tell apart are equal, and then the later sample wins. Age counts as delay too. */
function leastDelayed(index: i32): Sample {
  const latest = sampleAt(index, 0);
  let best = latest;
  let bestTicks = i64(best.delayTicks);
  for (let age: u32 = 1; age < min(sources.at(index).sampleCount, FILTER_SAMPLES); age++) {
    const sample = sampleAt(index, age);
    // 15 ppm, the dispersion of RFC 5905.
    const ticks = i64(sample.delayTicks + precisionTicks) + ((latest.local - sample.local) >> 16);
    if (ticks >= bestTicks) continue;
    best = sample;
    bestTicks = ticks;
  }
  return best;
}

function missOf(index: i32, age: u32): i64 {
  const sample = sampleAt(index, age);
  return timeOf(index, sample) - timeline.timeAt(sample.local);
}

function isUsable(index: i32): bool {
  return index < sources.count && sources.at(index).sampleCount > 0 && sources.isLive(sources.at(index));
}

function badnessOf(index: i32): i64 {
  if (!isUsable(index)) return i64.MAX_VALUE;
  const source = sources.at(index);
  let dissenters = 0;
  for (let other = 0; other < sources.count; other++) {
    if (isUsable(other) && abs(missOf(other, 0) - missOf(index, 0)) > timeline.toleranceTicks) dissenters++;
  }
  const count = min(source.sampleCount, FILTER_SAMPLES);
  let spreadTicks: i64 = 0;
  for (let age: u32 = 1; age < count; age++) spreadTicks += abs(missOf(index, age) - missOf(index, 0)) / i64(count);
  // One that both others contradict is a falseticker, whatever its stratum.
  const stratum = i64(source.stratum) + (dissenters > 1 ? i64(sources.NO_STRATUM) : 0);
  const missedBeats = i64(FILTER_SAMPLES - popcnt<u32>(source.reach | 1));
  return (
    stratum * STRATUM_WEIGHT +
    missedBeats * MISSED_BEAT_WEIGHT +
    i64(leastDelayed(index).delayTicks) +
    min(spreadTicks, STRATUM_WEIGHT >> 1)
  );
}

/** Another source must be clearly better, or the mote would hop between equals. */
function choose(): void {
  let least = badnessOf(chosen) - 2 * MISSED_BEAT_WEIGHT;
  for (let index = 0; index < sources.count; index++) {
    const badness = badnessOf(index);
    if (badness >= least) continue;
    least = badness;
    chosen = index;
  }
}

// What the protocols with round trips share: the election, the choice of sources, and the first contact.

import * as hal from "../hal";
import { doNothing } from "../os/callback";
import { fromCounter, LocalTicks, now } from "../os/clock";
import * as election from "./election";
import * as exchange from "./exchange";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import * as sources from "./sources";
import { timeOf } from "./stamp";
import * as timeline from "./timeline";

export { owedSlot } from "./exchange";
export const STAMP_BYTES: i32 = 0;
// A question goes to the source's slot by `owedSlot`.
export const IS_MUTUAL: bool = false;

let onBeaconDue: () => void = doNothing;
/** About the message that `hear` saw last. */
export let wasNews: bool = false;
export let wasAsked: bool = false;
/** A mote that cannot keep the slots cannot ask, so it makes do with the stamp alone. */
export let needsBareStamp: bool = false;

export function startClient(beaconHandler: () => void, beatHandler: () => void): void {
  onBeaconDue = beaconHandler;
  timeline.start();
  interval.start(beatHandler, true);
}

export function beat(): void {
  election.beat(timeline.isKnown());
  if (election.isRoot()) sources.forgetAll(0);
  sources.beat();
  if (timeline.isSettled()) onBeaconDue();
}

export function addSample(local: LocalTicks, time: i64): void {
  const hadRate = timeline.hasRate();
  timeline.addSample(local, time);
  if (!hadRate && timeline.hasRate()) onBeaconDue();
}

/** For a root with a UTC receiver. */
export function followUtc(): void {
  const utc = election.isRoot() && !interval.isHurried ? hal.utcTicks() : -1;
  if (utc < 0) return;
  timeline.addUtcReading(now(), utc, interval.intervalTicks);
  timeline.setClock();
}

/** Takes a well-formed message. Returns the index of the source that it is from, or -1. */
export function hear(message: usize, from: u32, wakeSlot: u32, capacity: i32, takesPeers: bool): i32 {
  const oldRoot = election.root;
  wasNews = election.hear(message, timeline.wantsRepeat());
  if (election.root !== oldRoot) sources.forgetAll(sources.NO_STRATUM);
  wasAsked = exchange.takeQuestion(message, from, wakeSlot);
  if (exchange.hasFullFrame()) onBeaconDue();
  if (election.rootOf(message) !== election.root || election.keepsOwnTime()) return -1;
  const isOutOfStep =
    abs(timeOf(message) - timeline.timeAt(fromCounter(hal.radioReceivedTick()))) > networkClock.slackTicks;
  needsBareStamp = wasNews && (isOutOfStep || !timeline.isSettled());
  if (needsBareStamp) sources.forgetAll(sources.stratum);
  return sources.consider(from, wakeSlot, exchange.stratumOf(message), wasNews, capacity, takesPeers);
}

/** For a single source. */
export function takeSample(message: usize): bool {
  const source = sources.at(0);
  if (exchange.takeReply(message)) source.silence = 0;
  else if (!needsBareStamp) return false;
  else exchange.takeStamp(message);
  sources.follow(source);
  addSample(exchange.sampleLocal, exchange.sampleTime);
  return true;
}

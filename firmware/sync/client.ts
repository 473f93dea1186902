// What the protocols with round trips share: the election, the choice of sources, and the first contact.

import * as hal from "../hal";
import { now } from "../os/clock";
import * as election from "./election";
import * as exchange from "./exchange";
import * as interval from "./interval";
import * as networkClock from "./network-clock";
import * as sources from "./sources";
import * as timeline from "./timeline";

export { owedSlot } from "./exchange";
export const STAMP_BYTES: i32 = 0;
// A question goes to the source's slot by `owedSlot`.
export const IS_MUTUAL: bool = false;

let onBeaconDue: () => void = (): void => {};
/** About the message that `hear` saw last. */
export let wasNews: bool = false;
export let wasAsked: bool = false;

export function startClient(beaconHandler: () => void, beatHandler: () => void): void {
  onBeaconDue = beaconHandler;
  if (election.start()) {
    timeline.addSample(0, networkClock.timeAtBoot());
    sources.startInStep();
  }
  interval.start(beatHandler, true);
}

export function beat(): void {
  election.beat(timeline.isKnown());
  if (election.isRoot()) sources.forgetAll(0);
  sources.beat();
  if (networkClock.isSynchronised()) onBeaconDue();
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
  wasNews = election.hear(message);
  if (election.root !== oldRoot) sources.forgetAll(sources.NO_STRATUM);
  wasAsked = exchange.takeQuestion(message, from, wakeSlot);
  if (exchange.hasFullFrame()) onBeaconDue();
  if (election.rootOf(message) !== election.root || election.keepsOwnTime()) return -1;
  return sources.consider(from, wakeSlot, exchange.stratumOf(message), wasNews, capacity, takesPeers);
}

/** For a single source. A mote without the time cannot find the slots to ask in, so it starts from a bare stamp. */
export function takeSample(message: usize): bool {
  const source = sources.at(0);
  if (exchange.takeReply(message)) source.silence = 0;
  else if (timeline.isKnown()) return false;
  else exchange.takeStamp(message);
  sources.follow(source);
  timeline.addSample(exchange.sampleLocal, exchange.sampleTime);
  return true;
}

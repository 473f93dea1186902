// Set-up over the air; docs/air.md explains it. A mote beats about once a second in a session, and once a period
// otherwise. Its part of a beacon is:
//
//   sequence (1) | cost (2) | parent (2) | hops (1) | epoch (2) | its pace << 1 | wants a session (1) | the session's state

import { AirLimit, Setting } from "../abi/settings";
import { BROADCAST } from "../frame/data-frame";
import * as hal from "../hal";
import { spareBytes } from "../os/arena";
import { readU16, writeU16 } from "../os/bytes";
import { doNothing } from "../os/callback";
import { NEVER, now } from "../os/clock";
import { randomBelow } from "../os/random";
import { createTimer, startTimer } from "../os/timer";
import { IS_STEADY, isSink, ownAddress } from "../routing/rounds";
import { listeningSlotFrom } from "../schedule/slots";
import * as syncInterval from "../sync/interval";
import * as networkClock from "../sync/network-clock";
import { IS_MUTUAL } from "../sync/selected";
import * as list from "./air/list";
import * as member from "./air/member";
import * as neighbours from "./air/neighbours";
import * as pace from "./air/pace";
import * as post from "./air/post";
import * as rest from "./air/rest";
import * as session from "./air/session";
import * as tree from "./air/tree";
import * as watch from "./air/watch";
import { Beacon, Mode, NOBODY, Urgency } from "./types";

export { word as planWord } from "./air/list";
export { hear as hearMessage } from "./air/member";
export { take as takeMessage } from "./air/post";
export { hasRoute } from "./air/tree";

const STATE_OFFSET: i32 = 9;
export const HEADER_BYTES: i32 = STATE_OFFSET + session.STATE_BYTES;
export const HAS_TREE: bool = true;

// Beacons that a mote counts before it trusts its estimates, at first and in a later session.
export const BEATS_TO_ESTIMATE: i32 = 24;
const BEATS_TO_REFRESH: i32 = 5;
const CHECKS_OF_A_PARENT: u32 = 8;
const BEATS_PER_EPOCH: i32 = 4;
const STALE_BEATS_IN_SESSION: i32 = 16;
// Epochs come ever less evenly down a long path, so each hop adds a beat. A parent that is heard gets time to mend its own route.
const STALE_PERIODS: i32 = IS_STEADY ? 32 : 8;
// A parent's beacons may keep meeting others' in one slot. A mote that stays awake hears its other ones.
const PERIODS_TO_LISTEN: i32 = IS_STEADY ? 4 : 0;
const STALE_PERIODS_TO_CHECK: i32 = 4;
const SILENT_PERIODS_TO_CHECK: i32 = 2;
// A false alarm keeps every mote awake for a session, which is hours of a steady network's energy.
const SILENT_PERIODS_TO_SEARCH: i32 = IS_STEADY ? 8 : 4;

const period: u32 = hal.config(Setting.PeriodSlots);
// Short periods have few slots, in which beacons often meet. Those of one second together count as one period's.
const periodTicks: i64 = max(i64(period) * i64(hal.config(Setting.SlotTicks)), session.tickHz);
/** A bit for each slot of the period: whether a child listens in it. */
const childSlots: usize = memory.data(AirLimit.PeriodSlots / 8, 4);
const beatTimer = createTimer();
const edgeTimer = createTimer();

let onChange: () => void = doNothing;
let onSinkBeat: () => void = doNothing;
let currentMode: Mode = Mode.Searching;
let isOpen: bool = false;
export let sessionBeats: i32 = 0;
let beatsToWait: i32 = BEATS_TO_ESTIMATE;
let sequence: u32 = 0;
let isBeaconDue: bool = false;
let isCheckDue: bool = false;
let lastMutualSlot: u32 = 0;
/** This mote or one below it needs a new plan. */
export let wantsSession: bool = false;

/** For the gateway, before `start`. */
export function serveAsSink(beatHandler: () => void): void {
  onSinkBeat = beatHandler;
}

export function start(changeHandler: () => void): void {
  onChange = changeHandler;
  member.start(changeHandler);
  list.start(i32(min<u64>(spareBytes() >> (isSink ? 5 : 2), 0xfffe)));
  startTimer(beatTimer, isSink ? 1 : periodTicks, onBeat);
}

export function mode(): Mode {
  return currentMode;
}

export function startTicks(): i64 {
  return session.startS === 0 ? -1 : i64(session.startS) * session.tickHz;
}

export function parentHop(): u32 {
  return (tree.parentWakeSlot << 16) | (tree.parent & 0xffff);
}

export function routeChanges(): u32 {
  return tree.parentChanges + list.changes;
}

export function planWords(): i32 {
  return list.length;
}

export function planVersion(): i32 {
  return list.version;
}

export function messageDestination(): u32 {
  return post.destination;
}

/** Beacons go to the children every period as it is. */
export function requestBeacons(slot: u32): void {
  if (IS_MUTUAL) lastMutualSlot = slot + period;
}

function isStale(gracePeriods: i32 = 0): bool {
  if (isSink || !tree.hasRoute()) return !isSink;
  if (isOpen) return tree.staleBeats >= STALE_BEATS_IN_SESSION + i32(tree.hops);
  return (
    max(tree.staleBeats - i32(tree.hops) + 1 - STALE_PERIODS, tree.silentBeats - SILENT_PERIODS_TO_SEARCH) >=
    gracePeriods
  );
}

/** After any change of the session's state, the route or the clock. */
export function update(): void {
  if (session.isOpen() !== isOpen) {
    isOpen = !isOpen;
    if (isOpen) openSession();
    else closeSession();
  }
  const isLost = isStale() || !networkClock.isSynchronised() || !session.isKnown();
  if (!isLost) rest.putOff();
  const restChangesAt = rest.update();
  currentMode = rest.isResting ? Mode.DutyCycle : isOpen ? Mode.Session : isLost ? Mode.Searching : Mode.DutyCycle;
  const awaitsEdge =
    networkClock.isSynchronised() && session.stage() !== session.Stage.Planned && !session.isPastEdge();
  const edgeAt = awaitsEdge ? networkClock.toLocal(i64(session.edgeS) * session.tickHz) : NEVER;
  startTimer(edgeTimer, min(edgeAt, restChangesAt), onEdge);
}

function onEdge(): void {
  update();
  onChange();
}

function openSession(): void {
  sessionBeats = 0;
  wantsSession = false;
  watch.clear();
  member.beginSession();
  tree.setStaleBeats(
    tree.silentBeats >= SILENT_PERIODS_TO_CHECK ? STALE_BEATS_IN_SESSION - BEATS_TO_REFRESH + tree.hops : 0,
  );
  beatWithin(session.tickHz >> 1);
}

function closeSession(): void {
  beatsToWait = BEATS_TO_REFRESH;
  // An epoch now takes up to a period for each hop.
  tree.setStaleBeats(-i32(tree.hops));
  syncInterval.relax();
  startTimer(beatTimer, now() + periodTicks, onBeat);
}

/** Passes on a new state without waiting for the beat. */
export function spreadNews(): void {
  update();
  if (isOpen) beatWithin(session.tickHz >> 2);
}

function beatWithin(ticks: i64): void {
  startTimer(beatTimer, now() + i64(randomBelow(u32(ticks) << pace.doublings)), onBeat);
}

export function hasEstimates(): bool {
  return sessionBeats >= beatsToWait;
}

function onBeat(): void {
  const isInSession = currentMode === Mode.Session;
  const beatTicks = pace.beat();
  startTimer(
    beatTimer,
    now() + (isInSession ? (beatTicks >> 1) + i64(randomBelow(u32(beatTicks))) : periodTicks),
    onBeat,
  );
  if (isInSession) beatInSession();
  else beatInDutyCycle();
  onSinkBeat();
  update();
  neighbours.beat(currentMode !== Mode.DutyCycle);
  onChange();
}

function beatInSession(): void {
  // Children come and go while the tree forms, and each slot of theirs costs a beacon in every period.
  if (++sessionBeats === beatsToWait)
    for (let at: usize = 0; at < usize(AirLimit.PeriodSlots / 8); at++) store<u8>(childSlots + at, 0);
  isBeaconDue = true;
  syncInterval.hurry();
  if (isSink && sessionBeats % BEATS_PER_EPOCH === 0) tree.advanceEpoch();
  // The plan is made for the tree as it was reported.
  if (isStale() || session.stage() === session.Stage.Called) tree.chooseParent(isStale(), member.isConfirmed());
  tree.beat();
  const parent = neighbours.indexOf(tree.parent);
  isCheckDue = parent >= 0 && neighbours.at(parent).tries < CHECKS_OF_A_PARENT && 2 * sessionBeats >= beatsToWait;
  const isReady = hasEstimates() && !isCheckDue && networkClock.isSynchronised();
  if (isReady || session.stage() !== session.Stage.Called) member.pursue();
}

function beatInDutyCycle(): void {
  if (isSink) {
    tree.advanceEpoch();
    return;
  }
  const parentChanges = tree.parentChanges;
  if (isStale(PERIODS_TO_LISTEN)) tree.chooseParent(true, false);
  tree.beat();
  if (parentChanges !== tree.parentChanges || !member.isMember) askForSession();
}

/** A session that has been called will do. */
function askForSession(): void {
  if (session.stage() === session.Stage.Closing) wantsSession = true;
}

export function takeBeacon(): u32 {
  const to = isBeaconDue ? BROADCAST : isCheckDue ? tree.parent : NOBODY;
  if (!isBeaconDue) isCheckDue = false;
  isBeaconDue = false;
  return to;
}

/** One in its own slot, for motes that search; one in each slot of its children; and checks. */
export function findBeacon(from: u32, beacon: Beacon): void {
  if (!tree.hasRoute()) return;
  const searchSlot = hal.config(Setting.WakeSlot) + period * ownAddress;
  beacon.offer(listeningSlotFrom(from, searchSlot, hal.config(Setting.SearchBeaconSlots)), BROADCAST, Urgency.Routine);
  for (let slot = from; slot <= beacon.slot; slot++) {
    const bit = slot % period;
    if ((u32(load<u8>(childSlots + usize(bit >> 3))) & (1 << (bit & 7))) !== 0)
      beacon.offer(slot, BROADCAST, Urgency.Downstream);
  }
  if (watch.suspect !== NOBODY)
    beacon.offer(listeningSlotFrom(from, watch.suspectWakeSlot, period), watch.suspect, Urgency.Check);
  if (isSink) return;
  const parentSlot = listeningSlotFrom(from, tree.parentWakeSlot, period);
  // A check also tells the parent of this child's slot.
  if (wantsSession || tree.silentBeats >= SILENT_PERIODS_TO_CHECK || tree.staleBeats >= STALE_PERIODS_TO_CHECK)
    beacon.offer(parentSlot, tree.parent, Urgency.Check);
  else if (IS_MUTUAL && parentSlot <= lastMutualSlot) beacon.offer(parentSlot, BROADCAST, Urgency.Routine);
}

export function writeHeader(header: usize, isBroadcast: bool): void {
  if (isBroadcast) sequence++;
  store<u8>(header, sequence);
  writeU16(header + 1, tree.cost);
  writeU16(header + 3, tree.parent);
  store<u8>(header, tree.hops, 5);
  writeU16(header + 6, tree.epoch);
  store<u8>(header, (pace.doublings << 1) | u32(wantsSession), 8);
  session.write(header + usize(STATE_OFFSET));
}

export function hearHeader(header: usize, from: u32, wakeSlot: u32, isBroadcast: bool): void {
  const state = header + usize(STATE_OFFSET);
  const oldNumber = session.number();
  if (session.hear(state)) {
    if (session.number() !== oldNumber) wantsSession = false;
    // A list is void from the session after its own on, even if the mote slept through that.
    if (session.number() !== oldNumber && session.isPastEdge()) member.beginSession();
    else if (session.stage() !== session.Stage.Called && list.version !== i32(session.number()) && list.version !== 0)
      member.beginSession();
    spreadNews();
  }
  if (readU16(header + 3) === ownAddress) {
    const bit = wakeSlot % period;
    store<u8>(childSlots + usize(bit >> 3), u32(load<u8>(childSlots + usize(bit >> 3))) | (1 << (bit & 7)));
    if ((load<u8>(header, 8) & 1) !== 0 && readU16(state) >> 2 === session.number()) askForSession();
  }
  if (isBroadcast) hearNeighbour(header, from, wakeSlot);
  update();
}

function hearNeighbour(header: usize, from: u32, wakeSlot: u32): void {
  pace.hear(load<u8>(header, 8) >> 1);
  watch.noteExchange(from, wakeSlot, true);
  if (readU16(header + 1) !== neighbours.NO_COST && tree.leadOf(readU16(header + 6)) > 0) rest.putOff();
  const index = neighbours.hear(
    from,
    load<u8>(header),
    readU16(header + 1),
    currentMode !== Mode.DutyCycle,
    tree.parent,
  );
  if (index < 0) return;
  const neighbour = neighbours.at(index);
  neighbour.wakeSlot = u16(wakeSlot);
  neighbour.cost = u16(readU16(header + 1));
  neighbour.hops = load<u8>(header, 5);
  neighbour.epoch = u16(readU16(header + 6));
  tree.hear(neighbour, readU16(header + 3));
}

export function onChecked(address: u32, failedTries: u32, wasAcked: bool): void {
  neighbours.noteTries(address, failedTries + u32(wasAcked), u32(wasAcked));
  if (wasAcked) tree.noteSignOf(address);
  if (watch.noteCheck(address, wasAcked)) askForSession();
}

export function noteExchange(address: u32, wakeSlot: u32, worked: bool): void {
  if (address !== tree.parent) watch.noteExchange(address, wakeSlot, worked);
  else if (worked) tree.noteSignOf(address);
}

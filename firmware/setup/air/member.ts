// A mote's own business in a session: report until the gateway has it all, then fetch the list, chunk by chunk.

import { TraceEvent } from "../../abi/interface";
import { Planner } from "../../abi/planner";
import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { readU16, readU32, writeU16 } from "../../os/bytes";
import { doNothing } from "../../os/callback";
import { now } from "../../os/clock";
import { randomBelow } from "../../os/random";
import { createTimer, startTimer } from "../../os/timer";
import { goesToSink, isSink, ownAddress } from "../../routing/rounds";
import * as list from "./list";
import * as neighbours from "./neighbours";
import * as post from "./post";
import * as session from "./session";
import * as tree from "./tree";
import * as walk from "./walk";

const PROBES_BEFORE_A_SHORT_WALK: i32 = 5;

const reportsLinks: bool = i32(hal.config(Setting.Planner)) >= Planner.Dsf;
const timer = createTimer();
let onChange: () => void = doNothing;
/** On the gateway, what takes the messages that come up. */
let deliver: (message: usize, length: i32) => void = (): void => {};

let isAsking: bool = false;
/** `tree.parentChanges` as of the last report, and as of the last one that the gateway confirmed. */
let reported: u32 = 0;
let confirmed: u32 = u32.MAX_VALUE;
/** In this stage. Each spreads the next request wider, since requests that come too fast crowd out the answers. */
let requests: i32 = 0;
let probesSent: i32 = 0;
/** The gateway knows that this mote has its list. */
let isSignedOff: bool = false;
/** The gateway's plan has this mote in it. */
export let isMember: bool = false;

export function start(changeHandler: () => void): void {
  onChange = changeHandler;
}

export function deliverTo(gateway: (message: usize, length: i32) => void): void {
  deliver = gateway;
}

export function beginSession(): void {
  confirmed = u32.MAX_VALUE;
  probesSent = 0;
  isSignedOff = false;
  isMember = false;
  list.clear();
}

export function isConfirmed(): bool {
  return confirmed === tree.parentChanges;
}

function hasBusiness(): bool {
  if (isSink || !session.isOpen() || !tree.hasRoute()) return false;
  return session.stage() === session.Stage.Called ? !isConfirmed() : !isSignedOff;
}

/** Each beat, once the mote knows enough to report. */
export function pursue(): void {
  if (!isAsking && hasBusiness()) {
    requests = 0;
    askWithin(0);
  }
}

function askWithin(leastTicks: i64): void {
  isAsking = true;
  const spreads = min(++requests, session.MOST_SPREADS);
  startTimer(timer, now() + leastTicks + i64(spreads) * i64(randomBelow(u32(session.spreadTicks()))), ask);
}

function ask(): void {
  isAsking = false;
  if (!hasBusiness()) return;
  // Time for the answer, at some 30 ms a hop.
  askWithin((i64(8 + tree.hops) * session.tickHz) >> 5);
  if (session.stage() === session.Stage.Called) {
    reported = tree.parentChanges;
    sendUp(post.draft, draftReport());
  } else {
    fetch();
  }
  onChange();
}

function fetch(): void {
  writeU16(post.beginDraft(post.Kind.Fetch, ownAddress), list.version === 0 ? list.received : 0xffff);
  sendUp(post.draft, post.CONTENT + 2);
}

/** Returns its length. */
export function draftReport(): i32 {
  let at = post.beginDraft(post.Kind.Report, ownAddress);
  const parent = neighbours.indexOf(tree.parent);
  writeU16(at, hal.config(Setting.WakeSlot));
  writeU16(at + 2, tree.parent);
  store<u8>(at, parent < 0 ? 0 : min<u32>(neighbours.at(parent).chance >> 4, 255), 4);
  store<u8>(at, u32(neighbours.isCrowded), 5);
  at += 6;
  for (let index = 0; reportsLinks && index < neighbours.count; index++) {
    const neighbour = neighbours.at(index);
    if (neighbour.beats === 0) continue;
    writeU16(at, neighbour.address);
    store<u8>(at, min<u32>(neighbour.inChance >> 4, 255), 2);
    at += 3;
  }
  return i32(at - post.draft);
}

function sendUp(message: usize, length: i32): void {
  if (length === 0) return;
  if (isSink) deliver(message, length);
  else post.send(message, length, tree.parent);
}

export function hear(message: usize, length: i32, from: u32): void {
  if (!session.isOpen() || !post.isCurrent(message, length)) return;
  const kind = post.kindOf(message);
  const content = post.contentOf(message);
  if (kind <= post.Kind.Fetch) {
    // A message that comes back to where it began has met a loop.
    if (post.moteOf(message) === ownAddress) return;
    if (kind !== post.Kind.Walk) post.rememberWay(post.moteOf(message), from);
    sendUp(message, length);
  } else if (kind === post.Kind.Probe) {
    if (!goesToSink && length > post.CONTENT + 2)
      sendUp(post.draft, walk.extend(readU16(content) !== 0, content + 2, length - post.CONTENT - 2));
  } else if (post.moteOf(message) !== ownAddress) {
    post.send(message, length, post.wayBackTo(post.moteOf(message)));
  } else if (kind === post.Kind.Receipt) {
    if (list.version !== 0) isSignedOff = true;
    else if (load<u8>(content) !== 0) confirmed = reported;
    else if (!goesToSink) sendUp(post.draft, walk.extend(++probesSent > PROBES_BEFORE_A_SHORT_WALK, 0, 0));
  } else if (list.version === 0 && length >= post.CONTENT + 6 && i32(readU16(content)) === list.received) {
    takeChunk(content, message + usize(length));
  }
}

function takeChunk(content: usize, end: usize): void {
  for (let word = content + 6; word + 4 <= end; word += 4) list.append(readU32(word));
  if (list.complete(readU16(content + 2), session.number())) {
    isMember = readU16(content + 4) !== 0;
    if (isMember) hal.trace(TraceEvent.Joined, tree.parent, tree.hops);
  }
  // For the next chunk, or to say that it has them all.
  fetch();
}

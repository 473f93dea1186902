// The sink's side of set-up over the air: it calls sessions, hears reports, plans, and hands out the lists.

import { TraceEvent } from "../../abi/interface";
import { Planner } from "../../abi/planner";
import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { arenaMark, releaseTo } from "../../os/arena";
import { readU16, writeU16, writeU32 } from "../../os/bytes";
import { LocalTicks, NEVER, now } from "../../os/clock";
import { deadlineSlots, ownAddress } from "../../routing/rounds";
import { Lists } from "../../schedule/lists";
import { planNetwork } from "../../schedule/planners";
import { listeningSlotFrom } from "../../schedule/slots";
import { Words } from "../../schedule/words";
import * as networkClock from "../../sync/network-clock";
import * as air from "../air";
import * as list from "../air/list";
import * as member from "../air/member";
import * as post from "../air/post";
import * as session from "../air/session";
import * as roster from "./roster";
import { listTasks } from "./task-lists";

const CHUNK_WORDS: i32 = (post.MAX_MESSAGE_BYTES - post.CONTENT - 6) >> 2;
// The sink can answer about this many motes a second through collisions.
const MOTES_PER_SECOND: i32 = 24;
// How long nothing new must come before a stage ends: when all are in, and when some may yet come.
const BEATS_WHEN_COMPLETE: i32 = 3;
const BEATS_WHEN_MISSING: i32 = 20;
const MOST_ROUNDS_BETWEEN_SESSIONS: i64 = 32;

const period: u32 = hal.config(Setting.PeriodSlots);
const slotTicks: i64 = hal.config(Setting.SlotTicks);
const spreadQuarters: u32 = max(2, (4 * roster.size) / MOTES_PER_SECOND);

let mark: usize = 0;
/** The session that the roster belongs to. */
let rosterNumber: u32 = 0;
let lists = changetype<Lists>(0);
let hasFetched = changetype<Words>(0);
let waitingCount: i32 = 0;
let memberCount: i32 = 0;
let deepestHops: i32 = 0;
/** The longest that a beacon takes down the tree under the duty cycle. */
let floodSlots: u32 = 4 * period;

let quietBeats: i32 = 0;
let quietSince: LocalTicks = 0;
let firstRequestAt: LocalTicks = NEVER;
let stageBeats: i32 = 0;
let closedAt: LocalTicks = 0;
let roundsBetweenSessions: i64 = 0;

export function start(): void {
  air.serveAsSink(onBeat);
  member.deliverTo(onMessage);
}

function secondsFromNow(ticks: i64): u32 {
  return u32((networkClock.now() + ticks) / session.tickHz) + 1;
}

function announce(stage: session.Stage, edgeS: u32): void {
  session.announce(stage, edgeS, spreadQuarters);
  if (stage === session.Stage.Called) hal.trace(TraceEvent.SessionCalled, 0, 0);
  if (stage === session.Stage.Closing) hal.trace(TraceEvent.SessionClosing, edgeS + 1 - secondsFromNow(0), 0);
  stageBeats = 0;
  firstRequestAt = NEVER;
  noteNews();
  air.spreadNews();
}

function noteNews(): void {
  quietBeats = 0;
  quietSince = now();
}

/** As of the last plan. */
function missingCount(): i32 {
  return roster.size - 1 - memberCount;
}

function hasBeenQuiet(isComplete: bool): bool {
  // However the motes keep changing their minds, a stage must end.
  if (stageBeats > 400 + 2 * roster.size) return true;
  if (isComplete) return quietBeats >= BEATS_WHEN_COMPLETE;
  // The longer motes have been asking, the longer they wait between requests.
  const spreadTicks = session.spreadTicks();
  const patienceTicks = max(
    3 * spreadTicks,
    min(quietSince - firstRequestAt, i64(2 * session.MOST_SPREADS) * spreadTicks),
  );
  // A mote's first session takes it longer than a later one takes the gateway.
  const awaitsNewcomers = session.startS !== 0 && missingCount() > 0;
  return (
    quietBeats >= BEATS_WHEN_MISSING + deepestHops / 8 + (awaitsNewcomers ? air.BEATS_TO_ESTIMATE : 0) &&
    now() - quietSince > patienceTicks
  );
}

function onBeat(): void {
  if (!session.isKnown()) {
    // A sink that has rebooted first listens for where the others have got to.
    const hasRebooted = hal.config(Setting.HasRebooted) !== 0;
    if (hasRebooted && now() <= 3 * i64(period) * slotTicks) return;
    if (hasRebooted) session.skipNumbers();
    announce(session.Stage.Called, 0);
  } else if (!session.isOpen()) {
    callIfWanted();
  } else if (networkClock.isSynchronised()) {
    serveSession();
  }
}

function callIfWanted(): void {
  const isWanted = air.wantsSession || rosterNumber !== session.number();
  const hasWaited = now() - closedAt >= roundsBetweenSessions * i64(deadlineSlots) * slotTicks;
  if (!isWanted || !hasWaited || session.stage() !== session.Stage.Closing || !networkClock.isSynchronised()) return;
  // Lost beacons hold the call up at one hop in six. Motes that are in no plan may hang on below the deepest that is,
  // and have joined at a hop a period at the most.
  const periodTicks = i64(period) * slotTicks;
  const unknownHops = min(i64(missingCount()), (now() - closedAt) / periodTicks);
  const sparePeriods = 1 + (i64(deepestHops) + 5 * unknownHops) / 6;
  announce(session.Stage.Called, secondsFromNow(i64(floodSlots) * slotTicks + sparePeriods * periodTicks));
}

function openRoster(): void {
  if (rosterNumber === session.number()) return;
  if (mark === 0) mark = arenaMark();
  releaseTo(mark);
  roster.open();
  rosterNumber = session.number();
  lists = changetype<Lists>(0);
}

function serveSession(): void {
  if (session.stage() === session.Stage.Closing) return;
  if (session.stage() === session.Stage.Planned && rosterNumber !== session.number()) {
    // It rebooted, and the plan is gone.
    announce(session.Stage.Called, 0);
    return;
  }
  openRoster();
  stageBeats++;
  if (air.hasEstimates()) quietBeats++;
  if (session.stage() === session.Stage.Called) {
    if (hasBeenQuiet(roster.completeCount === roster.size - 1)) plan();
  } else if (hasBeenQuiet(waitingCount === 0)) {
    const isFirst = session.startS === 0;
    announce(session.Stage.Closing, secondsFromNow((i64(12 + deepestHops) * session.tickHz) >> 2));
    closedAt = now();
    if (isFirst) hal.trace(TraceEvent.StartAnnounced, session.startS, 0);
  }
}

function plan(): void {
  roster.addReport(ownAddress, post.contentOf(post.draft), member.draftReport() - post.CONTENT);
  roster.findMembers();
  const survey = roster.toSurvey();
  const planner = i32(hal.config(Setting.Planner));
  lists = planner >= Planner.Dsf ? planNetwork(survey, planner) : listTasks(survey);
  hasFetched = Words.zeroed(roster.size);
  measureTree();

  list.clear();
  for (let cursor = lists.cursorAt(ownAddress, 0); cursor !== 0; cursor = Lists.after(cursor))
    list.append(Lists.wordAt(cursor));
  list.complete(lists.lengthOf(ownAddress), session.number());
  announce(session.Stage.Planned, 0);
}

function measureTree(): void {
  const membersBefore = memberCount;
  memberCount = 0;
  deepestHops = 0;
  floodSlots = 0;
  for (let mote = 0; mote < roster.size; mote++) {
    if (!roster.isMember(mote) || mote === i32(ownAddress)) continue;
    memberCount++;
    deepestHops = max(deepestHops, roster.hopsOf(mote));
    let slots = period;
    for (let child = mote; roster.hopsOf(child) > 1; child = roster.parentOf(child)) {
      const heardIn = roster.wakeSlotOf(roster.parentOf(child));
      slots += listeningSlotFrom(heardIn + 1, roster.wakeSlotOf(child), period) - heardIn;
    }
    floodSlots = max(floodSlots, slots);
  }
  waitingCount = memberCount;
  // Sessions that find the same number of motes were called in vain, so they come ever less often.
  roundsBetweenSessions =
    memberCount === membersBefore ? min(2 * roundsBetweenSessions + 1, MOST_ROUNDS_BETWEEN_SESSIONS) : 0;
}

function onMessage(message: usize, length: i32): void {
  const mote = i32(post.moteOf(message));
  const content = post.contentOf(message);
  const kind = post.kindOf(message);
  if (mote >= roster.size) return;
  firstRequestAt = min(firstRequestAt, now());
  if (kind === post.Kind.Fetch) {
    if (rosterNumber === session.number() && changetype<usize>(lists) !== 0) serveFetch(mote, readU16(content));
    return;
  }
  if (session.stage() !== session.Stage.Called) return;
  openRoster();
  noteNews();
  if (kind === post.Kind.Walk) {
    roster.addWalk(content, length - post.CONTENT);
    return;
  }
  roster.addReport(mote, content, length - post.CONTENT);
  sendReceipt(mote);
}

function sendReceipt(mote: i32): void {
  store<u8>(post.beginDraft(post.Kind.Receipt, mote), u32(roster.isComplete(mote)));
  post.send(post.draft, post.CONTENT + 1, post.wayBackTo(mote));
}

function serveFetch(mote: i32, from: i32): void {
  if (from === 0xffff) {
    if (hasFetched[mote] === 0 && roster.isMember(mote)) waitingCount--;
    hasFetched[mote] = 1;
    sendReceipt(mote);
    return;
  }
  noteNews();
  const chunk = post.beginDraft(post.Kind.Chunk, mote);
  writeU16(chunk, from);
  writeU16(chunk + 2, min(lists.lengthOf(mote), 0xffff));
  writeU16(chunk + 4, u32(roster.isMember(mote)));
  let words = 0;
  for (let cursor = lists.cursorAt(mote, from); cursor !== 0 && words < CHUNK_WORDS; cursor = Lists.after(cursor)) {
    writeU32(chunk + usize(6 + 4 * words++), Lists.wordAt(cursor));
  }
  post.send(post.draft, post.CONTENT + 6 + 4 * words, post.wayBackTo(mote));
}

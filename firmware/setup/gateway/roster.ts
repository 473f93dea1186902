// What the motes have reported in this session, by address.

import { Chance } from "../../abi/planner";
import { Setting } from "../../abi/settings";
import * as hal from "../../hal";
import { reserve } from "../../os/arena";
import { copyBytes, readU16 } from "../../os/bytes";
import { goesToSink, ownAddress } from "../../routing/rounds";
import { Survey } from "../../schedule/survey";
import { Words } from "../../schedule/words";
import { MAX_NEIGHBOURS } from "../air/neighbours";

export const size: i32 = hal.config(Setting.RosterSize);
const walkStops: i32 = i32(hal.config(Setting.WalkHops)) + 1;
const REPORT_HEADER_BYTES: i32 = 6;
const REPORT_BYTES: i32 = REPORT_HEADER_BYTES + 3 * MAX_NEIGHBOURS;
// A few checks cannot tell a link that is weaker than this from bad luck.
const WEAKEST_PARENT: i32 = Chance.Certain / 16;

let reports: usize = 0;
let reportBytes = changetype<Words>(0);
let walks: usize = 0;
let walkBytes = changetype<Words>(0);
/** By address: hops to the sink along the reported parents, plus one; 0 for a mote that is not a member. */
let depths = changetype<Words>(0);
/** The motes that it has everything from, the sink aside. */
export let completeCount: i32 = 0;

export function open(): void {
  reports = reserve(u64(size) * u64(REPORT_BYTES));
  reportBytes = Words.zeroed(size);
  walks = reserve(u64(size) * u64(2 * walkStops));
  walkBytes = Words.zeroed(size);
  depths = Words.zeroed(size);
  completeCount = 0;
}

function reportOf(mote: i32): usize {
  return reports + usize(mote * REPORT_BYTES);
}

export function isComplete(mote: i32): bool {
  return reportBytes[mote] > 0 && (goesToSink || walkBytes[mote] > 0);
}

function count(mote: i32, wasComplete: bool): void {
  if (!wasComplete && isComplete(mote) && mote !== i32(ownAddress)) completeCount++;
}

export function addReport(mote: i32, content: usize, length: i32): void {
  if (length < REPORT_HEADER_BYTES || length > REPORT_BYTES) return;
  const wasComplete = isComplete(mote);
  copyBytes(reportOf(mote), content, length);
  reportBytes[mote] = length;
  count(mote, wasComplete);
}

export function addWalk(path: usize, length: i32): void {
  const source = i32(readU16(path));
  if (length < 2 || length > 2 * walkStops || source >= size) return;
  const wasComplete = isComplete(source);
  copyBytes(walks + usize(source * 2 * walkStops), path, length);
  walkBytes[source] = length;
  count(source, wasComplete);
}

export function wakeSlotOf(mote: i32): u32 {
  return readU16(reportOf(mote));
}

export function parentOf(mote: i32): i32 {
  return readU16(reportOf(mote) + 2);
}

export function hopsOf(mote: i32): i32 {
  return depths[mote] - 1;
}

export function isMember(mote: i32): bool {
  return mote < size && depths[mote] > 0;
}

/** Members are the motes whose parents lead to the sink. */
export function findMembers(): void {
  depths[ownAddress] = 1;
  for (let hasGrown = true; hasGrown; ) {
    hasGrown = false;
    for (let mote = 0; mote < size; mote++) {
      if (isMember(mote) || reportBytes[mote] === 0 || !isMember(parentOf(mote))) continue;
      depths[mote] = depths[parentOf(mote)] + 1;
      hasGrown = true;
    }
  }
}

/** In 256ths: the share of `from`'s beacons that `at` gets; -1 if it does not list it. */
function heardAt(at: i32, from: i32): i32 {
  const report = reportOf(at);
  for (let entry = REPORT_HEADER_BYTES; entry + 3 <= reportBytes[at]; entry += 3) {
    if (i32(readU16(report + usize(entry))) === from) return i32(load<u8>(report + usize(entry), 2)) + 1;
  }
  return -1;
}

function isCrowded(mote: i32): bool {
  return load<u8>(reportOf(mote), 5) !== 0;
}

/** Beacons and checks lose about a tenth each way to collisions, which planned frames do not meet. */
function withoutCollisions(chance: i32): i32 {
  return min<i32>(chance + (chance >> 2), Chance.Certain);
}

function addLinks(survey: Survey, mote: i32): void {
  const report = reportOf(mote);
  const parent = mote === i32(ownAddress) ? -1 : parentOf(mote);
  // A parent has proved itself by acks, however poor the link.
  if (parent >= 0)
    survey.addLink(mote, parent, max<i32>(withoutCollisions(i32(load<u8>(report, 4)) << 4), WEAKEST_PARENT), true);
  for (let entry = REPORT_HEADER_BYTES; entry + 3 <= reportBytes[mote]; entry += 3) {
    const other = i32(readU16(report + usize(entry)));
    if (other === parent || other === mote || !isMember(other)) continue;
    const back = heardAt(mote, other);
    const out = heardAt(other, mote);
    // A full table says nothing by leaving a mote out.
    const chance = ((out >= 0 ? out : isCrowded(other) ? back : 0) * back) >> 4;
    survey.addLink(mote, other, withoutCollisions(chance), false);
  }
}

export function toSurvey(): Survey {
  const survey = Survey.create(size, size * (MAX_NEIGHBOURS + 1), goesToSink ? 0 : size * walkStops);
  for (let mote = 0; mote < size; mote++) {
    if (!isMember(mote)) {
      survey.addNode(mote, 1, false, false);
      continue;
    }
    survey.addNode(mote, wakeSlotOf(mote), mote === i32(ownAddress), isCrowded(mote));
    addLinks(survey, mote);
    const path = walks + usize(mote * 2 * walkStops);
    let stops = 0;
    // A walk ends before a mote that is missing.
    while (2 * stops < walkBytes[mote] && isMember(readU16(path + usize(2 * stops)))) stops++;
    for (let stop = 0; stops > 1 && stop < stops; stop++) survey.addStop(mote, readU16(path + usize(2 * stop)));
  }
  return survey;
}

// Dynamic switch-based forwarding (Gu and He, SenSys 2007), for the least delay above a floor of delivery.
// Motes are settled outward from the sink, by the delay that they would have on perfect links.

import { Chance } from "../abi/planner";
import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { NO_ITEM } from "./buckets";
import { Heap } from "./heap";
import { Lists } from "./lists";
import { MAX_CANDIDATES, Sequence, SURE } from "./sequence";
import { Survey } from "./survey";
import { Words } from "./words";

/** By node, for a packet that it has just received. A delivery of 0 marks one that is not settled yet. */
let delivery = changetype<Words>(0);
let delay = changetype<Words>(0);
let sequence = changetype<Sequence>(0);
let byArrival = changetype<Heap>(0);
let byWait = changetype<Heap>(0);
let chosenLinks = changetype<Words>(0);

/** That one of the MAC's tries gets through. */
function chanceOverRetries(chance: i32): i32 {
  let misses = SURE;
  for (let tries = min<u32>(hal.config(Setting.Retries), 40) + 1; tries > 0; tries--)
    misses = (misses * i64(Chance.Certain - chance)) / Chance.Certain;
  return i32(SURE - misses);
}

/** In 16ths of a slot. A receiver that sleeps early may be gone after one try, so each further try costs a period. */
function retryDelay(survey: Survey, link: i32): i32 {
  if (hal.config(Setting.SpreadTicks) === 0) return 0;
  const chance = max(survey.chance[link], 1);
  return i32((16 * i64(survey.period) * i64(Chance.Certain - chance)) / chance);
}

function delayOver(survey: Survey, link: i32, readyWakeSlot: i32): i32 {
  return 16 * waitFor(survey, survey.to[link], readyWakeSlot) + retryDelay(survey, link);
}

/** Appends the forwarders for a packet that is ready in a slot in which a node of `readyWakeSlot` would listen. */
function appendSet(survey: Survey, lists: Lists, node: i32, readyWakeSlot: i32): void {
  byArrival.size = 0;
  for (let link = survey.linksFrom.first(node); link !== NO_ITEM; link = survey.linksFrom.after(link)) {
    const other = survey.to[link];
    if (!survey.isUsable(link) || delivery[other] === 0) continue;
    byArrival.push(delayOver(survey, link, readyWakeSlot) + delay[other], link);
  }
  const count = min(byArrival.size, MAX_CANDIDATES);
  for (let rank = 0; rank < count; rank++) {
    const link = byArrival.pop();
    byWait.push(waitFor(survey, survey.to[link], readyWakeSlot) * MAX_CANDIDATES + rank, link);
  }
  sequence.count = 0;
  for (let rank = 0; rank < count; rank++) {
    chosenLinks[rank] = byWait.pop();
    const other = survey.to[chosenLinks[rank]];
    sequence.add(
      chanceOverRetries(survey.chance[chosenLinks[rank]]),
      delivery[other],
      delayOver(survey, chosenLinks[rank], readyWakeSlot) + delay[other],
    );
  }
  sequence.choose(i64(hal.config(Setting.DeliveryFloorQ16)) << 4);
  lists.append(node, popcnt(sequence.members));
  for (let rank = 0; rank < count; rank++) {
    if ((sequence.members & (1 << rank)) !== 0) lists.append(node, survey.hopTo(survey.to[chosenLinks[rank]]));
  }
}

/**
 * Hops within one slot cost no time, so they would draw all packets into one chain that shares the air. Receivers that
 * sleep early cannot carry that, so there such a hop counts as a period.
 */
function waitFor(survey: Survey, node: i32, readyWakeSlot: i32): i32 {
  const slots = (survey.wakeSlot[node] - readyWakeSlot + survey.period) % survey.period;
  return slots === 0 && hal.config(Setting.SpreadTicks) !== 0 ? survey.period : slots;
}

export function planDsf(survey: Survey): Lists {
  const order = Words.zeroed(survey.nodeCount + 1);
  // Each hop adds a little, so that of two equal delays the one with fewer tries wins.
  survey.distances(
    (known: Survey, link: i32): i32 =>
      4 * delayOver(known, link, known.wakeSlot[known.from[link]]) + (known.triesOf(link) >> 6),
    order,
  );
  delivery = Words.zeroed(survey.nodeCount);
  delay = Words.zeroed(survey.nodeCount);
  sequence = Sequence.create();
  byArrival = Heap.withCapacity(survey.nodeCount);
  byWait = Heap.withCapacity(MAX_CANDIDATES);
  chosenLinks = Words.zeroed(MAX_CANDIDATES);
  const lists = Lists.empty(survey.nodeCount);
  for (let rank = 0; order[rank] !== NO_ITEM; rank++) {
    const node = order[rank];
    if (survey.isSink[node] !== 0) {
      delivery[node] = i32(SURE);
      continue;
    }
    appendSet(survey, lists, node, survey.wakeSlot[node]);
    delivery[node] = max(sequence.delivery, 1);
    // A hop costs a 16th of a slot, so that a detour that saves no time is not taken.
    delay[node] = sequence.meanDelay + 1;
  }
  // A mote's own packets are ready as the round begins, and may go to any neighbour.
  for (let rank = 0; order[rank] !== NO_ITEM; rank++) {
    for (let plan = 0; plan < survey.planCount && survey.isSink[order[rank]] === 0; plan++) {
      appendSet(survey, lists, order[rank], i32((i64(plan) * i64(survey.deadline)) % i64(survey.period)) + 1);
    }
  }
  return lists;
}

// DDF, as we define it: a mote's candidates are the neighbours whose own expected tries to the sink are at least
// half a try fewer than its own. A packet goes to whichever wakes first.

import { NO_ITEM } from "./buckets";
import { Heap } from "./heap";
import { Lists } from "./lists";
import { ONE_TRY, Survey } from "./survey";
import { Words } from "./words";

const MAX_CANDIDATES: i32 = 32;

export function planDdf(survey: Survey): Lists {
  const tries = survey.triesToSink(Words.zeroed(survey.nodeCount + 1));
  const lists = Lists.empty(survey.nodeCount);
  const byCost = Heap.withCapacity(survey.nodeCount);
  const byWakeSlot = Heap.withCapacity(MAX_CANDIDATES);
  const candidates = Words.zeroed(MAX_CANDIDATES);
  for (let node = 0; node < survey.nodeCount; node++) {
    byCost.size = 0;
    for (let link = survey.linksFrom.first(node); link !== NO_ITEM; link = survey.linksFrom.after(link)) {
      const other = survey.to[link];
      if (survey.isUsable(link) && tries[other] <= tries[node] - ONE_TRY / 2)
        byCost.push(tries[other] + survey.triesOf(link), other);
    }
    const count = min(byCost.size, MAX_CANDIDATES);
    for (let rank = 0; rank < count; rank++) {
      candidates[rank] = byCost.pop();
      byWakeSlot.push(survey.wakeSlot[candidates[rank]] * MAX_CANDIDATES + rank, candidates[rank]);
    }
    for (let rank = 0; rank < count; rank++) candidates[rank] = byWakeSlot.pop();
    for (let set = 0; set <= survey.planCount; set++) {
      lists.append(node, count);
      for (let rank = 0; rank < count; rank++) lists.append(node, survey.hopTo(candidates[rank]));
    }
  }
  return lists;
}

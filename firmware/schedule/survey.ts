import { Chance } from "../abi/planner";
import { Setting } from "../abi/settings";
import * as hal from "../hal";
import { reserve } from "../os/arena";
import { Buckets, NO_ITEM } from "./buckets";
import { Heap } from "./heap";
import { Words } from "./words";

export const UNREACHED: i32 = i32.MAX_VALUE;
/** Expected tries are counted in 256ths. */
export const ONE_TRY: i32 = 256;

/** What motes can find out about their network, for the planners that choose routes. Nodes are addresses. */
@unmanaged
export class Survey {
  nodeCount: i32 = 0;
  linkCount: i32 = 0;
  walkStopCount: i32 = 0;
  period: i32 = 0;
  deadline: i32 = 0;
  planCount: i32 = 0;

  wakeSlot!: Words;
  isSink!: Words;
  /** It has more neighbours than it could list. */
  isCrowded!: Words;
  /** By link. One that is not usable only says that the two disturb each other. */
  from!: Words;
  to!: Words;
  chance!: Words;
  private usable!: Words;
  linksFrom!: Buckets;
  linksTo!: Buckets;
  /** By source: where its walk lies in `walkNode`, and how many stops it has. */
  walkStart!: Words;
  walkStops!: Words;
  walkNode!: Words;

  static create(nodeCount: i32, mostLinks: i32, mostWalkStops: i32): Survey {
    const survey = changetype<Survey>(reserve(offsetof<Survey>()));
    survey.nodeCount = nodeCount;
    survey.period = hal.config(Setting.PeriodSlots);
    survey.deadline = hal.config(Setting.DeadlineSlots);
    survey.planCount = hal.config(Setting.PlanCount);
    survey.wakeSlot = Words.zeroed(nodeCount);
    survey.isSink = Words.zeroed(nodeCount);
    survey.isCrowded = Words.zeroed(nodeCount);
    survey.from = Words.zeroed(mostLinks);
    survey.to = Words.zeroed(mostLinks);
    survey.chance = Words.zeroed(mostLinks);
    survey.usable = Words.zeroed(mostLinks);
    survey.linksFrom = Buckets.empty(nodeCount, mostLinks);
    survey.linksTo = Buckets.empty(nodeCount, mostLinks);
    survey.walkStart = Words.zeroed(nodeCount);
    survey.walkStops = Words.zeroed(nodeCount);
    survey.walkNode = Words.zeroed(mostWalkStops);
    return survey;
  }

  addNode(node: i32, wakeSlot: i32, isSink: bool, isCrowded: bool): void {
    this.wakeSlot[node] = wakeSlot;
    this.isSink[node] = i32(isSink);
    this.isCrowded[node] = i32(isCrowded);
  }

  /** The link to a parent is usable however weak it is, since the mote has no better one. */
  addLink(from: i32, to: i32, chance: i32, isToParent: bool): void {
    const link = this.linkCount++;
    this.from[link] = from;
    this.to[link] = to;
    this.chance[link] = chance;
    this.usable[link] = i32(isToParent || chance >= Chance.Usable);
    this.linksFrom.add(from, link);
    this.linksTo.add(to, link);
  }

  /** A walk's stops come together, from its source on. */
  addStop(source: i32, node: i32): void {
    if (this.walkStops[source] === 0) this.walkStart[source] = this.walkStopCount;
    this.walkStops[source] += 1;
    this.walkNode[this.walkStopCount++] = node;
  }

  isUsable(link: i32): bool {
    return this.usable[link] !== 0;
  }

  triesOf(link: i32): i32 {
    return (ONE_TRY * Chance.Certain) / this.chance[link];
  }

  /** A word of a list. */
  hopTo(node: i32): u32 {
    return (this.wakeSlot[node] << 16) | node;
  }

  /** The node's first listening slot in a round that follows that plan. */
  activeSlot(node: i32, plan: i32): i32 {
    const slotsGone = i32((i64(plan) * i64(this.deadline)) % i64(this.period));
    return ((this.wakeSlot[node] - 1 - slotsGone + this.period) % this.period) + 1;
  }

  /**
   * Dijkstra's search from the sinks. Returns each node's least sum of `weightOf` over usable links, and fills
   * `order` with the nodes that have a path, nearest first, then `NO_ITEM`.
   */
  distances(weightOf: (survey: Survey, link: i32) => i32, order: Words): Words {
    const distance = Words.zeroed(this.nodeCount);
    const isDone = Words.zeroed(this.nodeCount);
    const heap = Heap.withCapacity(this.nodeCount + this.linkCount);
    for (let node = 0; node < this.nodeCount; node++) {
      distance[node] = this.isSink[node] !== 0 ? 0 : UNREACHED;
      if (this.isSink[node] !== 0) heap.push(0, node);
    }
    let done = 0;
    while (heap.size > 0) {
      const node = heap.pop();
      if (isDone[node] !== 0) continue;
      isDone[node] = 1;
      order[done++] = node;
      for (let link = this.linksTo.first(node); link !== NO_ITEM; link = this.linksTo.after(link)) {
        if (!this.isUsable(link)) continue;
        const through = i32(min(i64(distance[node]) + i64(weightOf(this, link)), i64(UNREACHED - 1)));
        if (through >= distance[this.from[link]]) continue;
        distance[this.from[link]] = through;
        heap.push(through, this.from[link]);
      }
    }
    order[done] = NO_ITEM;
    return distance;
  }

  /** Expected tries to the nearest sink. */
  triesToSink(order: Words): Words {
    return this.distances((survey: Survey, link: i32): i32 => survey.triesOf(link), order);
  }
}

import { Chance } from "../../abi/planner";
import { reserve } from "../../os/arena";
import { NO_ITEM } from "../buckets";
import { Heap } from "../heap";
import { Survey, UNREACHED } from "../survey";
import { Words } from "../words";

// More choices than this at one mote add to the planning and not to the yield.
const MAX_WAYS_ON: i32 = 20;
export const ANY_ORIGIN: i32 = -1;

/**
 * Where packets can be, and the ways on from there. With tree traffic all packets are alike, and a stop is a node.
 * With walks a stop is a place on one walk.
 */
@unmanaged
export class Stops {
  count: i32 = 0;
  wayCount: i32 = 0;
  areWalks: bool = false;
  /** By node. Within a slot, packets only go on to a node of a lower rank, whose turns come later. */
  rank!: Words;
  /** By stop. */
  node!: Words;
  origin!: Words;
  isSource!: Words;
  isEnd!: Words;
  /** By stop, and one more for the end of the last. */
  firstWay!: Words;
  /** By way. */
  from!: Words;
  to!: Words;
  chance!: Words;

  static of(survey: Survey, hasWalks: bool): Stops {
    const stops = changetype<Stops>(reserve(offsetof<Stops>()));
    stops.areWalks = hasWalks;
    stops.count = hasWalks ? survey.walkStopCount : survey.nodeCount;
    const mostWays = hasWalks ? stops.count : min(survey.linkCount, MAX_WAYS_ON * stops.count);
    stops.rank = Words.zeroed(survey.nodeCount);
    stops.node = Words.zeroed(stops.count);
    stops.origin = Words.zeroed(stops.count);
    stops.isSource = Words.zeroed(stops.count);
    stops.isEnd = Words.zeroed(stops.count);
    stops.firstWay = Words.zeroed(stops.count + 1);
    stops.from = Words.zeroed(mostWays);
    stops.to = Words.zeroed(mostWays);
    stops.chance = Words.zeroed(mostWays);
    if (hasWalks) stops.addWalks(survey);
    else stops.addNodes(survey);
    return stops;
  }

  private addWay(from: i32, to: i32, chance: i32): void {
    this.from[this.wayCount] = from;
    this.to[this.wayCount] = to;
    this.chance[this.wayCount++] = chance;
  }

  private addNodes(survey: Survey): void {
    const order = Words.zeroed(survey.nodeCount + 1);
    const tries = survey.triesToSink(order);
    for (let rank = 0; order[rank] !== NO_ITEM; rank++) this.rank[order[rank]] = rank;
    const byCost = Heap.withCapacity(survey.nodeCount);
    for (let node = 0; node < survey.nodeCount; node++) {
      this.node[node] = node;
      this.origin[node] = ANY_ORIGIN;
      this.isEnd[node] = survey.isSink[node];
      this.isSource[node] = i32(survey.isSink[node] === 0 && tries[node] !== UNREACHED);
      byCost.size = 0;
      for (
        let link = survey.linksFrom.first(node);
        link !== NO_ITEM && this.isSource[node] !== 0;
        link = survey.linksFrom.after(link)
      ) {
        if (survey.isUsable(link) && tries[survey.to[link]] !== UNREACHED)
          byCost.push(tries[survey.to[link]] + survey.triesOf(link), link);
      }
      for (let kept = 0; kept < MAX_WAYS_ON && byCost.size > 0; kept++) {
        const link = byCost.pop();
        this.addWay(node, survey.to[link], survey.chance[link]);
      }
      this.firstWay[node + 1] = this.wayCount;
    }
  }

  private addWalks(survey: Survey): void {
    for (let source = 0; source < survey.nodeCount; source++) {
      this.rank[source] = source;
      const first = survey.walkStart[source];
      for (let stop = first; stop < first + survey.walkStops[source]; stop++) {
        this.node[stop] = survey.walkNode[stop];
        this.origin[stop] = source;
        this.isSource[stop] = i32(stop === first);
        this.isEnd[stop] = i32(stop === first + survey.walkStops[source] - 1);
        if (this.isEnd[stop] === 0)
          this.addWay(stop, stop + 1, chanceBetween(survey, survey.walkNode[stop], survey.walkNode[stop + 1]));
        this.firstWay[stop + 1] = this.wayCount;
      }
    }
  }
}

/** A walk has shown that its links can be used. */
function chanceBetween(survey: Survey, from: i32, to: i32): i32 {
  let link = survey.linksFrom.first(from);
  while (link !== NO_ITEM && survey.to[link] !== to) link = survey.linksFrom.after(link);
  return link !== NO_ITEM && survey.isUsable(link) ? survey.chance[link] : Chance.Usable;
}

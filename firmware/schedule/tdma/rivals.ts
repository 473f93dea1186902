import { reserve } from "../../os/arena";
import { NO_ITEM } from "../buckets";
import { Survey } from "../survey";
import { Words } from "../words";

// Beyond this, two receivers' senders are not neighbours, and each is at least 3 hops from the other receiver.
// That leaves room for frames that disturb a mote although they are too weak for it to read.
const HOPS_THAT_DISTURB: i32 = 3;

/** The receivers that may not use a slot at the same time as a given one. Each list is found when first asked for. */
@unmanaged
export class Rivals {
  private survey!: Survey;
  private lists!: Words;
  private overlaps!: Words;
  private isRivalOf!: Words;
  private queue!: Words;
  private seenBy!: Words;

  static of(survey: Survey): Rivals {
    const rivals = changetype<Rivals>(reserve(offsetof<Rivals>()));
    rivals.survey = survey;
    rivals.lists = Words.zeroed(survey.nodeCount);
    rivals.overlaps = Words.zeroed(survey.nodeCount);
    rivals.isRivalOf = Words.zeroed(survey.nodeCount);
    rivals.queue = Words.zeroed(survey.nodeCount);
    rivals.seenBy = Words.zeroed(survey.nodeCount);
    return rivals;
  }

  /** The node itself and its rivals, then `NO_ITEM`. */
  around(node: i32): Words {
    if (this.lists[node] === 0) this.lists[node] = i32(changetype<usize>(this.find(node)));
    return changetype<Words>(usize(this.lists[node]));
  }

  /**
   * For each of `around`, in 256ths: the share of their rivals that the two have in common. Rivals that are not each
   * other's can use the same time, so a block takes only that share of a rival's slot.
   */
  overlapsOf(node: i32): Words {
    if (this.overlaps[node] !== 0) return changetype<Words>(usize(this.overlaps[node]));
    const own = this.around(node);
    let count = 0;
    for (; own[count] !== NO_ITEM; count++) this.isRivalOf[own[count]] = node + 1;
    const overlaps = Words.zeroed(count);
    for (let index = 0; index < count; index++) {
      const theirs = this.around(own[index]);
      let common = 0;
      let all = count;
      for (let at = 0; theirs[at] !== NO_ITEM; at++) {
        if (this.isRivalOf[theirs[at]] === node + 1) common++;
        else all++;
      }
      overlaps[index] = (common << 8) / all;
    }
    this.overlaps[node] = i32(changetype<usize>(overlaps));
    return overlaps;
  }

  private visit(node: i32, other: i32, count: i32): i32 {
    if (this.seenBy[other] === node + 1) return count;
    this.seenBy[other] = node + 1;
    this.queue[count] = other;
    return count + 1;
  }

  private find(node: i32): Words {
    const survey = this.survey;
    let count = this.visit(node, node, 0);
    for (let hop = 0, next = 0; hop < HOPS_THAT_DISTURB; hop++) {
      for (const end = count; next < end && count < survey.nodeCount; next++) {
        const near = this.queue[next];
        for (let link = survey.linksFrom.first(near); link !== NO_ITEM; link = survey.linksFrom.after(link))
          count = this.visit(node, survey.to[link], count);
        for (let link = survey.linksTo.first(near); link !== NO_ITEM; link = survey.linksTo.after(link))
          count = this.visit(node, survey.from[link], count);
      }
    }
    // Between motes that could not list all their neighbours, hops say nothing of distance.
    for (let other = 0; survey.isCrowded[node] !== 0 && other < survey.nodeCount; other++) {
      if (survey.isCrowded[other] !== 0) count = this.visit(node, other, count);
    }
    let kept = 0;
    for (let index = 0; index < count; index++) {
      if (survey.wakeSlot[this.queue[index]] === survey.wakeSlot[node]) this.queue[kept++] = this.queue[index];
    }
    const list = Words.zeroed(kept + 1);
    list.copy(this.queue, kept);
    list[kept] = NO_ITEM;
    return list;
  }
}

import { reserve } from "../os/arena";
import { Heap } from "./heap";
import { Words } from "./words";

/** Gives each item one period within its window, so that the fullest period holds as few as possible. */
@unmanaged
export class Windows {
  count: i32 = 0;
  /** By item: the answer of `balance`. */
  chosen!: Words;
  private opens!: Words;
  private closes!: Words;
  private byOpening!: Words;
  private heap!: Heap;

  static withCapacity(capacity: i32): Windows {
    const windows = changetype<Windows>(reserve(offsetof<Windows>()));
    windows.chosen = Words.zeroed(capacity);
    windows.opens = Words.zeroed(capacity);
    windows.closes = Words.zeroed(capacity);
    windows.byOpening = Words.zeroed(capacity);
    windows.heap = Heap.withCapacity(capacity);
    return windows;
  }

  /** Items are numbered as they are added. Both ends belong to the window. */
  add(firstPeriod: i32, lastPeriod: i32): void {
    this.opens[this.count] = firstPeriod;
    this.closes[this.count++] = lastPeriod;
  }

  /** Needs at least one item. Returns how many the fullest period holds. */
  balance(): i32 {
    let lastClose = 0;
    this.heap.size = 0;
    for (let item = 0; item < this.count; item++) {
      this.heap.push(this.opens[item], item);
      lastClose = max(lastClose, this.closes[item]);
    }
    for (let rank = 0; rank < this.count; rank++) this.byOpening[rank] = this.heap.pop();

    // The least cap is seldom far above an even spread: gallop up from there, then bisect.
    let tooLow = (this.count - 1) / (lastClose - this.opens[this.byOpening[0]] + 1);
    let enough = tooLow + 1;
    for (let stride = 1; !this.sweep(enough); stride <<= 1) {
      tooLow = enough;
      enough += stride;
    }
    let chosenFits: bool = true;
    while (enough - tooLow > 1) {
      const cap = (tooLow + enough) >> 1;
      chosenFits = this.sweep(cap);
      if (chosenFits) enough = cap;
      else tooLow = cap;
    }
    if (!chosenFits) this.sweep(enough);
    return enough;
  }

  /** Admits up to `cap` waiting items per period, earliest window end first. False if one is stranded. */
  private sweep(cap: i32): bool {
    const waiting = this.heap;
    waiting.size = 0;
    let opened = 0;
    for (let period = 0; opened < this.count || waiting.size > 0; period++) {
      if (waiting.size === 0) period = max(period, this.opens[this.byOpening[opened]]);
      for (; opened < this.count && this.opens[this.byOpening[opened]] <= period; opened++) {
        waiting.push(this.closes[this.byOpening[opened]], this.byOpening[opened]);
      }
      for (let admitted = 0; admitted < cap && waiting.size > 0; admitted++) {
        const item = waiting.pop();
        if (this.closes[item] < period) return false;
        this.chosen[item] = period;
      }
    }
    return true;
  }
}

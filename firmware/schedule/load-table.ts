import { reserve } from "../os/arena";
import { Buckets, NO_ITEM } from "./buckets";
import { Problem } from "./problem";
import { Words } from "./words";

/** How many tasks each node receives in each of its listening slots (a "cell"), kept up as stops move. */
@unmanaged
export class LoadTable {
  stopsByCell!: Buckets;
  /** Cells with no load are left out. */
  cellsByLoad!: Buckets;
  private problem!: Problem;
  private load!: Words;
  private topLoad: i32 = 0;

  /** Counts the schedule that `problem` holds. */
  static of(problem: Problem): LoadTable {
    const cellCount = i64(problem.periodCount()) * i64(problem.nodeCount);
    const table = changetype<LoadTable>(reserve(offsetof<LoadTable>()));
    table.problem = problem;
    table.load = Words.zeroed(cellCount);
    table.stopsByCell = Buckets.empty(cellCount, problem.stopCount);
    table.cellsByLoad = Buckets.empty(problem.taskCount + 1, cellCount);
    for (let stop = problem.stopCount - 1; stop >= 0; stop--) {
      if (problem.slot[stop] !== 0) table.enter(stop);
    }
    return table;
  }

  peak(): i32 {
    while (this.topLoad > 0 && this.cellsByLoad.first(this.topLoad) === NO_ITEM) this.topLoad--;
    return this.topLoad;
  }

  loadOf(cell: i32): i32 {
    return this.load[cell];
  }

  /** The load of the cell that the stop would be in, so many periods later. */
  loadAfterShift(stop: i32, periods: i32): i32 {
    return this.load[this.cellOf(stop) + periods * this.problem.nodeCount];
  }

  shift(stop: i32, periods: i32): void {
    const cell = this.cellOf(stop);
    this.stopsByCell.remove(cell, stop);
    this.changeLoad(cell, -1);
    this.problem.slot[stop] += periods * this.problem.period;
    this.enter(stop);
  }

  private cellOf(stop: i32): i32 {
    return this.problem.periodOf(this.problem.slot[stop]) * this.problem.nodeCount + this.problem.node[stop];
  }

  private enter(stop: i32): void {
    const cell = this.cellOf(stop);
    this.stopsByCell.add(cell, stop);
    this.changeLoad(cell, 1);
  }

  private changeLoad(cell: i32, change: i32): void {
    const before = this.load[cell];
    const after = before + change;
    if (before > 0) this.cellsByLoad.remove(before, cell);
    if (after > 0) this.cellsByLoad.add(after, cell);
    this.load[cell] = after;
    this.topLoad = max(this.topLoad, after);
  }
}

// Decides whether what clients saw of some registers could have come from one copy of each.

import { RunError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";

export type Consistency = "linearizable" | "sequential";

export interface Operation {
  /** One client's operations do not overlap, except after one that never ended. */
  readonly client: number;
  readonly key: string;
  /** The value that it found. With `writes` too, it is a compare-and-swap that succeeded. */
  reads?: string;
  /** A value that it knows it did not find: a compare-and-swap that failed. */
  missed?: string;
  writes?: string;
  readonly began: number;
  /** Infinity while the client has no answer. It may then take effect at any later time, or never. */
  ended: number;
}

/** What a register holds before its first write. */
export const UNWRITTEN = "";

const cellOf = (key: string, value: string): string => `${key.length}:${key}${value}`;

function add(counts: Map<string, number>, cell: string, change: number): void {
  counts.set(cell, (counts.get(cell) ?? 0) + change);
}

/** A depth-first search for a legal order, over how far each client has got. */
class Search {
  /** The operation that the deepest attempt could not place. */
  culprit?: Operation;
  private readonly lanes: Operation[][];
  private readonly placed: number[];
  private readonly values = new Map<string, string>();
  private readonly readsLeft = new Map<string, number>();
  private readonly writesLeft = new Map<string, number>();
  private readonly seen = new Set<string>();
  private endedLeft = 0;
  private fewestLeft = Number.POSITIVE_INFINITY;

  constructor(
    operations: readonly Operation[],
    private readonly keepsRealTime: boolean,
  ) {
    const lanes = new Map<number, Operation[]>();
    const unanswered: Operation[][] = [];
    for (const operation of operations.toSorted((a, b) => a.began - b.began)) {
      this.values.set(operation.key, UNWRITTEN);
      this.count(operation, 1);
      if (operation.ended === Number.POSITIVE_INFINITY) unanswered.push([operation]);
      else if (lanes.get(operation.client)?.push(operation) === undefined) lanes.set(operation.client, [operation]);
    }
    // An unanswered write that nobody can have noticed may as well never happen.
    const isNoticeable = ([{ key, writes }]: Operation[]): boolean =>
      writes !== undefined &&
      operations.some(
        (other) =>
          other.key === key && (other.reads === writes || (other.missed !== undefined && other.missed !== writes)),
      );
    this.lanes = [...lanes.values(), ...unanswered.filter(isNoticeable)];
    this.placed = this.lanes.map(() => 0);
  }

  succeeds(): boolean {
    const path: { lane: number; before: string; others: number[] }[] = [];
    for (let choices = this.choices(); this.endedLeft > 0; ) {
      const lane = choices.pop();
      if (lane !== undefined) {
        const operation = this.nextOf(lane) as Operation;
        path.push({ lane, before: this.values.get(operation.key) as string, others: choices });
        if (operation.writes !== undefined) this.values.set(operation.key, operation.writes);
        this.placed[lane]++;
        this.count(operation, -1);
        choices = this.choices();
        continue;
      }
      const last = path.pop();
      if (last === undefined) return false;
      const operation = this.lanes[last.lane][--this.placed[last.lane]];
      this.values.set(operation.key, last.before);
      this.count(operation, 1);
      choices = last.others;
    }
    return true;
  }

  private nextOf(lane: number): Operation | undefined {
    return this.lanes[lane][this.placed[lane]];
  }

  private count({ key, reads, writes, ended }: Operation, change: number): void {
    if (writes !== undefined) add(this.writesLeft, cellOf(key, writes), change);
    if (ended === Number.POSITIVE_INFINITY) return;
    this.endedLeft += change;
    if (reads !== undefined) add(this.readsLeft, cellOf(key, reads), change);
  }

  private fits({ key, reads, missed, writes, ended }: Operation): boolean {
    const value = this.values.get(key) as string;
    if ((reads !== undefined && reads !== value) || missed === value) return false;
    if (writes === undefined || writes === value) return true;
    // Overwriting a value that somebody has yet to read, and that nobody writes again, leads nowhere.
    const ownRead = Number(reads !== undefined && ended !== Number.POSITIVE_INFINITY);
    return (
      (this.readsLeft.get(cellOf(key, value)) ?? 0) === ownRead || (this.writesLeft.get(cellOf(key, value)) ?? 0) > 0
    );
  }

  /** The lanes whose next operation could come now, the likeliest last. */
  private choices(): number[] {
    let first: Operation | undefined;
    for (const lane of this.lanes.keys()) {
      const next = this.nextOf(lane);
      if (next !== undefined && next.ended < (first?.ended ?? Number.POSITIVE_INFINITY)) first = next;
    }
    if (this.endedLeft < this.fewestLeft) [this.fewestLeft, this.culprit] = [this.endedLeft, first];
    const choices: number[] = [];
    for (const lane of this.lanes.keys()) {
      const next = this.nextOf(lane);
      if (next === undefined || (this.keepsRealTime && next.began > (first?.ended ?? 0)) || !this.fits(next)) continue;
      // What changes nothing can never be better left for later.
      if (next.writes === undefined) return [lane];
      choices.push(lane);
    }
    if (choices.length > 1 && !this.isNew()) return [];
    return choices.sort((a, b) => (this.nextOf(b)?.ended ?? 0) - (this.nextOf(a)?.ended ?? 0) || 0);
  }

  private isNew(): boolean {
    const { size } = this.seen;
    if (size >= LIMITS.historyStates)
      throw new RunError(
        `the history checker gave up after ${withCommas(size)} states: use fewer clients or more keys`,
      );
    return this.seen.add(JSON.stringify([this.placed, ...this.values.values()])).size > size;
  }
}

/** Undefined if the history is consistent. Otherwise an operation at which every order gets stuck. */
export function findInconsistency(operations: readonly Operation[], consistency: Consistency): Operation | undefined {
  // Linearizability holds key by key. Sequential consistency does not, but it follows from it.
  const byKey = new Map<string, Operation[]>();
  for (const operation of operations)
    if (byKey.get(operation.key)?.push(operation) === undefined) byKey.set(operation.key, [operation]);
  for (const part of byKey.values()) {
    const inRealTime = new Search(part, true);
    if (inRealTime.succeeds()) continue;
    if (consistency === "linearizable") return inRealTime.culprit;
    const whole = new Search(operations, false);
    return whole.succeeds() ? undefined : whole.culprit;
  }
  return undefined;
}

export type Outcome = Pick<Operation, "reads" | "missed" | "writes">;

/** Records operations as they begin and end. */
export class History {
  private readonly operations = new Set<Operation>();
  // Several things can happen in one nanosecond, so the order is counted.
  private steps = 0;

  get size(): number {
    return this.operations.size;
  }

  /** Call what it returns with the outcome, or with `undefined` if the operation surely had no effect. */
  begin(client: number, key: string, intent: Outcome = {}): (outcome: Outcome | undefined) => void {
    const operation: Operation = { client, key, ...intent, began: this.steps++, ended: Number.POSITIVE_INFINITY };
    this.operations.add(operation);
    return (outcome): void => {
      if (outcome === undefined) this.operations.delete(operation);
      else Object.assign(operation, { reads: undefined, writes: undefined }, outcome, { ended: this.steps++ });
    };
  }

  /** What is wrong, or undefined. */
  violationOf(consistency: Consistency): string | undefined {
    const stuck = findInconsistency([...this.operations], consistency);
    if (stuck === undefined) return undefined;
    const what =
      stuck.writes === undefined
        ? `read of ${JSON.stringify(stuck.reads ?? `not ${stuck.missed}`)}`
        : `write of ${JSON.stringify(stuck.writes)}`;
    return `the history is not ${consistency === "sequential" ? "sequentially consistent" : consistency}: no order gets past P${stuck.client}'s ${what} at ${stuck.key}`;
  }
}

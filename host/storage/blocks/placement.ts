// Where a block's copies lie, and which worker reads it. Workers are counted from 0 here.

export const ASSIGNMENTS = ["round-robin", "local", "balanced"] as const;
export type Assignment = (typeof ASSIGNMENTS)[number];

export interface Placement {
  readonly workerCount: number;
  readonly copies: number;
  readonly label: string;
}

export function fnv1a32(text: string): number {
  let hash = 0x811c9dc5;
  for (const character of text) hash = Math.imul(hash ^ (character.codePointAt(0) as number), 0x01000193);
  return hash >>> 0;
}

/** The first `count` workers round the ring, from the one that has the block's first copy. */
export function ringOf({ workerCount, label }: Placement, block: number, count: number = workerCount): number[] {
  const first = fnv1a32(label + block) % workerCount;
  return Array.from({ length: count }, (_, step) => (first + step) % workerCount);
}

/**
 * Each block goes to the least loaded worker that it can reach, if others make room by moving to another of their copies.
 * For blocks of one size that gives the least peak. `loads` are what the workers have already, and grow.
 */
function levelled(holders: readonly (readonly number[])[], loads: number[], blockRows: number): number[] {
  const readers: number[] = [];
  /** By worker, then by the first holder, which decides all the others. */
  const blocksAt = loads.map(() => new Map<number, number[]>());
  for (const [block, own] of holders.entries()) {
    const cameFrom = new Map<number, { worker: number; blocks: number[] } | undefined>(
      own.map((worker) => [worker, undefined]),
    );
    let least = own[0];
    for (const worker of cameFrom.keys()) {
      if (loads[worker] < loads[least]) least = worker;
      for (const blocks of blocksAt[worker].values())
        for (const next of holders[blocks[0]] ?? []) if (!cameFrom.has(next)) cameFrom.set(next, { worker, blocks });
    }
    loads[least] += blockRows;
    for (let worker: number | undefined = least; worker !== undefined; worker = cameFrom.get(worker)?.worker) {
      const moved = cameFrom.get(worker)?.blocks.pop() ?? block;
      const [first] = holders[moved];
      if (blocksAt[worker].get(first)?.push(moved) === undefined) blocksAt[worker].set(first, [moved]);
      readers[moved] = worker;
    }
  }
  return readers;
}

function balanced(placement: Placement, rowCounts: readonly number[]): number[] {
  const holders = rowCounts.map((_, block) => ringOf(placement, block, placement.copies));
  // Only the last block can be shorter, so each of its copies is tried.
  const tries = (holders.pop() ?? []).map((last) => {
    const loads = Array.from({ length: placement.workerCount }, (_, worker) =>
      worker === last ? rowCounts[holders.length] : 0,
    );
    return { readers: [...levelled(holders, loads, rowCounts[0]), last], peak: Math.max(...loads) };
  });
  return tries.sort((a, b) => a.peak - b.peak)[0]?.readers ?? [];
}

/** By block, its reader. */
export function assign(assignment: Assignment, placement: Placement, rowCounts: readonly number[]): number[] {
  if (assignment === "balanced") return balanced(placement, rowCounts);
  return rowCounts.map((_, block) =>
    assignment === "local" ? ringOf(placement, block, 1)[0] : block % placement.workerCount,
  );
}

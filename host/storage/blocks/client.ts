// Files of rows, as blocks with several copies. A block never changes, but a later generation replaces it.

import { all, sleep, type Task } from "../../cluster/task.js";
import type { RpcPeer } from "../../coordination/rpc-peer.js";
import { type Placement, ringOf } from "./placement.js";

export interface BlockName {
  readonly file: string;
  readonly index: number;
  /** Of its writer's lock. A worker refuses an earlier one than it holds. */
  readonly generation: number;
}

export type BlockRequest =
  | { readonly kind: "put"; readonly name: BlockName; readonly rows: readonly unknown[] }
  | { readonly kind: "get"; readonly name: BlockName }
  | { readonly kind: "missing"; readonly names: readonly BlockName[] };

export interface Store {
  readonly workers: readonly number[];
  readonly copies: number;
  /** Hashed with a block's index, to place it. */
  readonly label?: string;
}

export type Peer = RpcPeer<{ readonly kind: string }, unknown>;

const BLOCKS_AT_ONCE = 16;

export function placementOf({ workers, copies, label = "blok" }: Store): Placement {
  return { workerCount: workers.length, copies, label };
}

export class BlockClient {
  constructor(
    private readonly peer: Peer,
    readonly store: Store,
  ) {}

  /** All the workers, from the one that should have its first copy. */
  ringOf(index: number): number[] {
    return ringOf(placementOf(this.store), index).map((place) => this.store.workers[place]);
  }

  /** Goes round the ring until it has its copies, or after a whole round `leastCopies`. False if it is fenced off. */
  *put(name: BlockName, rows: readonly unknown[], leastCopies: number = this.store.copies): Task<boolean> {
    const { peer, store } = this;
    const request: BlockRequest = { kind: "put", name, rows };
    for (const holders = new Set<number>(); ; yield* sleep(peer.port, 10 * peer.tripS)) {
      const untried = peer.likeliestFirst(this.ringOf(name.index)).filter((id) => !holders.has(id));
      while (holders.size < store.copies && untried.length > 0) {
        const asked = untried.splice(0, store.copies - holders.size);
        const answers = yield* all(asked.map((id) => peer.call<boolean>(id, request)));
        if (answers.includes(false)) return false;
        for (const id of asked.filter((_, place) => answers[place])) holders.add(id);
      }
      if (holders.size >= leastCopies) return true;
    }
  }

  /** Undefined if no worker that answers has it. */
  *get(name: BlockName): Task<readonly unknown[] | undefined> {
    const request: BlockRequest = { kind: "get", name };
    for (const id of this.peer.likeliestFirst(this.ringOf(name.index))) {
      const rows = yield* this.peer.call<unknown[] | null>(id, request);
      if (rows) return rows;
    }
    return undefined;
  }

  /** Cuts the rows into blocks. Where it settles for `leastCopies`, repair adds the rest. */
  *write(
    file: string,
    rows: readonly unknown[],
    blockRows: number,
    leastCopies?: number,
  ): Task<(BlockName & { rowCount: number })[]> {
    const blocks = Array.from({ length: Math.ceil(rows.length / blockRows) }, (_, index) =>
      rows.slice(index * blockRows, (index + 1) * blockRows),
    );
    const pending = blocks.entries();
    const putSome = function* (client: BlockClient): Task {
      for (const [index, block] of pending) yield* client.put({ file, index, generation: 0 }, block, leastCopies);
    };
    yield* all(Array.from({ length: BLOCKS_AT_ONCE }, () => putSome(this)));
    return blocks.map(({ length }, index) => ({ file, index, generation: 0, rowCount: length }));
  }
}

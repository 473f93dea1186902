// Primary-backup replication. A shard's primary holds its lock, whose file lists the replicas that have every write.

import { fnv1a32 } from "../../blocks/placement.js";

export interface Request {
  readonly type: "read" | "write";
  readonly client: number;
  /** Rises with each of its calls. */
  readonly number: number;
  readonly key: string;
  readonly value?: string;
  /** The longest log of this shard that the client has seen. */
  readonly seen: number;
  readonly isForwarded?: boolean;
}

/** The primary's log from `first` to its end. `epoch` is the generation of its lock. */
export interface Append {
  readonly type: "append";
  readonly shard: number;
  readonly epoch: number;
  readonly first: number;
  readonly entries: readonly Request[];
  readonly committed: number;
}

export type ReplicationMessage =
  | Request
  | Append
  /** Unless it `fits`, `length` is where the primary must begin. */
  | {
      readonly type: "appended";
      readonly shard: number;
      readonly epoch: number;
      readonly length: number;
      readonly fits: boolean;
    }
  | { readonly type: "done"; readonly number: number; readonly value: string; readonly seen: number };

export interface Group {
  readonly replicas: readonly number[];
  readonly shards: number;
  /** Writes travel to the primary, or the primary's role travels to the writer. */
  readonly writes: "remote" | "local";
  /** Local reads are sequentially consistent within one shard, and no further. */
  readonly reads: "local" | "primary";
  /** A cold standby only keeps the log. To take over, it must start and replay it. */
  readonly cold?: { readonly bootS: number; readonly replayPerS: number };
  /** What a second on a LAN comes to on this network. */
  readonly secondS: number;
}

export function lockPathOf(cell: string, shard: number): string {
  return `/ls/${cell}/shards/${shard}`;
}

/** From the contents of a shard's lock. */
export function inSyncOf(contents: string, { replicas }: Group): readonly number[] {
  return contents === "" ? replicas : contents.split(",").map(Number);
}

export function shardOf(key: string, { shards }: Pick<Group, "shards">): number {
  return fnv1a32(key) % shards;
}

// Storage workers on a cluster, and a lab's view of their disks.

import type { Cluster } from "../../cluster/cluster.js";
import { sumOf } from "../../cluster/lab.js";
import type { Store } from "../blocks/client.js";
import { blocksOn } from "../blocks/server.js";
import { StorageWorker, type WorkerMessage, type WorkerOptions } from "../mapreduce/worker.js";
import { watchBlocks } from "../watches/blocks.js";

export class WorkerRig {
  private readonly lives: StorageWorker[] = [];

  constructor(
    private readonly cluster: Cluster,
    readonly store: Store,
    options: WorkerOptions,
  ) {
    watchBlocks(cluster, store);
    for (const id of store.workers)
      cluster.start<WorkerMessage>(
        id,
        (port) => this.lives[this.lives.push(new StorageWorker(port, store, options)) - 1],
      );
  }

  total(count: "copiesMade" | "fencedPuts"): number {
    return sumOf(this.lives.map(({ blocks }) => blocks[count]));
  }

  /** By block, on the workers that count. */
  copiesOf(file: string, blockCount: number, counts = (id: number): boolean => this.cluster.isUp(id)): number[] {
    const copies = Array(blockCount).fill(0);
    for (const id of this.store.workers)
      for (const { name } of counts(id) ? blocksOn(this.cluster.diskOf(id)) : [])
        if (name.file === file) copies[name.index]++;
    return copies;
  }
}

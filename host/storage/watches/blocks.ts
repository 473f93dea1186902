// The invariants of the block store, judged from its messages and disks.

import type { Cluster } from "../../cluster/cluster.js";
import { outcomeKeyOf, type RpcMessage } from "../../coordination/rpc.js";
import type { BlockName, BlockRequest, Store } from "../blocks/client.js";
import { BLOCK, keyOf, type Stored } from "../blocks/server.js";

type Spoken = RpcMessage<BlockRequest, unknown>;

const describe = ({ index, file }: BlockName): string => `block ${index} of ${JSON.stringify(file)}`;

/** The workers that have that block, or a later generation of it, safely on disk. */
export function keepersOf(cluster: Cluster, { workers }: Store, name: BlockName): number[] {
  return workers.filter(
    (id) => (cluster.diskOf(id).readSafe<Stored>(keyOf(name))?.name.generation ?? -1) >= name.generation,
  );
}

export function watchBlocks(cluster: Cluster, store: Store): void {
  const reach = cluster.rareStatesNamed("spare_copy_dropped");
  for (const id of store.workers)
    cluster.diskOf(id).written.subscribe((key, value, before) => {
      if (!key.startsWith(BLOCK) || before === undefined) return;
      const [{ name }, later] = [before as Stored, (value as Stored | undefined)?.name];
      reach.spare_copy_dropped(later === undefined);
      if (later !== undefined)
        cluster.check(
          later.generation >= name.generation,
          () => `P${id} replaces ${describe(name)} with an earlier generation, so its rows are lost`,
        );
      else
        cluster.check(
          keepersOf(cluster, store, name).filter((other) => other !== id).length >= store.copies,
          () => `P${id} drops ${describe(name)} before ${store.copies} others have it safely on disk`,
        );
    });
  const puts = new Map<string, BlockName>();
  cluster.posted.subscribe(({ from, message: posted }) => {
    const message = posted as Spoken;
    if (message.type === "call" && message.request?.kind === "put")
      puts.set(outcomeKeyOf(message.caller, message.number), message.request.name);
    if (message.type !== "reply" || message.outcome?.status !== "done" || message.outcome.result !== true) return;
    const name = puts.get(outcomeKeyOf(message.caller, message.number));
    // A spare copy may have moved on already.
    if (name !== undefined)
      cluster.check(
        keepersOf(cluster, store, name).length > 0,
        () => `P${from} acknowledges ${describe(name)} before it is safely on any disk`,
      );
  });
}

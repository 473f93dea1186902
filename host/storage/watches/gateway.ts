// The invariants of the gateway tier: nothing is passed on or acknowledged before it is safe.

import type { Cluster } from "../../cluster/cluster.js";
import type { CellRig } from "../../coordination/labs/lock/rig.js";
import type { Store } from "../blocks/client.js";
import { blocksOf, manifestFrom, PATHS, type SinkMessage } from "../gateway/protocol.js";
import { keepersOf } from "./blocks.js";

export function watchGateway(cluster: Cluster, cell: CellRig, store: Store): void {
  let manifest = manifestFrom("");
  cell.onChanged((path) => {
    if (path !== PATHS.manifest) return;
    const next = manifestFrom(cell.nodeAt(path)?.contents ?? "");
    const [before, after] = [manifest, next].map(blocksOf);
    cluster.check(
      next.readingCount >= manifest.readingCount &&
        before.every(({ generation }, index) => after[index]?.generation === generation),
      "the manifest takes back blocks that it has listed, so their readings are lost",
    );
    for (const name of after.slice(before.length))
      cluster.check(
        keepersOf(cluster, store, name).length > 0,
        `the manifest lists block ${name.index} before it is safely on any disk`,
      );
    manifest = next;
  });
  cluster.posted.subscribe(({ from, message: posted }) => {
    const message = posted as SinkMessage;
    if (message.type === "kept")
      cluster.check(
        message.count <= manifest.readingCount,
        () => `P${from} acknowledges readings that the manifest does not count`,
      );
    else if (message.type === "readings")
      cluster.check(
        cluster.diskOf(from).readSafe(String(message.first + message.readings.length - 1)) !== undefined,
        "the sink offers a reading before it is safely on its disk",
      );
  });
}

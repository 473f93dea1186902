import type { Port } from "../../cluster/port.js";
import { startTask } from "../../cluster/task.js";
import type { Companion } from "../../coordination/labs/lock/rig.js";
import { isRpc, RpcPeer } from "../../coordination/rpc-peer.js";
import { BlockClient, type Store } from "../blocks/client.js";
import type { WorkerMessage } from "../mapreduce/worker.js";

export const BACKUP_FILE = "lock-service";
const BACKUPS_PER_EPOCH = 2 ** 20;

/** Beside a replica of the lock service: the master's database goes into one block, which each later backup replaces. */
export function backupsInto(
  store: Store,
  everyS: number,
  onSaved: (generation: number) => void,
): (port: Port) => Companion {
  return (port) => {
    const peer = new RpcPeer<{ kind: string }, unknown>(port);
    const blocks = new BlockClient(peer, store);
    let count = 0;
    return {
      backup: {
        everyS,
        save(state): void {
          const generation = state.epoch * BACKUPS_PER_EPOCH + ++count;
          startTask(
            blocks.put({ file: BACKUP_FILE, index: 0, generation }, [state]),
            (isSaved) => isSaved && onSaved(generation),
          );
        },
      },
      takes(from, message): boolean {
        if (isRpc(message)) peer.receive(from, message as WorkerMessage);
        return isRpc(message);
      },
    };
  };
}

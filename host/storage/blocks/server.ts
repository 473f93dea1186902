import type { Disk } from "../../cluster/port.js";
import { all, sleep, startTask, synced, type Task } from "../../cluster/task.js";
import type { BlockClient, BlockName, BlockRequest, Peer } from "./client.js";

export interface Stored {
  readonly name: BlockName;
  readonly rows: readonly unknown[];
}

export const BLOCK = "block/";
export const keyOf = ({ file, index }: BlockName): string => `${BLOCK}${index}/${file}`;

export function blocksOn(disk: Disk): Stored[] {
  return disk.keys(BLOCK).map((key) => disk.read(key) as Stored);
}

/** A worker's blocks. It sees to it that each is on the first workers of its ring that answer. */
export class BlockServer {
  copiesMade = 0;
  fencedPuts = 0;

  constructor(
    private readonly peer: Peer,
    private readonly client: BlockClient,
    repairEveryS: number,
  ) {
    startTask(this.keepRepairing(repairEveryS));
  }

  read(name: BlockName): readonly unknown[] | undefined {
    const stored = this.peer.port.disk.read<Stored>(keyOf(name));
    return stored?.name.generation === name.generation ? stored.rows : undefined;
  }

  *serve(request: BlockRequest): Task<unknown> {
    const { port } = this.peer;
    if (request.kind === "get") return this.read(request.name) ?? null;
    if (request.kind === "missing") return request.names.map((name) => this.generationOf(name) < name.generation);
    const { name, rows } = request;
    if (name.generation < this.generationOf(name)) {
      this.fencedPuts++;
      return false;
    }
    port.disk.write(keyOf(name), { name, rows });
    yield* synced(port);
    return true;
  }

  private generationOf(name: BlockName): number {
    return this.peer.port.disk.read<Stored>(keyOf(name))?.name.generation ?? -1;
  }

  private *keepRepairing(everyS: number): Task {
    const { port } = this.peer;
    for (;;) {
      yield* sleep(port, everyS * (0.5 + port.random()));
      yield* this.repair();
    }
  }

  private *repair(): Task {
    const { peer, client } = this;
    const { id: own, disk } = peer.port;
    const silent = new Set<number>();
    const holdersOf = ({ name }: Stored): number[] =>
      client
        .ringOf(name.index)
        .filter((id) => !silent.has(id))
        .slice(0, client.store.copies);
    // A worker that turns out silent moves its blocks on round the ring.
    for (let blocks = blocksOn(disk); blocks.length > 0; ) {
      const byHolder = new Map<number, Stored[]>();
      for (const block of blocks)
        for (const id of holdersOf(block))
          if (id !== own && byHolder.get(id)?.push(block) === undefined) byHolder.set(id, [block]);
      const areDone = yield* all([...byHolder].map(([id, due]) => this.supply(id, due)));
      const failed = [...byHolder].filter((_, place) => !areDone[place]);
      for (const [id] of failed) silent.add(id);
      const unsettled = new Set(failed.flatMap(([, due]) => due));
      // A spare copy goes only once all those ahead of it on the ring have theirs.
      for (const block of blocks)
        if (!unsettled.has(block) && !holdersOf(block).includes(own) && disk.read(keyOf(block.name)) === block)
          disk.write(keyOf(block.name), undefined);
      blocks = [...unsettled];
    }
  }

  /** False if that worker does not answer. */
  private *supply(id: number, blocks: readonly Stored[]): Task<boolean> {
    const request: BlockRequest = { kind: "missing", names: blocks.map(({ name }) => name) };
    const isMissing = yield* this.peer.call<boolean[]>(id, request);
    for (const block of blocks.filter((_, place) => isMissing?.[place])) {
      if ((yield* this.peer.call(id, { kind: "put", ...block })) === undefined) return false;
      this.copiesMade++;
    }
    return isMissing !== undefined;
  }
}

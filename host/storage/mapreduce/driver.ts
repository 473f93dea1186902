import { all, sleep, type Task } from "../../cluster/task.js";
import { type BlockClient, type BlockName, type Peer, placementOf } from "../blocks/client.js";
import { type Assignment, assign } from "../blocks/placement.js";
import { type Groups, inKeyOrder, type Row } from "./stage.js";
import type { MapResult, ReduceResult, TaskRequest } from "./worker.js";

/** A file's blocks, in their order. */
export type FileBlocks = readonly (BlockName & { readonly rowCount: number })[];

/** Runs stages on the workers. A task that times out goes to another, and so does one whose output is lost. */
export class Driver {
  /** Of the map tasks that ended, repeats included. */
  readonly costByWorker = new Map<number, number>();
  readonly counts = { localBlocks: 0, remoteBlocks: 0, shuffledValues: 0, repeatedTasks: 0 };

  constructor(
    private readonly peer: Peer,
    private readonly client: BlockClient,
  ) {}

  *run(stage: string, blocks: FileBlocks, assignment: Assignment): Task<Row[]> {
    const { peer, client, counts } = this;
    const { workers } = client.store;
    const run = `${peer.port.id}.${Math.floor(peer.port.random() * 2 ** 32)}`;
    const readers = assign(
      assignment,
      placementOf(client.store),
      blocks.map(({ rowCount }) => rowCount),
    );
    const outputAt: (number | undefined)[] = blocks.map(() => undefined);
    const answers: (Groups<Row> | undefined)[] = workers.map(() => undefined);
    const tried = new Set<string>();

    function* ask<Result>(id: number, task: string, request: TaskRequest): Task<Result | undefined> {
      counts.repeatedTasks += Number(tried.has(task));
      tried.add(task);
      return yield* peer.call<Result>(id, request);
    }
    const { costByWorker } = this;
    function* map(index: number, id: number): Task<boolean> {
      const { file, generation } = blocks[index];
      const result = yield* ask<MapResult | null>(id, `map ${index}`, {
        kind: "map",
        run,
        stage,
        block: { file, index, generation },
        partitionCount: workers.length,
      });
      if (!result) return false;
      outputAt[index] = id;
      costByWorker.set(id, (costByWorker.get(id) ?? 0) + result.cost);
      counts[result.isLocal ? "localBlocks" : "remoteBlocks"]++;
      counts.shuffledValues += result.valueCount;
      return true;
    }
    function* reduce(partition: number, id: number): Task<boolean> {
      const result = yield* ask<ReduceResult>(id, `reduce ${partition}`, {
        kind: "reduce",
        run,
        stage,
        partition,
        outputAt: [...outputAt] as number[],
      });
      answers[partition] = result?.groups;
      for (const at of result?.lostAt ?? []) lostAt.add(at);
      return result?.groups !== undefined;
    }

    const lostAt = new Set<number>();
    for (let pass = 0; answers.includes(undefined); pass++) {
      if (pass > 0) yield* sleep(peer.port, 10 * peer.tripS);
      yield* this.spread(outputAt, (index) => [workers[readers[index]], ...client.ringOf(index)], map);
      if (outputAt.includes(undefined)) continue;
      yield* this.spread(answers, (partition) => [...workers.slice(partition), ...workers.slice(0, partition)], reduce);
      for (const [index, id] of outputAt.entries()) if (lostAt.has(id as number)) outputAt[index] = undefined;
      lostAt.clear();
    }
    return inKeyOrder((answers as Groups<Row>[]).flat());
  }

  /** Gives each task that has no result to its first candidate that is not suspect. A worker does one at a time. */
  private *spread(
    results: readonly unknown[],
    candidatesOf: (task: number) => number[],
    attempt: (task: number, id: number) => Task<boolean>,
  ): Task {
    const tasksAt = new Map<number, number[]>();
    for (const task of results.keys()) {
      if (results[task] !== undefined) continue;
      const candidates = candidatesOf(task);
      const id = candidates.find((one) => !this.peer.isSuspect(one)) ?? candidates[0];
      if (tasksAt.get(id)?.push(task) === undefined) tasksAt.set(id, [task]);
    }
    function* inTurn([id, tasks]: [number, number[]]): Task {
      for (const task of tasks) if (!(yield* attempt(task, id))) return;
    }
    yield* all([...tasksAt].map(inTurn));
  }
}

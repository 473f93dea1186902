import type { Port, Process } from "../../cluster/port.js";
import { all, sleep, type Task } from "../../cluster/task.js";
import type { RpcMessage } from "../../coordination/rpc.js";
import { RpcPeer } from "../../coordination/rpc-peer.js";
import { BlockClient, type BlockName, type BlockRequest, type Peer, type Store } from "../blocks/client.js";
import { fnv1a32 } from "../blocks/placement.js";
import { BlockServer } from "../blocks/server.js";
import { type Groups, mapped, merged, type Row, reduced, type Stage } from "./stage.js";

/** `run` tells one run of a stage from all others. */
export type TaskRequest = { readonly run: string } & (
  | { readonly kind: "map"; readonly stage: string; readonly block: BlockName; readonly partitionCount: number }
  /** `outputAt` has the worker that mapped each block. */
  | {
      readonly kind: "reduce";
      readonly stage: string;
      readonly partition: number;
      readonly outputAt: readonly number[];
    }
  | { readonly kind: "shuffle"; readonly partition: number; readonly blocks: readonly number[] }
);

/** A map task answers null if it cannot find its block. */
export interface MapResult {
  readonly cost: number;
  readonly isLocal: boolean;
  readonly valueCount: number;
}

/** `lostAt` has the workers whose output it could not get. */
export interface ReduceResult {
  readonly groups?: Groups<Row>;
  readonly lostAt: readonly number[];
}

export interface WorkerOptions {
  /** By name. Every worker has the code. */
  readonly stages: ReadonlyMap<string, Stage>;
  /** Of a row from another worker. A local one costs 1. */
  readonly remoteCost: number;
  /** The time that a cost of 1 takes. */
  readonly costS: number;
  readonly repairEveryS: number;
}

export type WorkerMessage = RpcMessage<{ readonly kind: string }, unknown>;

const RUNS_KEPT = 8;

/** Holds blocks and runs tasks. What it has mapped is in memory, so a crash loses it. */
export class StorageWorker implements Process<WorkerMessage> {
  readonly blocks: BlockServer;
  private readonly peer: Peer;
  private readonly client: BlockClient;
  /** By run, block and partition. */
  private readonly outputs = new Map<string, Map<number, Groups[]>>();

  constructor(
    private readonly port: Port<WorkerMessage>,
    store: Store,
    private readonly options: WorkerOptions,
  ) {
    this.peer = new RpcPeer(port, (request) => this.serve(request as TaskRequest | BlockRequest));
    this.client = new BlockClient(this.peer, store);
    this.blocks = new BlockServer(this.peer, this.client, options.repairEveryS);
  }

  receive(from: number, message: WorkerMessage): void {
    this.peer.receive(from, message);
  }

  private *serve(request: TaskRequest | BlockRequest): Task<unknown> {
    if (request.kind === "map") return yield* this.map(request);
    if (request.kind === "reduce") return yield* this.reduce(request);
    if (request.kind !== "shuffle") return yield* this.blocks.serve(request);
    const parts = request.blocks.map((block) => this.outputs.get(request.run)?.get(block));
    return parts.includes(undefined) ? null : parts.map((part) => part?.[request.partition] ?? []);
  }

  private *map({ run, stage: name, block, partitionCount }: TaskRequest & { kind: "map" }): Task<MapResult | null> {
    const { outputs, options } = this;
    const stage = options.stages.get(name) as Stage;
    const local = this.blocks.read(block);
    const rows = local ?? (yield* this.client.get(block));
    if (rows === undefined) return null;
    const cost = rows.length * (local === undefined ? options.remoteCost : 1);
    yield* sleep(this.port, cost * options.costS);
    const partitions: Groups[] = [];
    let valueCount = 0;
    for (const [key, values] of mapped(stage, rows as Row[])) {
      const kept = stage.combine === undefined ? values : [stage.combine(key, values)];
      const partition = fnv1a32(String(key)) % partitionCount;
      partitions[partition] ??= [];
      partitions[partition].push([key, kept]);
      valueCount += kept.length;
    }
    outputs.set(run, (outputs.get(run) ?? new Map<number, Groups[]>()).set(block.index, partitions));
    if (outputs.size > RUNS_KEPT) outputs.delete([...outputs.keys()][0]);
    return { cost, isLocal: local !== undefined, valueCount };
  }

  private *reduce({ run, stage, partition, outputAt }: TaskRequest & { kind: "reduce" }): Task<ReduceResult> {
    const blocksAt = new Map(outputAt.map((id): [number, number[]] => [id, []]));
    for (const [block, id] of outputAt.entries()) blocksAt.get(id)?.push(block);
    const ask = ([id, blocks]: [number, number[]]): Task<Groups[] | null | undefined> =>
      this.peer.call<Groups[] | null>(id, { kind: "shuffle", run, partition, blocks } as TaskRequest);
    const fetched = yield* all([...blocksAt].map(ask));
    const lostAt = [...blocksAt.keys()].filter((_, place) => !fetched[place]);
    if (lostAt.length > 0) return { lostAt };
    const parts: Groups[] = [];
    for (const [place, blocks] of [...blocksAt.values()].entries())
      for (const [at, block] of blocks.entries()) parts[block] = fetched[place]?.[at] ?? [];
    return { groups: reduced(this.options.stages.get(stage) as Stage, merged(parts)), lostAt };
  }
}

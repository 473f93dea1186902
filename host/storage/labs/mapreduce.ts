import type { Cluster } from "../../cluster/cluster.js";
import { EVERY_FAULT } from "../../cluster/faults.js";
import { defineLab, type Lab, type LabValues, mostOf, setting, sumOf, type Trial } from "../../cluster/lab.js";
import { sleep, startTask, type Task } from "../../cluster/task.js";
import { RpcPeer } from "../../coordination/rpc-peer.js";
import { InputError, quote, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { looksNumeric } from "../../kernel/numbers.js";
import { BlockClient } from "../blocks/client.js";
import { ASSIGNMENTS } from "../blocks/placement.js";
import { Driver } from "../mapreduce/driver.js";
import { differences, METER_COLUMNS, MONTHS, meterRows, sumByRegion } from "../mapreduce/meters.js";
import { inOneProcess, type Row, type Stage } from "../mapreduce/stage.js";
import type { WorkerMessage } from "../mapreduce/worker.js";
import { WorkerRig } from "./workers.js";

const SETTINGS = {
  block_rows: setting.whole(100, 1, LIMITS.tableRows, "Rows of a block"),
  replicas: setting.whole(3, 1, 64, "Copies of a block"),
  assignment: setting.choice(
    ["balanced", ...ASSIGNMENTS.slice(0, 2)],
    "Who reads a block: any holder, for the least time; worker b mod workers; or the first holder",
  ),
  label: setting.text("blok", "Hashed with a block's number, to place it"),
  remote_cost: setting.real(3, 1, 1000, "Of a row from another worker; a local one costs 1"),
  task_cost: setting.real(50, 0, 1e6, "Added to the busiest worker's cost, to give time"),
  combiner: setting.flag(true, "Whether map tasks combine their values"),
  kill: setting.whole(0, 0, 63, "Workers that die for good in the middle of the job"),
};
type Values = LabValues<typeof SETTINGS>;

const COMMON = {
  nodes: setting.whole(4, 1, 64, "Workers"),
  nodesAlias: "workers",
  tolerates: EVERY_FAULT,
  totals: ["repeated_tasks", "copies_made"],
  processes({ nodes, replicas, kill }: Values): number {
    if (replicas > nodes) throw new InputError(`${replicas} replicas need as many workers, and there are ${nodes}`);
    if (kill >= nodes) throw new InputError("kill must leave a worker");
    return nodes + 1;
  },
};
const REPAIR_EVERY_TRIPS = 100;

/** A sum of fractions depends a little on its order. */
function isAlike(a: unknown, b: unknown): boolean {
  if (typeof a === "number" && typeof b === "number")
    return Object.is(a, b) || Math.abs(a - b) <= 1e-9 * Math.max(1, Math.abs(a));
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  return (
    Object.keys(a).length === Object.keys(b).length &&
    Object.entries(a).every(([key, value]) => isAlike(value, (b as Row)[key]))
  );
}

function startJob(cluster: Cluster, values: Values, stages: readonly Stage[], input: readonly Row[]): Trial {
  const { nodes, block_rows: blockRows, replicas: copies, label, assignment } = values;
  const blockCount = Math.ceil(input.length / blockRows);
  if (blockCount > LIMITS.fileBlocks)
    throw new InputError(
      `that makes ${withCommas(blockCount)} blocks, and the limit is ${withCommas(LIMITS.fileBlocks)}: raise block_rows`,
    );
  const expected = inOneProcess(stages, input);
  const store = { workers: cluster.take(nodes, "worker"), copies, label };
  const [driverId] = cluster.take(1, "driver");
  const tripS = 2 * (cluster.delayS + cluster.syncS);
  const mappingS = (input.length / nodes) * cluster.delayS + Math.ceil(blockCount / nodes) * 2 * tripS;
  const repairEveryS = Math.max(REPAIR_EVERY_TRIPS * tripS, mappingS / 4);
  const rig = new WorkerRig(cluster, store, {
    stages: new Map(
      stages.map((stage, place) => [
        String(place),
        values.combiner ? stage : { map: (row) => stage.map(row), reduce: (key, all) => stage.reduce(key, all) },
      ]),
    ),
    remoteCost: values.remote_cost,
    costS: cluster.delayS,
    repairEveryS,
  });
  let [answer, answeredAtS, storedBlocks, isWhole] = [input, null as number | null, 0, false];
  let driver: Driver;

  function* work(peer: RpcPeer<{ kind: string }, unknown>): Task {
    const client = new BlockClient(peer, store);
    driver = new Driver(peer, client);
    for (const place of stages.keys()) {
      // A job must go on with fewer workers than copies.
      const blocks = yield* client.write(String(place), answer, blockRows, place === 0 ? copies : 1);
      if (place === 0) {
        storedBlocks = sumOf(rig.copiesOf("0", blockCount));
        const doomed = store.workers
          .map((id) => [cluster.random(), id])
          .sort()
          .slice(0, values.kill);
        cluster.after(mappingS / 2, () => {
          for (const [, id] of doomed) cluster.destroy(id);
          const lost = rig.copiesOf("0", blockCount, (id) => !doomed.some(([, one]) => one === id)).indexOf(0);
          cluster.check(lost < 0, `block ${lost} is lost: all its copies were on workers that died`);
        });
      }
      answer = yield* driver.run(String(place), blocks, assignment);
    }
    answeredAtS = cluster.nowS;
    const wrong = [...Array(Math.max(answer.length, expected.length)).keys()].find(
      (row) => !isAlike(answer[row], expected[row]),
    );
    cluster.check(
      wrong === undefined,
      () =>
        `the answer has ${quote(answer[wrong as number])} where a single process gets ${quote(expected[wrong as number])}`,
    );
    const dueCopies = (): number => Math.min(copies, store.workers.filter((id) => cluster.isUp(id)).length);
    while (cluster.nowS < cluster.calmFromS || rig.copiesOf("0", blockCount).some((count) => count < dueCopies()))
      yield* sleep(peer.port, repairEveryS / 4);
    isWhole = true;
  }
  cluster.start<WorkerMessage>(driverId, (port) => {
    const peer = new RpcPeer<{ kind: string }, unknown>(port);
    startTask(work(peer));
    return peer;
  });
  return {
    busyS: stages.length * (mappingS * values.remote_cost + 10 * tripS) + repairEveryS,
    crashable: store.workers,
    isDone: () => isWhole,
    // Tasks that are done again and again are no progress.
    progress: () =>
      sumOf(stages.map((_, place) => rig.copiesOf(String(place), blockCount).filter((count) => count > 0).length)) +
      Math.min(stages.length * blockCount, driver.counts.localBlocks + driver.counts.remoteBlocks),
    answer: () => answer,
    finish: () => ({
      time: mostOf(driver.costByWorker.values()) + values.task_cost,
      total_work: sumOf(driver.costByWorker.values()),
      local_blocks: driver.counts.localBlocks,
      stored_blocks: storedBlocks,
      remote_blocks: driver.counts.remoteBlocks,
      shuffled_values: driver.counts.shuffledValues,
      repeated_tasks: driver.counts.repeatedTasks,
      copies_made: rig.total("copiesMade"),
      input_rows: input.length,
      answer_rows: answeredAtS === null ? null : answer.length,
      time_s: answeredAtS,
    }),
  };
}

export interface Job {
  readonly name?: string;
  /** Each takes the rows that the one before gives. */
  readonly stages: readonly Stage[];
  /** Those that the input must have. */
  readonly columns?: Readonly<Record<string, "number" | "any">>;
  /** The input, where no file is given. */
  rows?(seed: number): readonly Row[];
}

function checkColumns(input: readonly Row[], columns: NonNullable<Job["columns"]>): void {
  for (const [name, kind] of Object.entries(columns)) {
    const cells = input.flatMap((row) => row[name] ?? []);
    if (cells.length === 0)
      throw new InputError(`the input needs the columns ${Object.keys(columns).join(", ")}, and has no ${name}`);
    // One cell of text makes text of them all.
    if (kind === "number" && typeof cells[0] === "string")
      throw new InputError(
        `the column ${name} must hold only numbers, with no leading zeros, and has ${quote(cells.find((cell) => !looksNumeric(String(cell))) ?? cells[0])}`,
      );
  }
}

/** A lab that runs the job on a CSV file, and checks its answer. */
export function mapReduceLab({ name = "mapreduce", stages, columns = {}, rows }: Job): Lab {
  if (
    !Array.isArray(stages) ||
    stages.length === 0 ||
    stages.some((stage) => typeof stage?.map !== "function" || typeof stage.reduce !== "function")
  )
    throw new InputError("a job needs stages, each with a map and a reduce");
  return defineLab({
    ...COMMON,
    name,
    summary: "MapReduce over a block store, through its workers' crashes",
    settings: { input: setting.table("A CSV file with a header"), ...SETTINGS },
    start(cluster, values) {
      const input = values.input ?? rows?.(cluster.seed);
      if (input === undefined) throw new InputError("give the job its rows, with --set input=FILE");
      checkColumns(input, columns);
      return startJob(cluster, values, stages, input);
    },
  }) as Lab;
}

export const meterJob: Lab = mapReduceLab({
  stages: [differences, sumByRegion] as Stage[],
  columns: METER_COLUMNS,
  rows: (seed) => meterRows(200, seed),
});

export const locality = defineLab({
  ...COMMON,
  name: "locality",
  summary: "What it costs to read blocks where they do not lie",
  settings: {
    rows: setting.whole(2200, 1, LIMITS.tableRows, "Rows of the file"),
    ...SETTINGS,
    replicas: { ...SETTINGS.replicas, usual: 1 },
    assignment: { ...SETTINGS.assignment, usual: "round-robin" as const },
  },
  start(cluster, values) {
    const used = inOneProcess([differences as Stage], meterRows(Math.ceil(values.rows / (MONTHS - 1)), cluster.seed));
    return startJob(cluster, values, [sumByRegion as Stage], used.slice(0, values.rows));
  },
});

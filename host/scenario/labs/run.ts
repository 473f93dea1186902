import { Cluster } from "../../cluster/cluster.js";
import { FaultMix, type StruckFault } from "../../cluster/fault-mix.js";
import { scheduleFaults } from "../../cluster/faults.js";
import { type Lab, type Metrics, mostOf, sumOf, type TableRow } from "../../cluster/lab.js";
import { runUntilDone } from "../../cluster/progress.js";
import { RunError } from "../../kernel/errors.js";
import { Kernel } from "../../kernel/kernel.js";
import type { Resources } from "../resources.js";
import { createWorld } from "../world.js";
import { MoteField } from "./field.js";
import { fieldScenarioOf } from "./mesh-scenario.js";
import type { LabScenario } from "./schema.js";
import { processCountOf } from "./validity.js";
import { lanOf, queueingOf } from "./wiring.js";

/** The inputs come before `seed`, and the lab's headline metrics straight after `version`. Null does not apply. */
export interface LabRow {
  readonly lab: string;
  readonly nodes: number;
  readonly network: string;
  readonly seed: number;
  readonly version: string;
  readonly messages: number;
  readonly datagrams: number;
  readonly time_s: number | null;
  readonly energy_mj: number | null;
  readonly faults_injected: number;
  readonly [metric: string]: string | number | null;
}

/** A protocol broke a promise. The row holds what was counted until then. */
export class Violation extends RunError {
  constructor(
    message: string,
    readonly row: LabRow,
  ) {
    super(message);
  }
}

/** Begins the column of each rare state. Only a run with random faults has them. */
export const REACHED = "reached_";

function loadOf(cluster: Cluster, serviceS: number): Metrics {
  const inboxes = cluster.ids.map((id) => cluster.machineOf(id).inbox);
  const isTimed = serviceS > 0 && cluster.nowS > 0;
  return {
    busiest_use: isTimed ? mostOf(inboxes.map(({ busyS }) => busyS)) / cluster.nowS : null,
    queue_wait_max_s: isTimed ? mostOf(inboxes.map(({ longestWaitS }) => longestWaitS)) : null,
    queue_drops: sumOf(inboxes.map(({ droppedCount }) => droppedCount)),
  };
}

/** By setting, the rows of the files that the scenario names. */
export async function tablesOf(
  lab: Lab,
  scenario: LabScenario,
  resources: Resources,
): Promise<Record<string, readonly TableRow[]>> {
  const named = Object.keys(lab.settings).filter(
    (key) => lab.settings[key].kind === "table" && scenario[key] !== undefined,
  );
  return Object.fromEntries(
    await Promise.all(named.map(async (key) => [key, await resources.table(scenario[key] as string)])),
  );
}

export interface LabWatcher {
  /** Before anything has happened. */
  onCluster?(cluster: Cluster): void;
  /** Gets the list to which each random fault is added as it strikes. */
  onFaults?(struck: readonly StruckFault[]): void;
  /** After a run with no violation. */
  onAnswer?(rows: readonly TableRow[] | undefined): void;
}

/** Throws a `Violation`. */
export async function runLabScenario(
  lab: Lab,
  scenario: LabScenario,
  resources: Resources,
  watcher: LabWatcher = {},
): Promise<LabRow> {
  const { nodes, network, seed } = scenario;
  const processCount = processCountOf(lab, scenario);
  const burst = lab.burst?.(scenario) ?? 3 * processCount;
  const mesh =
    network === "mesh"
      ? await (await import("./mesh.js")).Mesh.create(scenario, processCount, burst, resources)
      : undefined;
  const motes = fieldScenarioOf(lab, scenario);
  const world = motes && (await createWorld(motes, resources));
  const field = world && new MoteField(world);
  const carrier = mesh ?? (await lanOf(lab, scenario, world?.kernel ?? new Kernel()));
  const serviceS = scenario.service_s ?? lab.serviceS?.(scenario) ?? 0;
  const { loss, duplication, reordering } = scenario;
  const cluster = new Cluster(carrier, {
    seed,
    noise: { loss, duplication, reordering },
    driftPpm: scenario.drift_ppm,
    syncS: scenario.disk_sync_s,
    processCount,
    serviceS,
    queueLimit: scenario.queue_limit,
    queueingS: queueingOf(lab, scenario, serviceS, burst),
  });
  watcher.onCluster?.(cluster);
  const trial = lab.start(cluster, { ...scenario, ...(await tablesOf(lab, scenario, resources)) }, field);
  scheduleFaults(
    cluster,
    scenario.events.map(({ until, ...event }) => ({ ...event, duration: until && until - event.at })),
  );
  const isRandom = scenario.faults === "random";
  if (isRandom) {
    const { struck } = new FaultMix(cluster, trial, lab.tolerates, scenario.only_faults);
    watcher.onFaults?.(struck);
  }
  const doneAtS = runUntilDone(cluster, trial, loss);

  const metrics = trial.finish();
  const { messages, datagrams, crashes, recoveries, partitions, holds, pauses, slowDisks, clockJumps, lostWrites } =
    cluster.counts;
  const row: LabRow = {
    lab: lab.name,
    nodes,
    network,
    seed,
    version: resources.version,
    ...Object.fromEntries((lab.headline ?? Object.keys(metrics)).map((metric) => [metric, null])),
    messages,
    datagrams,
    time_s: doneAtS,
    energy_mj: null,
    ...metrics,
    frames_sent: null,
    delay_mean_s: null,
    delay_max_s: null,
    late_datagrams: null,
    ...mesh?.metrics(),
    ...field?.metrics,
    ...loadOf(cluster, serviceS),
    faults_injected: crashes + partitions + holds + pauses + slowDisks + clockJumps + cluster.network.disturbedCount,
    crashes,
    recoveries,
    partitions,
    holds,
    pauses,
    slow_disks: slowDisks,
    clock_jumps: clockJumps,
    lost_writes: lostWrites,
    ...Object.fromEntries(isRandom ? [...cluster.rareStates].map(([name, count]) => [REACHED + name, count]) : []),
  };
  if (cluster.violation === undefined) {
    watcher.onAnswer?.(trial.answer?.());
    return row;
  }
  const lateness = mesh?.lateCount
    ? `; ${mesh.lateCount} datagrams took longer than delay_s, which is ${cluster.delayS.toPrecision(3)}`
    : "";
  const overload = row.queue_drops ? `; full queues dropped ${row.queue_drops} messages` : "";
  throw new Violation(cluster.violation + lateness + overload, row);
}

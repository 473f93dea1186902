import { Cluster } from "../../cluster/cluster.js";
import { type FaultKind, RandomFaults, scheduleFaults } from "../../cluster/faults.js";
import type { Lab, TableRow, Trial } from "../../cluster/lab.js";
import { Lan } from "../../cluster/network.js";
import { InputError, RunError, withCommas } from "../../kernel/errors.js";
import { Kernel, secondsToNs } from "../../kernel/kernel.js";
import { LIMITS } from "../../kernel/limits.js";
import type { Resources } from "../resources.js";
import { createWorld } from "../world.js";
import { MoteField } from "./field.js";
import { fieldScenarioOf } from "./mesh-scenario.js";
import type { LabScenario } from "./schema.js";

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

const LAN_DELAY_S = 0.0015;
// A run that is not done this long after its last fault never will be.
const PATIENCE = { busyTimes: 50, delays: 5000 };

/** Refuses values that cannot work. */
export function processCountOf(lab: Lab, scenario: LabScenario): number {
  const count = lab.processes?.(scenario) ?? scenario.nodes;
  if (!(count <= LIMITS.labProcesses))
    throw new InputError(
      `this lab would have ${withCommas(count)} processes, and the limit is ${withCommas(LIMITS.labProcesses)}`,
    );
  for (const [index, { type, at, until, node, one_way }] of scenario.events.entries()) {
    const stranger = [node].flat().find((id) => id > count);
    if (stranger !== undefined)
      throw new InputError(`events[${index}]: there is no process ${stranger}; they are 1 to ${count}`);
    if (until !== undefined && until <= at) throw new InputError(`events[${index}]: until must be later than at`);
    if (type === "crash" && one_way !== undefined) throw new InputError(`events[${index}]: a crash has no one_way`);
  }
  return count;
}

/** The faults that the user asks for and the lab does not claim to bear. */
export function untoleratedBy(lab: Lab, scenario: LabScenario): FaultKind[] {
  const noise = (["loss", "duplication", "reordering"] as const).filter((kind) => scenario[kind] > 0);
  const events = scenario.events.map(({ type }): FaultKind => (type === "crash" ? "crashes" : "partitions"));
  return [...new Set([...noise, ...events])].filter((kind) => !lab.tolerates.includes(kind));
}

/** Returns when the work was last finished, or null if it was not. */
function runUntilDone(cluster: Cluster, trial: Trial): number | null {
  const { kernel } = cluster;
  const patienceS = PATIENCE.busyTimes * trial.busyS + PATIENCE.delays * cluster.delayS;
  const [calmNs, lastNs] = [cluster.calmFromS, Math.min(LIMITS.runSeconds, cluster.calmFromS + patienceS)].map(
    secondsToNs,
  );
  // The last faults heal at that very instant.
  kernel.at(calmNs + 1, () => {});
  let doneAtS: number | null = null;
  for (let events = 0; cluster.violation === undefined && kernel.step(lastNs); events++) {
    if (events === LIMITS.labEvents) throw new RunError(`the lab has passed the limit of ${withCommas(events)} events`);
    doneAtS = trial.isDone() ? (doneAtS ?? cluster.nowS) : null;
    if (doneAtS !== null && kernel.nowNs > calmNs) return doneAtS;
  }
  if (cluster.nowS > LIMITS.runSeconds - patienceS / PATIENCE.busyTimes && cluster.violation === undefined)
    throw new InputError("the lab would take longer than the longest run, which is 104 days");
  cluster.check(false, `there is no more progress, and the work is not done`);
  return null;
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
  const mesh =
    network === "mesh"
      ? await (await import("./mesh.js")).Mesh.create(
          scenario,
          processCount,
          lab.burst?.(scenario) ?? 3 * processCount,
          resources,
        )
      : undefined;
  const motes = fieldScenarioOf(lab, scenario);
  const world = motes && (await createWorld(motes, resources));
  const field = world && new MoteField(world);
  const carrier = mesh ?? new Lan(world?.kernel ?? new Kernel(), seed, scenario.delay_s ?? LAN_DELAY_S);
  const { loss, duplication, reordering } = scenario;
  const cluster = new Cluster(carrier, {
    seed,
    noise: { loss, duplication, reordering },
    driftPpm: scenario.drift_ppm,
    syncS: scenario.disk_sync_s,
    processCount,
  });
  watcher.onCluster?.(cluster);
  const trial = lab.start(cluster, { ...scenario, ...(await tablesOf(lab, scenario, resources)) }, field);
  scheduleFaults(
    cluster,
    scenario.events.map(({ until, ...event }) => ({ ...event, duration: until && until - event.at })),
  );
  if (scenario.faults === "random") new RandomFaults(cluster, trial, lab.tolerates);
  const doneAtS = runUntilDone(cluster, trial);

  const metrics = trial.finish();
  const { messages, datagrams, crashes, recoveries, partitions, lostWrites } = cluster.counts;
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
    faults_injected: crashes + partitions + cluster.network.disturbedCount,
    crashes,
    recoveries,
    partitions,
    lost_writes: lostWrites,
  };
  if (cluster.violation === undefined) {
    watcher.onAnswer?.(trial.answer?.());
    return row;
  }
  const lateness = mesh?.lateCount
    ? `; ${mesh.lateCount} datagrams took longer than delay_s, which is ${cluster.delayS.toPrecision(3)}`
    : "";
  throw new Violation(cluster.violation + lateness, row);
}

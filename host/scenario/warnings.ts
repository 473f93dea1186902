import { Table } from "../../firmware/abi/interface.js";
import { withCommas } from "../kernel/errors.js";
import { NS_PER_SECOND } from "../kernel/kernel.js";
import { KEYS } from "./keys.js";
import { valueAt } from "./settings.js";
import { connectedSourcesOf, cutOffNodesOf } from "./sources.js";
import { isSteady } from "./traits.js";
import type { World } from "./world.js";

/** The path-loss keys that were changed although this topology has links, or a model, of its own. */
function overruledLinkKeys({ scenario, network: { layout, terrain } }: World): string[] {
  const isOverruled = (key: string): boolean =>
    terrain === undefined ||
    (layout.unitDisk ?? layout.logisticLoss) !== undefined ||
    key.slice("links.".length) in (layout.pathLoss ?? {});
  return [...KEYS]
    .filter(
      ([key, schema]) =>
        key.startsWith("links.") && key !== "links.cutoff_db" && valueAt(scenario, key) !== schema.default,
    )
    .map(([key]) => key)
    .filter(isOverruled);
}

function aboutNodes({ network }: World, nodes: readonly number[], lack: string): string[] {
  const subject = nodes.length === 1 ? "1 node has" : `${withCommas(nodes.length)} nodes have`;
  return nodes.length === 0 ? [] : [`${subject} ${lack}: ${network.directory.name(nodes)}`];
}

function aboutCutOff(world: World): string[] {
  return aboutNodes(world, cutOffNodesOf(world), world.workload.cutOff?.lack ?? "");
}

const CROWDED_TABLES: Partial<Record<Table, (size: number) => string>> = {
  [Table.Neighbours]: (size) => `filled the neighbour table (${size} entries), and kept those nearest the sink`,
  [Table.Plan]: (size) => `a list that overflows the plan table (${size} words), and followed only its start`,
  [Table.TimeRequests]: (size) => `filled the table of time requests (${size} entries), and left some unanswered`,
  [Table.TimeNeighbours]: (size) => `filled the table of neighbours' clocks (${size} entries), and averaged only those`,
};

/** What only shows once the run is over. */
export function warningsAfter(world: World): string[] {
  const { scenario, workload, metrics } = world;
  const { span, hasJoined, plan } = workload;
  const warnings = hasJoined === undefined ? [] : aboutCutOff(world);
  if (span.startNs === Number.POSITIVE_INFINITY) {
    warnings.push(
      `the gateway announced no start within ${withCommas(span.endNs / NS_PER_SECOND)} s, so no round was run`,
    );
  } else if (hasJoined !== undefined) {
    warnings.push(
      ...aboutNodes(
        world,
        connectedSourcesOf(world).filter((node) => !hasJoined[node]),
        "a path to the sink, and never joined",
      ),
    );
  }
  for (const [table, { size, nodes }] of metrics.crowdedTables) {
    warnings.push(
      ...aboutNodes(
        world,
        [...nodes].sort((a, b) => a - b),
        CROWDED_TABLES[table as Table]?.(size) ?? `filled table #${table} (${size} entries)`,
      ),
    );
  }
  if (scenario.app === "sync") {
    const nodes = [...(metrics.syncError?.unsynchronised ?? [])].sort((a, b) => a - b);
    warnings.push(
      ...aboutNodes(
        world,
        nodes,
        "gone without the time in the run's second half, which the errors leave out; a longer duration may help",
      ),
    );
  }
  const unschedulable = plan?.unschedulable ?? 0;
  if (unschedulable > 0)
    warnings.push(`no schedule meets the deadline or hop limit for ${unschedulable} of the tasks; they go best-effort`);
  if (plan?.isProved === false)
    warnings.push("the solver ran out of time, so a lower peak load may exist: raise solver_limit_s");

  if (isSteady(scenario) && metrics.longRun.drainOf(0) === undefined)
    warnings.push("too little of the run is free of the events and their repair to give a lifetime: lengthen duration");

  const endS = span.endNs / NS_PER_SECOND;
  const tooLate = scenario.events.findIndex((event) => event.at > endS);
  if (tooLate >= 0)
    warnings.push(
      `events[${tooLate}] is at ${scenario.events[tooLate].at} s, after the run ends at ${Math.round(endS)} s`,
    );
  const traceEndS = world.network.layout.trace?.updates.at(-1)?.timeS ?? 0;
  if (traceEndS > 0 && traceEndS < endS)
    warnings.push(`${scenario.topology} ends at ${withCommas(traceEndS)} s; links keep their last values from there`);
  return warnings;
}

/** What a user should know before a run. */
export function warningsOf(world: World): string[] {
  const { scenario, network, workload, meter } = world;
  const warnings = [...(network.layout.warnings ?? [])];
  const warnOf = (nodes: readonly number[], lack: string): number => warnings.push(...aboutNodes(world, nodes, lack));
  const nodesWhere = (test: (node: number) => boolean): number[] => [...network.labels.keys()].filter(test);
  if (workload.hasJoined === undefined) warnings.push(...aboutCutOff(world));
  if (workload.routes !== undefined)
    warnOf(
      network.routes.weaklyJoined.toSorted((a, b) => a - b),
      "only a path with a weak link, on which under half of the tries succeed",
    );
  warnOf(
    nodesWhere((node) => network.noiseFloorDbm[node] >= scenario.csma.cca_dbm),
    "noise above csma.cca_dbm, so never a clear channel",
  );
  const topDbm = meter.hardware.sendMa[meter.hardware.sendMa.length - 1][0];
  warnOf(
    nodesWhere((node) => network.roles[node].powerDbm > topDbm),
    `more power than the ${topDbm} dBm of ${scenario.hardware}, so their energy comes out too low`,
  );
  if (!workload.clocks?.followsUtc)
    warnOf(
      nodesWhere((node) => network.roles[node].utcErrorS !== undefined),
      "a UTC receiver, which only cristian and ntp use",
    );
  if (isSteady(scenario) && scenario.duration < scenario.interval)
    warnings.push("duration is under one interval, so some nodes take no reading, and lifetimes come out too long");
  for (const key of overruledLinkKeys(world))
    warnings.push(`${key} has no effect: ${scenario.topology} decides the links`);
  return warnings;
}

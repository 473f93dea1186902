import { withCommas } from "../kernel/errors.js";
import { NS_PER_SECOND } from "../kernel/kernel.js";
import { KEYS } from "./keys.js";
import { valueAt } from "./settings.js";
import type { World } from "./world.js";

/** The path-loss keys that were changed although this topology has links, or a model, of its own. */
function overruledLinkKeys({ scenario, network: { layout, terrain } }: World): string[] {
  const isOverruled = (key: string): boolean =>
    terrain === undefined || layout.unitDisk !== undefined || key.slice("links.".length) in (layout.pathLoss ?? {});
  return [...KEYS]
    .filter(
      ([key, schema]) =>
        key.startsWith("links.") && key !== "links.cutoff_db" && valueAt(scenario, key) !== schema.default,
    )
    .map(([key]) => key)
    .filter(isOverruled);
}

/** What a user should know before trusting a run's numbers. */
export function warningsOf(world: World): string[] {
  const { scenario, network, workload, meter } = world;
  const warnings = [...(network.layout.warnings ?? [])];
  const warnOf = (nodes: readonly number[], lack: string): void => {
    const subject = nodes.length === 1 ? "1 node has" : `${withCommas(nodes.length)} nodes have`;
    if (nodes.length > 0) warnings.push(`${subject} ${lack}: ${network.directory.name(nodes)}`);
  };
  const nodesWhere = (test: (node: number) => boolean): number[] => [...network.labels.keys()].filter(test);

  if (workload.cutOff !== undefined) warnOf(workload.cutOff.nodes, workload.cutOff.lack);
  warnOf(
    nodesWhere((node) => network.noiseFloorDbm[node] >= scenario.csma.cca_dbm),
    "noise above csma.cca_dbm, so never a clear channel",
  );
  const topDbm = meter.hardware.sendMa[meter.hardware.sendMa.length - 1][0];
  warnOf(
    nodesWhere((node) => network.roles[node].powerDbm > topDbm),
    `more power than the ${topDbm} dBm of ${scenario.hardware}, so their energy comes out too low`,
  );
  const unschedulable = workload.slots?.unschedulable ?? 0;
  if (unschedulable > 0)
    warnings.push(`no schedule meets the deadline or hop limit for ${unschedulable} of the tasks; they go best-effort`);

  const endS = workload.endNs / NS_PER_SECOND;
  const tooLate = scenario.events.findIndex((event) => event.at > endS);
  if (tooLate >= 0)
    warnings.push(
      `events[${tooLate}] is at ${scenario.events[tooLate].at} s, after the run ends at ${Math.round(endS)} s`,
    );
  const traceEndS = network.layout.trace?.updates.at(-1)?.timeS ?? 0;
  if (traceEndS > 0 && traceEndS < endS)
    warnings.push(`${scenario.topology} ends at ${withCommas(traceEndS)} s; links keep their last values from there`);
  for (const key of overruledLinkKeys(world))
    warnings.push(`${key} has no effect: ${scenario.topology} decides the links`);
  return warnings;
}

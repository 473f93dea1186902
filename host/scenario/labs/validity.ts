// What is wrong with a lab's settings, beyond the range of each.

import { CUTS, type FaultKind, KIND_OF_FAULT, SIZED } from "../../cluster/faults.js";
import type { Lab } from "../../cluster/lab.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import type { LabScenario } from "./schema.js";

function checkIds(where: string, ids: readonly (number | number[])[], count: number): void {
  const stranger = ids.flat().find((id) => id > count);
  if (stranger !== undefined) throw new InputError(`${where}: there is no process ${stranger}; they are 1 to ${count}`);
}

function flawOf({ type, at, until, one_way, by_s }: LabScenario["events"][number]): string | undefined {
  if (until !== undefined && until <= at) return "until must be later than at";
  if (one_way !== undefined && !CUTS.includes(type)) return `a ${type} has no one_way`;
  if (SIZED.includes(type) !== (by_s !== undefined)) return `a ${type} ${by_s === undefined ? "needs" : "has no"} by_s`;
  if (type === "clock-jump" && until !== undefined) return "a clock-jump has no until";
  if ((type === "hold" || type === "echo") && until === undefined) return "it needs until, when its messages go on";
  return undefined;
}

/** Refuses values that cannot work. */
export function processCountOf(lab: Lab, scenario: LabScenario): number {
  const count = lab.processes?.(scenario) ?? scenario.nodes;
  if (!(count <= LIMITS.labProcesses))
    throw new InputError(
      `this lab would have ${withCommas(count)} processes, and the limit is ${withCommas(LIMITS.labProcesses)}`,
    );
  for (const [index, event] of scenario.events.entries()) {
    checkIds(`events[${index}]`, [event.node], count);
    const flaw = flawOf(event);
    if (flaw !== undefined) throw new InputError(`events[${index}]: ${flaw}`);
  }
  for (const [index, { between, and = [], delay_s, bandwidth_mbps }] of scenario.wires.entries()) {
    checkIds(`wires[${index}]`, [between, and], count);
    if ((delay_s ?? bandwidth_mbps) === undefined)
      throw new InputError(`wires[${index}]: it needs delay_s or bandwidth_mbps`);
  }
  if (scenario.network === "mesh" && (scenario.wires.length > 0 || scenario.bandwidth_mbps !== undefined))
    throw new InputError("wires and bandwidth_mbps are for network lan");
  if (scenario.only_faults !== undefined && scenario.faults !== "random")
    throw new InputError("only_faults picks among random faults: add --set faults=random");
  return count;
}

/** The faults that the user asks for and the lab does not claim to bear. */
export function untoleratedBy(lab: Lab, scenario: LabScenario): FaultKind[] {
  const noise = (["loss", "duplication", "reordering"] as const).filter((kind) => scenario[kind] > 0);
  const events = scenario.events.map(({ type }) => KIND_OF_FAULT[type]);
  return [...new Set([...noise, ...events])].filter((kind) => !lab.tolerates.includes(kind));
}

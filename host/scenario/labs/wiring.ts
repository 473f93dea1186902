// A lab's links on lan, and what its time-outs must allow for them.

import { type Lab, mostOf } from "../../cluster/lab.js";
import { Lan, transmissionS, type Wire } from "../../cluster/lan.js";
import type { Kernel } from "../../kernel/kernel.js";
import type { LabScenario } from "./schema.js";

const LAN_DELAY_S = 0.0015;
// Of Ethernet, IPv4 and UDP.
const HEADER_BYTES = 18 + 20 + 8;
const USUAL_MESSAGE_BYTES = 200;

function wiresOf(lab: Lab, scenario: LabScenario): Wire[] {
  if (scenario.network === "mesh") return [];
  const given = scenario.wires.map(({ between, and, ...link }) => ({
    ...link,
    between: [between].flat(),
    and: and === undefined ? undefined : [and].flat(),
  }));
  return [...(lab.wires?.(scenario) ?? []), ...given];
}

export async function lanOf(lab: Lab, scenario: LabScenario, kernel: Kernel): Promise<Lan> {
  const { seed, delay_s: delayS = LAN_DELAY_S, bandwidth_mbps: bandwidthMbps } = scenario;
  const wires = wiresOf(lab, scenario);
  if (wires.length === 0 && bandwidthMbps === undefined) return new Lan(kernel, seed, delayS);
  const codec = new (await import("msgpackr")).Packr({ useRecords: false, moreTypes: true });
  const bytesOf = (message: object): number => HEADER_BYTES + codec.pack(message).length;
  return new Lan(kernel, seed, delayS, { wires, bandwidthMbps, bytesOf });
}

/**
 * A protocol that bears pauses bears a late message too, so its time-outs allow only for the message's own turn, and
 * load can overrun them. Any other takes silence for a crash, and must wait for the whole burst.
 */
export function queueingOf(lab: Lab, scenario: LabScenario, serviceS: number, burst: number): number {
  const links = [scenario, ...wiresOf(lab, scenario)];
  const sendingS = mostOf(links.map((link) => transmissionS(USUAL_MESSAGE_BYTES, link.bandwidth_mbps)));
  return (serviceS + sendingS) * (lab.tolerates.includes("pauses") ? 1 : burst);
}

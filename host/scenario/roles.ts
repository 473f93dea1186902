import { InputError, quote } from "../kernel/errors.js";
import type { Station } from "../planning/link-quality.js";
import { idKey } from "../topology/read/node-ids.js";
import type { Scenario } from "./scenario.js";

export type NodeId = string | number;

/** Between the ids that users know and the motes' addresses. */
export class Directory {
  private addressByKey?: Map<string, number>;

  constructor(readonly labels: readonly string[]) {}

  /** `asker` says, in a message, what named the node. */
  addressOf(id: NodeId, asker: string): number {
    this.addressByKey ??= new Map(this.labels.map((label, address) => [idKey(label), address]));
    const address = this.addressByKey.get(idKey(String(id).trim()));
    if (address !== undefined) return address;
    throw new InputError(
      `${asker} ${quote(String(id))} is not in the network, whose ids run from ${quote(this.labels[0])} to ${quote(this.labels.at(-1))}`,
    );
  }

  addressesOf(ids: NodeId | readonly NodeId[], asker: string): number[] {
    return [...new Set([ids].flat().map((id) => this.addressOf(id, asker)))];
  }

  /** For a warning: the first ids, and how many more there are. */
  name(addresses: readonly number[], most: number = 100): string {
    const shown = addresses.slice(0, most).map((address) => JSON.stringify(this.labels[address]).slice(1, -1));
    return shown.join(", ") + (addresses.length > shown.length ? ` and ${addresses.length - shown.length} more` : "");
  }
}

/** What one mote is and runs. */
export interface Role extends Station {
  readonly app: Scenario["app"];
  readonly firmware?: string;
  readonly isSink: boolean;
  /** Infinity on the mains. */
  readonly batteryMah: number;
  readonly driftPpm?: number;
  readonly utcErrorS?: number;
}

/** Most nodes share one object. */
export function rolesOf(scenario: Scenario, directory: Directory, channel: number): Role[] {
  const usual: Role = {
    app: scenario.app,
    firmware: scenario.firmware,
    isSink: false,
    takesPart: true,
    channel,
    powerDbm: scenario.power,
    batteryMah: scenario.battery,
  };
  const roles = directory.labels.map(() => usual);
  const sinkIds = scenario.sinks ?? scenario.sink;
  for (const sink of sinkIds === undefined ? [0] : directory.addressesOf(sinkIds, "sink")) {
    roles[sink] = { ...usual, isSink: true, batteryMah: Number.POSITIVE_INFINITY };
  }
  for (const [index, own] of scenario.motes.entries()) {
    for (const node of directory.addressesOf(own.node, `motes[${index}]: node`)) {
      const old = roles[node];
      const app = own.app ?? old.app;
      if (old.isSink && app !== scenario.app)
        throw new InputError(`motes[${index}]: the sink must run ${scenario.app}`);
      roles[node] = {
        app,
        firmware: own.firmware ?? (app === old.app ? old.firmware : undefined),
        isSink: old.isSink,
        takesPart: app === scenario.app,
        channel: own.channel ?? old.channel,
        powerDbm: own.power ?? old.powerDbm,
        batteryMah: own.battery ?? old.batteryMah,
        driftPpm: own.drift_ppm ?? old.driftPpm,
        utcErrorS: own.utc_error_s ?? old.utcErrorS,
      };
    }
  }
  return roles;
}

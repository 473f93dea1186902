import type { BundledSpec } from "../../flash/images.js";
import type { Motes } from "../../mote/motes.js";
import type { RouteForest } from "../../planning/routes.js";
import type { Offer } from "../metrics/ledger.js";
import type { MoteConfig } from "../mote-config.js";
import type { Network } from "../network.js";
import type { Resources } from "../resources.js";
import type { Scenario } from "../scenario.js";

/** The host's half of a firmware app: what to flash, what to tell each mote, and what counts as success. */
export interface App {
  image(scenario: Scenario): BundledSpec;
  /** Refuses settings that cannot work, before any network is built. */
  check(scenario: Scenario): void;
  prepare(scenario: Scenario, network: Network, motes: Motes, resources: Resources): Promise<Workload>;
}

export interface Workload {
  readonly offer: Offer;
  readonly endNs: number;
  readonly workingS: number;
  /** Sources whose packets have nowhere to go, and what to say of them. */
  readonly cutOff?: { readonly nodes: readonly number[]; readonly lack: string };
  readonly slots?: { readonly peakLoad: number; readonly unschedulable: number; readonly slotS: number };
  /** By node, the island whose members try to share a clock. */
  readonly clockIsland?: Int32Array;
  /** Where the traffic follows one tree. */
  readonly routes?: RouteForest;
  /** Called as the mote boots. */
  configure(address: number, config: MoteConfig, hasRebooted: boolean): void;
}

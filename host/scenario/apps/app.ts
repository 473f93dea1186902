import type { BundledSpec } from "../../flash/images.js";
import type { Motes } from "../../mote/motes.js";
import type { RouteForest } from "../../planning/routes.js";
import type { Offer } from "../metrics/ledger.js";
import type { ClockWatch } from "../metrics/sync-error.js";
import type { MoteConfig } from "../mote-config.js";
import type { Network } from "../network.js";
import type { Resources } from "../resources.js";
import type { Scenario } from "../scenario.js";
import type { Span } from "./span.js";

/** The host's half of a firmware app: what to flash, what to tell each mote, and what counts as success. */
export interface App {
  /** `gatewayOf` is the network of a mote that is its sink. */
  image(scenario: Scenario, gatewayOf?: Network): BundledSpec;
  /** Refuses settings that cannot work, before any network is built. */
  check(scenario: Scenario): void;
  /** Fills in the settings that depend on the network. */
  fit?(scenario: Scenario, network: Network, resources: Resources): Promise<Scenario>;
  prepare(scenario: Scenario, network: Network, motes: Motes, resources: Resources): Promise<Workload>;
}

/** What is known of the schedule. Over the air, the gateway fills it in as the run goes. */
export interface PlanFacts {
  peakLoad: number | null;
  /** In the plan that has the most. */
  unschedulable: number;
  readonly isProved?: boolean;
}

/** By node; `root` is `NO_NODE` for one that is in no tree. */
export type Tree = Pick<RouteForest, "parent" | "hops" | "root">;

/** How the network gets over a fault. */
export interface Recovery {
  /** By then the motes have noticed it, and those that can mend it alone have. */
  readonly settleS: number;
  /** Where a gateway calls sessions: one that it calls so soon after a fault is for that fault. */
  readonly repairWithinS?: number;
  /** The traffic repeats in this time, so a shorter one says too little of it. */
  readonly cycleS: number;
}

export interface Workload {
  readonly offer: Offer;
  readonly span: Span;
  /** Sources whose packets have nowhere to go, and what to say of them. Over the air, those that join leave it. */
  readonly cutOff?: { readonly nodes: readonly number[]; readonly lack: string };
  readonly slotS?: number;
  readonly plan?: PlanFacts;
  readonly ceiling?: number | null;
  /** The part of the working phase that stands for the long run, in seconds from its start. */
  readonly steadyS?: readonly [from: number, until: number];
  readonly recovery?: Recovery;
  readonly clocks?: ClockWatch;
  /** Where the traffic follows one tree. */
  readonly routes?: Tree;
  /** Where motes set themselves up: by node, whether it has ever held a whole list. */
  readonly hasJoined?: Uint8Array;
  /** Called as the mote boots. */
  configure(address: number, config: MoteConfig, hasRebooted: boolean): void;
}

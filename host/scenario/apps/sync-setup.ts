// What the sync protocols are told, under any app.

import { Interface } from "../../../firmware/abi/interface.js";
import { BootTime, NtpMode, Setting } from "../../../firmware/abi/settings.js";
import { InputError } from "../../kernel/errors.js";
import { NO_NODE, RouteForest } from "../../planning/routes.js";
import type { MoteConfig } from "../mote-config.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";

const NTP_MODES = { request: NtpMode.Request, multicast: NtpMode.Multicast, symmetric: NtpMode.Symmetric };
// A reply carries 32-bit times, and may be held for an interval.
const LONGEST_ROUND_TRIP_INTERVAL_S = 1000;

/** Whether the network's time is no one mote's crystal. */
export function averagesClocks({ sync }: Scenario): boolean {
  return sync === "berkeley" || sync === "average";
}

/** After a restart. An average of clocks is not what a real-time clock keeps, so it is better learnt again. */
export function timekeepersBootTime(scenario: Scenario): BootTime {
  return averagesClocks(scenario) ? BootTime.Reserve : BootTime.Exact;
}

export function followsUtc({ sync, motes }: Scenario): boolean {
  return (sync === "cristian" || sync === "ntp") && motes.some((mote) => mote.utc_error_s !== undefined);
}

/** Two timestamps of one instant agree within this. */
export function precisionTicksOf({ clock }: Scenario): number {
  return Math.ceil(2 + 8e-6 * clock.jitter_us * clock.tick_hz);
}

/** Of any crystal, at any time. */
export function mostDriftPpmOf({ clock, motes }: Scenario): number {
  return (
    clock.wander_ppm + motes.reduce((most, mote) => Math.max(most, Math.abs(mote.drift_ppm ?? 0)), clock.drift_ppm)
  );
}

/** Two crystals differ by up to twice their drift, and an estimate of that is not exact. */
function skewQ32Between(driftPpm: number): number {
  return Math.round((2 * driftPpm + 20) * 1e-6 * 2 ** 32);
}

export function checkSyncInterval({ sync }: Scenario, intervalS: number): void {
  if (!["cristian", "berkeley", "ntp"].includes(sync) || intervalS <= LONGEST_ROUND_TRIP_INTERVAL_S) return;
  throw new InputError(
    `${sync} needs a sync interval, and so a period, of at most ${LONGEST_ROUND_TRIP_INTERVAL_S} s: shorten them, or use pulse`,
  );
}

/** Who is root, and the trees along which the time spreads at the start. */
export class SyncSetup {
  /** One tree for each island of the network, rooted at its lowest rank. */
  readonly trees: RouteForest;
  readonly deepestHops: number;
  private readonly rank: Int32Array;

  /** The root is the gateway if there is one, then a mote with a UTC receiver, and otherwise the lowest address. */
  constructor(
    private readonly scenario: Scenario,
    network: Network,
    private readonly timing: { readonly syncIntervalS: number; readonly guardTicks: number },
    private readonly gateway?: number,
  ) {
    const precedenceOf = (node: number): number =>
      node === gateway ? 0 : followsUtc(scenario) && network.roles[node].utcErrorS !== undefined ? 1 : 2;
    const byRank = [...network.labels.keys()].sort((a, b) => precedenceOf(a) - precedenceOf(b));
    this.rank = new Int32Array(network.nodeCount);
    this.trees = new RouteForest(network.quality);
    for (const [rank, node] of byRank.entries()) {
      this.rank[node] = rank;
      if (this.trees.root[node] === NO_NODE) this.trees.growFrom([node]);
    }
    this.deepestHops = this.trees.deepestHops;
  }

  isRoot(node: number): boolean {
    return this.trees.root[node] === node;
  }

  configure(address: number, config: MoteConfig, bootTime: BootTime, bootTicks: number): void {
    const { clock, ntp, sync_tolerance_s: toleranceS } = this.scenario;
    const { syncIntervalS, guardTicks } = this.timing;
    const { root, hops, parent } = this.trees;
    config.set(Setting.SyncIntervalMs, Math.min(Math.round(syncIntervalS * 1000), 2 ** 32 - 1));
    config.set(Setting.SyncRank, this.rank[address]);
    if (bootTime !== BootTime.Unknown) {
      config.set(Setting.KnowsTime, bootTime);
      config.set(Setting.BootTicksLow, bootTicks);
      config.set(Setting.BootTicksHigh, Math.floor(bootTicks / 2 ** 32));
    }
    if (this.gateway === undefined) {
      config.set(Setting.SyncRoot, this.rank[root[address]]);
      config.set(Setting.SyncRootHops, hops[address]);
      const hasNoSource = parent[address] === NO_NODE || this.scenario.sync === "none";
      config.set(Setting.SyncParent, hasNoSource ? Interface.BroadcastAddress : parent[address]);
    }
    // The deepest mote hears of a change up to an interval per hop late, and then jumps by a quarter of a guard.
    const rateStep = guardTicks / (4 * (this.deepestHops + 1) * syncIntervalS * clock.tick_hz);
    config.set(
      Setting.RateStepQ32,
      guardTicks === 0 ? 2 ** 31 - 1 : Math.min(2 ** 31 - 1, Math.ceil(rateStep * 2 ** 32)),
    );
    config.set(Setting.ToleranceTicks, Math.round(toleranceS * clock.tick_hz));
    config.set(Setting.ToleranceSkewQ32, skewQ32Between(clock.drift_ppm + clock.wander_ppm));
    config.set(Setting.MostSkewQ32, skewQ32Between(mostDriftPpmOf(this.scenario)));
    config.set(Setting.PrecisionTicks, precisionTicksOf(this.scenario));
    config.set(Setting.NtpMode, NTP_MODES[ntp.mode]);
    const keyWords = ntp.key
      ?.match(/.{8}/g)
      ?.map((digits) => Number.parseInt(digits.match(/../g)?.toReversed().join("") ?? "", 16));
    if (keyWords !== undefined) config.addTable(Setting.NtpKeyTable, keyWords);
  }
}

// The timing of the MACs that wake without a schedule: lpl and ri.

import { Setting } from "../../../firmware/abi/settings.js";
import { InputError } from "../../kernel/errors.js";
import { NS_PER_SECOND } from "../../kernel/kernel.js";
import { USABLE_CHANCE } from "../../planning/link-quality.js";
import { NO_NODE } from "../../planning/routes.js";
import { PROFILES } from "../../radio/profiles.js";
import { longestBeaconBytesOf, type MoteConfig, ticksIn, workNsOf } from "../mote-config.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { isSteady } from "../traits.js";
import { slotTimingOf } from "./slot-timing.js";

/** A receiver that has just been switched on needs a turnaround and 8 symbols for its first sample of the channel. */
const FIRST_SAMPLE_NS = 320_000;
const STROBES_TO_LISTEN_FOR = 2;
const INVITATION_BYTES = 2;
// Beyond this share of the air, invitations destroy each other and the frames that they invite.
const MOST_INVITATION_SHARE = 0.07;
// The shares of the air that strobed beacons get by default, and beyond which no packet is sure to get through.
const [USUAL_BEACON_SHARE, MOST_BEACON_SHARE] = [0.15, 0.5];
const SHORTEST_BEACON_BYTES = 3;
/** Outside these, waking or waiting costs so much that the formula for the best interval says nothing. */
const [SHORTEST_USUAL_WAKE_S, LONGEST_USUAL_WAKE_S] = [0.02, 4];

export function wakesUnscheduled({ mac }: Scenario): boolean {
  return mac === "lpl" || mac === "ri";
}

function durationsOf(scenario: Scenario): Record<"checkNs" | "listenNs" | "shortestNs" | "wakeUpNs", number> {
  const { payload, mac, sync } = scenario;
  const profile = PROFILES[scenario.radio];
  const longestBytes = sync === "none" ? payload : Math.max(payload, longestBeaconBytesOf(scenario));
  // A check spans the silence between two strobes.
  const checkNs = profile.exchangeNs(payload) - profile.airtimeNs(payload) + FIRST_SAMPLE_NS + workNsOf(scenario);
  const turnaroundsNs = profile.exchangeNs(payload) - profile.occupiedNs(payload);
  return {
    checkNs,
    listenNs: STROBES_TO_LISTEN_FOR * profile.exchangeNs(longestBytes) + profile.airtimeNs(longestBytes),
    shortestNs: sync === "none" ? profile.airtimeNs(payload) : profile.broadcastAirtimeNs(SHORTEST_BEACON_BYTES),
    wakeUpNs: mac === "lpl" ? checkNs : profile.broadcastAirtimeNs(INVITATION_BYTES) + turnaroundsNs + FIRST_SAMPLE_NS,
  };
}

export function checkWakeInterval(scenario: Scenario): void {
  const { wakeUpNs, listenNs } = durationsOf(scenario);
  const shortestS = (wakeUpNs + listenNs) / NS_PER_SECOND;
  if (!wakesUnscheduled(scenario) || (scenario.wake ?? shortestS) >= shortestS) return;
  throw new InputError(
    `wake ${scenario.wake} s is too short: under ${scenario.mac} one wake-up with a frame takes ${shortestS.toFixed(4)} s. Lengthen wake, or use mac csma`,
  );
}

/** The most sources that any mote must wake a neighbour for. */
function mostSourcesServed(
  { traffic, walk_hops, sinks_listen }: Scenario,
  { routes, sources, roles }: Network,
): number {
  if (traffic === "walk") return walk_hops;
  const served = new Int32Array(roles.length);
  let most = 0;
  for (const node of sources.toSorted((a, b) => routes.hops[b] - routes.hops[a])) {
    const parent = routes.parent[node];
    if (parent === NO_NODE) continue;
    served[parent] += ++served[node];
    if (!sinks_listen || !roles[parent].isSink) most = Math.max(most, served[node]);
  }
  return most;
}

function uncrowdedWakeS({ radio }: Scenario, { sources, quality }: Network): number {
  const links = sources.reduce((sum, node) => sum + quality.usableNextHops(node).length, 0);
  const invitationS = PROFILES[radio].broadcastAirtimeNs(INVITATION_BYTES) / NS_PER_SECOND;
  return ((links / Math.max(1, sources.length)) * invitationS) / MOST_INVITATION_SHARE;
}

/** The most motes around any one that wake their neighbours for a beacon. Under a flooding sync, leaves do not. */
function mostBroadcasters({ sync }: Scenario, { routes, quality, labels }: Network): number {
  if (sync === "none") return 0;
  const parents = new Set(routes.parent);
  const heard = new Int32Array(labels.length);
  for (const node of labels.keys()) {
    if ((sync === "pulse" || sync === "ftsp") && !parents.has(node)) continue;
    for (const hearer of [node, ...quality.hearersOf(node, USABLE_CHANCE)]) heard[hearer]++;
  }
  return heard.reduce((a, b) => Math.max(a, b));
}

/** Under lpl each beacon fills a wake interval. At this interval they leave no air for anything else. */
function floodedWakeS(scenario: Scenario, network: Network): number {
  if (scenario.mac !== "lpl") return Number.POSITIVE_INFINITY;
  const { period, slot, setup } = scenario;
  const beaconIntervalS = setup === "air" ? period * slot : slotTimingOf(scenario).syncIntervalS;
  return beaconIntervalS / mostBroadcasters(scenario, network);
}

/** Gives the scenario its wake interval, or refuses the one that it has. */
export function withWake(scenario: Scenario, network: Network): Scenario {
  const floodedS = floodedWakeS(scenario, network);
  const fittingS = roughly(USUAL_BEACON_SHARE * floodedS);
  const { wake = Math.max(SHORTEST_USUAL_WAKE_S, Math.min(bestWakeS(scenario, network), fittingS)) } = scenario;
  if (wake <= MOST_BEACON_SHARE * floodedS) return { ...scenario, wake };
  throw new InputError(
    `wake ${wake} s is too long for so dense a network: under lpl each beacon lasts that long, and together they would take ${Math.round((100 * wake) / floodedS)}% of the air. Set wake to ${fittingS} s or less, or lengthen period`,
  );
}

function roughly(seconds: number): number {
  return Number(seconds.toPrecision(2));
}

/** At an interval T, the busiest mote's radio is on for wake-up / T + waits × T of the time. This T makes that least. */
function bestWakeS(scenario: Scenario, network: Network): number {
  const { packets, deadline, slot, period, interval, sync } = scenario;
  const packetsPerS = isSteady(scenario) ? 1 / interval : packets / (deadline * slot);
  const beaconsPerS = sync === "none" ? 0 : 1 / (period * slot);
  // A packet waits half an interval. Under lpl, failed strobes and overhearing cost as much again.
  // Under a phase lock only those are left, and few of them.
  const intervalsPerPacket = scenario.mac !== "lpl" ? 0.5 : scenario.phase_lock ? 1 / 16 : 1;
  const waitsPerS = packetsPerS * mostSourcesServed(scenario, network) * intervalsPerPacket + beaconsPerS;
  const bestS = Math.max(
    Math.sqrt(durationsOf(scenario).wakeUpNs / NS_PER_SECOND / waitsPerS),
    scenario.mac === "ri" ? uncrowdedWakeS(scenario, network) : 0,
  );
  return roughly(Math.min(LONGEST_USUAL_WAKE_S, bestS));
}

export function configureWaking(scenario: Scenario, network: Network, address: number, config: MoteConfig): void {
  const profile = PROFILES[scenario.radio];
  const { checkNs, listenNs, shortestNs } = durationsOf(scenario);
  // No strobe may fit between two samples.
  const steps = Math.floor(checkNs / shortestNs) + 1;
  config.set(Setting.WakeIntervalTicks, Math.round((scenario.wake ?? 0) * scenario.clock.tick_hz));
  config.set(Setting.WakeDbm, scenario.wake_dbm ?? Math.floor(network.medianNoiseDbm(address) + profile.weakestRiseDb));
  config.set(Setting.LocksPhase, Number(scenario.phase_lock));
  config.set(Setting.ListenTicks, Math.ceil(ticksIn(listenNs, scenario)));
  config.set(Setting.CheckSamples, steps + 1);
  config.set(Setting.CheckStepTicks, Math.ceil(ticksIn(checkNs / steps, scenario)));
  config.set(
    Setting.CollisionTicks,
    Math.floor(ticksIn(profile.airtimeNs(scenario.payload) - 2 * FIRST_SAMPLE_NS, scenario)),
  );
}

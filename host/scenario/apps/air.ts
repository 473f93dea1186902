// `setup: air`: the motes are told nothing of the network. The host only listens for what they work out.

import { TraceEvent } from "../../../firmware/abi/interface.js";
import { BootTime, Setting } from "../../../firmware/abi/settings.js";
import { secondsToNs } from "../../kernel/kernel.js";
import { LIMITS } from "../../kernel/limits.js";
import { NO_NODE } from "../../planning/routes.js";
import type { Scenario } from "../scenario.js";
import type { PlanFacts } from "./app.js";
import type { Collection, Setup } from "./collect.js";
import { AgreedTime } from "./network-time.js";
import { SyncSetup, timekeepersBootTime } from "./sync-setup.js";

/** A gateway that has announced no start by then is given up on. It may be down, or jammed, until the last event. */
export function longestSetupS({ events, period, slot }: Scenario, nodeCount: number): number {
  const lastEventS = events.reduce((last, { at, until }) => Math.max(last, until ?? at), 0);
  // One that has rebooted first listens for some periods.
  return lastEventS + (events.length === 0 ? 0 : 16 * period * slot) + 3600 + 5 * nodeCount;
}

// With 300 motes in earshot, beacons this far apart take a 16th of the air.
const LEAST_S_BETWEEN_SEARCH_BEACONS = 8;

/** Without slots, that beacon is the children's too. */
function searchBeaconSlotsOf({ mac, period, slot }: Scenario): number {
  return period * (mac === "slot" ? Math.ceil(LEAST_S_BETWEEN_SEARCH_BEACONS / (period * slot)) : 1);
}

export function overTheAir({ scenario, network, motes, common, span, allTicks }: Collection): Setup {
  const { nodeCount, sources, quality } = network;
  const { kernel, trace } = motes.world;
  const { tick_hz: tickHz } = scenario.clock;
  const [sink] = network.sinks;
  const sync = new SyncSetup(scenario, network, common.timing, sink);
  // Whoever has the time has it from the gateway.
  const island = new Int32Array(nodeCount).fill(sink);
  const time = new AgreedTime(motes, island, tickHz);
  const plan: PlanFacts = { peakLoad: null, unschedulable: 0 };
  const noNodes = (): Int32Array => new Int32Array(nodeCount).fill(NO_NODE);
  const tree = { parent: noNodes(), root: noNodes(), hops: new Int32Array(nodeCount) };
  tree.root[sink] = sink;
  const hasJoined = new Uint8Array(nodeCount);
  let startTicks: number | undefined;

  const begin = (atTicks: number): void => {
    time.await(atTicks + allTicks, [sink], (timeNs) => {
      span.endNs = timeNs;
    });
    time.await(
      atTicks,
      [sink],
      () => {},
      () => {
        span.startNs = kernel.nowNs;
        span.started.emit();
      },
    );
  };
  span.startNs = Number.POSITIVE_INFINITY;
  span.endNs = secondsToNs(Math.min(LIMITS.runSeconds - span.workingS, longestSetupS(scenario, nodeCount)));
  trace.firmware.subscribe((node, event, first, second) => {
    if (event === TraceEvent.Joined && first >= 0 && first < nodeCount) {
      hasJoined[node] = 1;
      [tree.parent[node], tree.hops[node], tree.root[node]] = [first, second, sink];
    } else if (event === TraceEvent.Planned) {
      plan.peakLoad = Math.max(plan.peakLoad ?? 0, first);
      plan.unschedulable = Math.max(plan.unschedulable, second);
    } else if (event === TraceEvent.StartAnnounced && node === sink && startTicks === undefined) {
      startTicks = first * tickHz;
      kernel.at(kernel.nowNs, () => begin(first * tickHz));
    }
  });

  return {
    sourcesWithTask: sources,
    // A walk starts only once its source has reported to the sink.
    cutOffSources: sources.filter(
      (node) =>
        network.routes.root[node] === NO_NODE ||
        (scenario.traffic === "walk" && quality.usableNextHops(node).length === 0),
    ),
    plan,
    island,
    routes: tree,
    hasJoined,
    ticksSinceStart: (node) => time.ticksAt(node) - (startTicks ?? Number.POSITIVE_INFINITY),
    configure(address, config, hasRebooted) {
      // The gateway has a real-time clock.
      const sinksTime = hasRebooted ? timekeepersBootTime(scenario) : BootTime.Exact;
      if (address === sink) sync.configure(address, config, sinksTime, time.ticksAt(sink));
      else sync.configure(address, config, BootTime.Unknown, 0);
      config.set(Setting.SearchBeaconSlots, searchBeaconSlotsOf(scenario));
      config.set(Setting.HasTask, Number(address !== sink));
      if (address !== sink) return;
      config.set(Setting.RosterSize, nodeCount);
      config.set(Setting.StartS, (startTicks ?? 0) / tickHz);
    },
  };
}

import { Interface } from "../../../firmware/abi/interface.js";
import { AirLimit, Setting } from "../../../firmware/abi/settings.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import type { Motes } from "../../mote/motes.js";
import { PLANNERS } from "../../planning/planner.js";
import { NO_NODE } from "../../planning/routes.js";
import { MoteConfig } from "../mote-config.js";
import type { Network } from "../network.js";
import type { Resources } from "../resources.js";
import type { Scenario } from "../scenario.js";
import { isSteady } from "../traits.js";
import { longestSetupS, overTheAir } from "./air.js";
import type { App, PlanFacts, Workload } from "./app.js";
import { collectImage } from "./collect-image.js";
import { fitCollect, withOwnScheduler } from "./fit.js";
import { preloaded } from "./preloaded.js";
import { checkReadingCount, Readings } from "./readings.js";
import { type SlotTiming, slotTimingOf } from "./slot-timing.js";
import { Span } from "./span.js";
import { checkSyncInterval, followsUtc } from "./sync-setup.js";
import { ceilingOf, planCountOf, wakeSlotsOf } from "./tasks.js";
import { checkWakeInterval, configureWaking, wakesUnscheduled } from "./wake-timing.js";

/** What both set-ups start from. */
export interface Collection {
  readonly scenario: Scenario;
  readonly network: Network;
  readonly motes: Motes;
  readonly timing: SlotTiming;
  readonly wakeSlots: readonly number[];
  /** For the set-up to fill in. */
  readonly span: Span;
  /** Of all rounds together. */
  readonly allTicks: number;
  sinkSettings(): Int32Array;
}

export interface Setup extends Pick<Workload, "routes" | "hasJoined" | "configure"> {
  readonly sourcesWithTask: readonly number[];
  readonly cutOffSources: readonly number[];
  readonly plan: PlanFacts;
  /** By node, the island whose members try to share a clock. */
  readonly island: Int32Array;
  /** Since the first round began, by the clock that the node's slots follow. */
  ticksSinceStart(node: number): number;
}

// The planner sorts by keys with 15 bits for the slot.
const LONGEST_TDMA_PERIOD = 32_767;

function refuseIf(condition: boolean, message: string): void {
  if (condition) throw new InputError(message);
}

function workingS(scenario: Scenario, slotS: number): number {
  return isSteady(scenario) ? scenario.duration + (scenario.drain ?? 0) : scenario.rounds * scenario.deadline * slotS;
}

function check(given: Scenario): void {
  const scenario = withOwnScheduler(given);
  const { rounds, packets, period, scheduler } = scenario;
  const isAir = scenario.setup === "air";
  collectImage(scenario);
  const { slotS, syncIntervalS } = slotTimingOf(scenario);
  checkSyncInterval(scenario, syncIntervalS);
  checkWakeInterval(scenario);
  if (isSteady(scenario)) checkReadingCount(scenario, scenario.nodes ?? 0);
  const runS = workingS(scenario, slotS) + (isAir ? longestSetupS(scenario.nodes ?? 0) : 0);
  refuseIf(
    runS > LIMITS.runSeconds,
    `${isSteady(scenario) ? "duration + drain" : "rounds × deadline × slot"} is ${withCommas(runS / 86_400)} days, and the longest run is 104 days`,
  );
  refuseIf(
    !isSteady(scenario) && rounds * packets > LIMITS.packetsPerNode,
    `rounds × packets passes the limit of ${withCommas(LIMITS.packetsPerNode)} packets per node`,
  );
  refuseIf(
    isAir && period > AirLimit.PeriodSlots,
    `with setup air the period has at most ${AirLimit.PeriodSlots} slots`,
  );
  refuseIf(
    isAir && scenario.traffic === "walk" && scenario.walk_hops > AirLimit.WalkHops,
    `with setup air a walk has at most ${AirLimit.WalkHops} hops`,
  );
  refuseIf(
    scheduler === "tdma" && period > LONGEST_TDMA_PERIOD,
    `with tdma the period has at most ${withCommas(LONGEST_TDMA_PERIOD)} slots`,
  );
}

function checkPlanSize(scenario: Scenario, { nodeCount }: Network): void {
  const cells = nodeCount * Math.ceil(scenario.deadline / scenario.period) * planCountOf(scenario);
  refuseIf(
    scenario.scheduler === "tdma" && cells > LIMITS.tdmaCells,
    `tdma plans each node's slot in each period, and ${withCommas(cells)} of those pass its limit of ${withCommas(LIMITS.tdmaCells)}: shorten the deadline`,
  );
}

function awakeSinkOf({ sinks_listen }: Scenario, { routes, sinks }: Network, address: number): number {
  if (!sinks_listen) return Interface.BroadcastAddress;
  return routes.root[address] === NO_NODE ? sinks[0] : routes.root[address];
}

async function prepare(scenario: Scenario, network: Network, motes: Motes, resources: Resources): Promise<Workload> {
  const { packets, deadline, rounds } = scenario;
  const { tick_hz: tickHz } = scenario.clock;
  checkPlanSize(scenario, network);
  const timing = slotTimingOf(scenario);
  const wakeSlots = wakeSlotsOf(scenario, network);
  const roundTicks = deadline * timing.slotTicks;
  const planCount = planCountOf(scenario);

  const isUnslotted = scenario.mac !== "slot";
  if (isSteady(scenario)) checkReadingCount(scenario, network.nodeCount);
  const readings = isSteady(scenario) ? new Readings(scenario, network.nodeCount) : undefined;
  const allTicks = readings === undefined ? rounds * roundTicks : Math.round(workingS(scenario, timing.slotS) * tickHz);
  const configureCommon = (address: number, config: MoteConfig): void => {
    config.set(Setting.SlotTicks, timing.slotTicks);
    config.set(Setting.PeriodSlots, scenario.period);
    config.set(Setting.WakeSlot, wakeSlots[address]);
    config.set(Setting.GuardTicks, timing.guardTicks);
    config.set(Setting.QuietTicks, timing.quietTicks);
    config.set(Setting.ListenTicks, timing.listenTicks);
    config.set(Setting.SpreadTicks, timing.spreadTicks);
    config.set(Setting.AwakeSink, awakeSinkOf(scenario, network, address));
    config.set(Setting.SoloCellTicks, timing.soloCellTicks);
    config.set(Setting.PairCellTicks, timing.pairCellTicks);
    config.set(Setting.BufferPackets, scenario.buffer);
    config.set(Setting.PacketsPerTask, packets);
    config.set(Setting.DeadlineSlots, deadline);
    config.set(Setting.Rounds, rounds);
    config.set(Setting.PlanCount, planCount);
    config.set(Setting.Planner, PLANNERS[scenario.scheduler]);
    config.set(Setting.WalkHops, scenario.traffic === "walk" ? scenario.walk_hops : 0);
    config.set(Setting.HopLimitSlots, scenario.hop_limit ?? LIMITS.deadlineSlots);
    config.set(Setting.DeliveryFloorQ16, Math.round(scenario.delivery_floor * 2 ** 16));
    readings?.configure(address, config);
    if (wakesUnscheduled(scenario)) configureWaking(scenario, network, address, config);
  };
  const collection: Collection = {
    scenario,
    network,
    motes,
    timing,
    wakeSlots,
    span: new Span(0, allTicks / tickHz),
    allTicks,
    sinkSettings() {
      const config = new MoteConfig(scenario, network, network.sinks[0], false);
      configureCommon(network.sinks[0], config);
      return config.words;
    },
  };
  const setup =
    scenario.setup === "air"
      ? overTheAir(collection)
      : await preloaded(
          collection,
          await resources.planner(scenario.scheduler, scenario.scheduler === "own" ? scenario.planner : undefined),
        );
  const hasTask = new Set(setup.sourcesWithTask);

  return {
    offer: {
      isBroadcast: false,
      sources: {
        withPath: setup.sourcesWithTask,
        withoutPath: network.sources.filter((source) => !hasTask.has(source)),
        mustJoin: setup.hasJoined !== undefined,
        packetsOf: (source) => readings?.countOf(source) ?? rounds * packets,
      },
      dueS: (origin, number) =>
        (readings?.ticksOf(origin, number) ?? Math.floor(number / packets) * roundTicks) / tickHz,
      ...(readings === undefined
        ? {
            rounds: {
              count: rounds,
              packetsEach: packets,
              deadlineS: roundTicks / tickHz,
              ageS: (packetNumber, seenFrom) =>
                (setup.ticksSinceStart(seenFrom) - Math.floor(packetNumber / packets) * roundTicks) / tickHz,
            },
          }
        : {
            waitedS: (origin, reading) => (setup.ticksSinceStart(origin) - readings.ticksOf(origin, reading)) / tickHz,
          }),
    },
    span: collection.span,
    cutOff: {
      nodes: setup.cutOffSources,
      lack: scenario.traffic !== "walk" || scenario.setup === "air" ? "no path to the sink" : "no usable link",
    },
    slotS: isUnslotted && readings !== undefined ? undefined : timing.slotS,
    plan: isUnslotted ? undefined : setup.plan,
    ceiling: ceilingOf(scenario, network, wakeSlots, timing.slotS),
    // Under a schedule, the first round only fills the relays.
    steadyS: readings && [isUnslotted ? 0 : Math.min(roundTicks / tickHz, scenario.duration / 2), scenario.duration],
    clocks:
      isUnslotted && scenario.sync === "none" ? undefined : { island: setup.island, followsUtc: followsUtc(scenario) },
    routes: setup.routes,
    hasJoined: setup.hasJoined,
    configure(address, config, hasRebooted) {
      configureCommon(address, config);
      setup.configure(address, config, hasRebooted);
    },
  };
}

export const collect: App = {
  image: (scenario, gatewayOf) => collectImage(withOwnScheduler(scenario), gatewayOf),
  check,
  fit: fitCollect,
  prepare,
};

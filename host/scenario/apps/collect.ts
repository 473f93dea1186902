import { AirLimit } from "../../../firmware/abi/settings.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import type { Motes } from "../../mote/motes.js";
import type { Network } from "../network.js";
import type { Resources } from "../resources.js";
import type { Scenario } from "../scenario.js";
import { isSteady, workingS } from "../traits.js";
import { longestSetupS, overTheAir } from "./air.js";
import type { App, PlanFacts, Recovery, Workload } from "./app.js";
import { CollectConfig } from "./collect-config.js";
import { collectImage } from "./collect-image.js";
import { fitCollect, withOwnScheduler } from "./fit.js";
import { preloaded } from "./preloaded.js";
import { checkReadingCount, Readings } from "./readings.js";
import { type SlotTiming, slotTimingOf } from "./slot-timing.js";
import { Span } from "./span.js";
import { checkSyncInterval, followsUtc } from "./sync-setup.js";
import { ceilingOf, planCountOf } from "./tasks.js";
import { checkWakeInterval } from "./wake-timing.js";

/** What both set-ups start from. */
export interface Collection {
  readonly scenario: Scenario;
  readonly network: Network;
  readonly motes: Motes;
  readonly common: CollectConfig;
  /** For the set-up to fill in. */
  readonly span: Span;
  /** Of all rounds together. */
  readonly allTicks: number;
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

function check(given: Scenario): void {
  const scenario = withOwnScheduler(given);
  const { rounds, packets, period, scheduler } = scenario;
  const isAir = scenario.setup === "air";
  collectImage(scenario);
  const { slotS, syncIntervalS } = slotTimingOf(scenario);
  checkSyncInterval(scenario, syncIntervalS);
  checkWakeInterval(scenario);
  if (isSteady(scenario)) checkReadingCount(scenario, scenario.nodes ?? 0);
  const runS =
    workingS(scenario, slotS) + (isAir ? longestSetupS({ ...scenario, events: [] }, scenario.nodes ?? 0) : 0);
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

// A mote gives up on its parent after at most 32 silent periods, and on a parent that is dead after 8.
const BEATS_TO_SETTLE = 12;
const BEATS_TO_REPAIR = 64;

function recoveryOf(scenario: Scenario, { routes }: Network, { slotS, syncIntervalS }: SlotTiming): Recovery {
  // News takes up to a beat for each hop.
  const hops = routes.deepestHops;
  return {
    settleS: (BEATS_TO_SETTLE + hops) * syncIntervalS,
    repairWithinS: scenario.setup === "air" ? (BEATS_TO_REPAIR + 2 * hops) * syncIntervalS : undefined,
    cycleS: isSteady(scenario) ? scenario.interval : scenario.deadline * slotS,
  };
}

async function prepare(scenario: Scenario, network: Network, motes: Motes, resources: Resources): Promise<Workload> {
  const { packets, deadline, rounds } = scenario;
  const { tick_hz: tickHz } = scenario.clock;
  checkPlanSize(scenario, network);
  const common = new CollectConfig(scenario, network);
  const { timing, wakeSlots } = common;
  const roundTicks = deadline * timing.slotTicks;

  const isUnslotted = scenario.mac !== "slot";
  if (isSteady(scenario)) checkReadingCount(scenario, network.nodeCount);
  const readings = isSteady(scenario) ? new Readings(scenario, network.nodeCount) : undefined;
  const allTicks = readings === undefined ? rounds * roundTicks : Math.round(workingS(scenario, timing.slotS) * tickHz);
  const collection: Collection = { scenario, network, motes, common, span: new Span(0, allTicks / tickHz), allTicks };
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
    recovery: recoveryOf(scenario, network, timing),
    clocks:
      isUnslotted && scenario.sync === "none" ? undefined : { island: setup.island, followsUtc: followsUtc(scenario) },
    routes: setup.routes,
    hasJoined: setup.hasJoined,
    configure(address, config, hasRebooted) {
      common.configure(address, config);
      readings?.configure(address, config);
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

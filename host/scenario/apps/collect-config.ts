// The configuration of a collecting mote that is the same under both set-ups.

import { Interface } from "../../../firmware/abi/interface.js";
import { Setting } from "../../../firmware/abi/settings.js";
import { LIMITS } from "../../kernel/limits.js";
import { USABLE_CHANCE, WEAK_CHANCE } from "../../planning/link-quality.js";
import type { SurveyedNetwork } from "../../planning/lists.js";
import { PLANNERS } from "../../planning/planner.js";
import { NO_NODE } from "../../planning/routes.js";
import { MoteConfig } from "../mote-config.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { type SlotTiming, slotTimingOf } from "./slot-timing.js";
import { planCountOf, wakeSlotsOf } from "./tasks.js";
import { configureWaking, wakesUnscheduled } from "./wake-timing.js";

function awakeSinkOf({ sinks_listen }: Scenario, { routes, sinks }: Network, address: number): number {
  if (!sinks_listen) return Interface.BroadcastAddress;
  return routes.root[address] === NO_NODE ? sinks[0] : routes.root[address];
}

// Two polls, and the cells in which a sender would answer them.
const USUAL_SILENT_CELLS = 6;

/** By node, those next to it in the tree over a weak link. */
function weakNeighboursOf({ routes, quality }: Network): Map<number, number[]> {
  const weak = new Map<number, number[]>();
  const add = (node: number, neighbour: number): void => {
    if (!weak.has(node)) weak.set(node, []);
    weak.get(node)?.push(neighbour);
  };
  for (const node of routes.weaklyJoined) {
    const parent = routes.parent[node];
    if (quality.exchangeChance(node, parent) >= USABLE_CHANCE) continue;
    add(node, parent);
    add(parent, node);
  }
  return weak;
}

export class CollectConfig {
  readonly timing: SlotTiming;
  readonly wakeSlots: readonly number[];
  private readonly planCount: number;
  private readonly weakNeighbours: Map<number, number[]>;

  constructor(
    private readonly scenario: Scenario,
    private readonly network: Network,
  ) {
    this.timing = slotTimingOf(scenario);
    this.wakeSlots = wakeSlotsOf(scenario, network);
    this.planCount = planCountOf(scenario);
    this.weakNeighbours = weakNeighboursOf(network);
  }

  configure(address: number, config: MoteConfig): void {
    const { scenario, network, timing } = this;
    config.set(Setting.SlotTicks, timing.slotTicks);
    config.set(Setting.PeriodSlots, scenario.period);
    config.set(Setting.WakeSlot, this.wakeSlots[address]);
    config.set(Setting.GuardTicks, timing.guardTicks);
    config.set(Setting.QuietTicks, timing.quietTicks);
    config.set(Setting.ListenTicks, timing.listenTicks);
    config.set(Setting.SpreadTicks, timing.spreadTicks);
    config.set(Setting.AwakeSink, awakeSinkOf(scenario, network, address));
    config.set(Setting.SoloCellTicks, timing.soloCellTicks);
    config.set(Setting.PairCellTicks, timing.pairCellTicks);
    config.set(Setting.BufferPackets, scenario.buffer);
    config.set(Setting.PacketsPerTask, scenario.packets);
    config.set(Setting.DeadlineSlots, scenario.deadline);
    config.set(Setting.CycleSlots, scenario.cycleSlots ?? 0);
    config.set(Setting.Rounds, scenario.rounds);
    config.set(Setting.PlanCount, this.planCount);
    config.set(Setting.Planner, PLANNERS[scenario.scheduler]);
    config.set(Setting.WalkHops, scenario.traffic === "walk" ? scenario.walk_hops : 0);
    config.set(Setting.HopLimitSlots, scenario.hop_limit ?? LIMITS.deadlineSlots);
    config.set(Setting.DeliveryFloorQ16, Math.round(scenario.delivery_floor * 2 ** 16));
    const weak = this.weakNeighbours.get(address) ?? [];
    const leastChance = Math.min(1, ...weak.map((other) => network.quality.exchangeChance(other, address)));
    config.set(Setting.SilentCells, Math.ceil(USUAL_SILENT_CELLS / Math.max(leastChance, WEAK_CHANCE)));
    if (wakesUnscheduled(scenario)) configureWaking(scenario, network, address, weak, config);
  }

  /** What a planner on the host reads, as the sink's would. */
  sinkSettings(): Int32Array {
    const [sink] = this.network.sinks;
    const config = new MoteConfig(this.scenario, this.network, sink, false);
    this.configure(sink, config);
    return config.words;
  }

  survey(walks: SurveyedNetwork["walks"]): SurveyedNetwork {
    const { quality, routes, sinks } = this.network;
    const isOverTheAir = this.scenario.setup === "air";
    return { quality, parent: routes.parent, wakeSlots: this.wakeSlots, sinks, walks, isOverTheAir };
  }
}

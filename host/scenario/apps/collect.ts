import { CollectBytes, Setting } from "../../../firmware/abi/settings.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import type { Motes } from "../../mote/motes.js";
import { islandTrees } from "../../planning/routes.js";
import type { Network } from "../network.js";
import type { Resources } from "../resources.js";
import type { Scenario } from "../scenario.js";
import type { App, Workload } from "./app.js";
import { neighbourSlotTables, routeTables } from "./preloaded.js";
import { slotTimingOf } from "./slot-timing.js";
import { planTasks } from "./tasks.js";

const USUAL_MEMORY_BYTES = 8192;

/** The usual image, or one with twice the memory until the buffer fits. */
function memoryBytesFor({ payload, buffer, sync }: Scenario): number {
  const bodyBytes = payload - CollectBytes.Dispatch;
  const carriesStamp = sync !== "none" && bodyBytes >= CollectBytes.PacketHeader + CollectBytes.MaxStamp;
  const recordBytes =
    Math.ceil((CollectBytes.QueueRecordHeader + bodyBytes - (carriesStamp ? CollectBytes.MaxStamp : 0)) / 4) * 4;
  const neededBytes = CollectBytes.StaticAllowance + (buffer + 1) * recordBytes;
  if (neededBytes > LIMITS.moteMemoryBytes) {
    const largest = Math.floor((LIMITS.moteMemoryBytes - CollectBytes.StaticAllowance) / recordBytes) - 1;
    throw new InputError(
      `buffer ${buffer} does not fit a mote's 64 KiB: with payload ${payload} the most is ${largest}`,
    );
  }
  return Math.max(USUAL_MEMORY_BYTES, 2 ** Math.ceil(Math.log2(neededBytes)));
}

function check(scenario: Scenario): void {
  const { rounds, deadline, packets } = scenario;
  memoryBytesFor(scenario);
  const runS = rounds * deadline * slotTimingOf(scenario).slotS;
  if (runS > LIMITS.runSeconds) {
    throw new InputError(
      `rounds × deadline × slot is ${withCommas(runS / 86_400)} days, and the longest run is 104 days`,
    );
  }
  if (rounds * packets > LIMITS.packetsPerNode) {
    throw new InputError(`rounds × packets passes the limit of ${withCommas(LIMITS.packetsPerNode)} packets per node`);
  }
}

async function prepare(scenario: Scenario, network: Network, motes: Motes, resources: Resources): Promise<Workload> {
  const { packets, deadline, rounds } = scenario;
  const timing = slotTimingOf(scenario);
  const tasks = planTasks(scenario, network, await resources.planner());
  const syncTrees = islandTrees(network.quality);
  const routes = routeTables(tasks);
  const neighbourSlots = neighbourSlotTables(tasks, syncTrees);

  // Slots follow a crystal, not true time: at 40 ppm the two part by more than a slot in a day.
  const timekeeperOf = (node: number): number => (scenario.sync === "none" ? node : syncTrees.root[node]);
  const crystals = motes.all.map((mote) => mote.crystal);
  const ticksAtStart = crystals.map((crystal) => crystal.ticksAt(0));
  const roundTicks = deadline * timing.slotTicks;
  const timekeepers = new Set(
    [...network.sinks, ...tasks.paths.map((path) => path[path.length - 1])].map(timekeeperOf),
  );
  const endsNs = [...timekeepers].map((node) => crystals[node].timeOfNs(ticksAtStart[node] + rounds * roundTicks));
  const { kernel } = motes.world;
  const networkTicksAt = (node: number): number =>
    crystals[timekeeperOf(node)].ticksAt(kernel.nowNs) - ticksAtStart[timekeeperOf(node)];

  return {
    offer: {
      isBroadcast: false,
      tasks: {
        sourcesWithPath: tasks.paths.map(([source]) => source),
        sourcesWithoutPath: tasks.sourcesWithoutPath,
        packetsPerSource: rounds * packets,
        deadlineS: roundTicks / scenario.clock.tick_hz,
        ageS: (packetNumber, seenFrom) =>
          (networkTicksAt(seenFrom) - Math.floor(packetNumber / packets) * roundTicks) / scenario.clock.tick_hz,
      },
    },
    endNs: endsNs.reduce((a, b) => Math.max(a, b)),
    workingS: (rounds * roundTicks) / scenario.clock.tick_hz,
    cutOff: {
      nodes: tasks.sourcesWithoutPath,
      lack: scenario.traffic === "tree" ? "no path to the sink" : "no usable link",
    },
    slots: { peakLoad: tasks.peakLoad, unschedulable: tasks.unschedulable, slotS: timing.slotS },
    clockIsland: syncTrees.root,
    routes: scenario.traffic === "tree" ? network.routes : undefined,
    configure(address, config, hasRebooted) {
      // A first boot is preloaded with the time. After that, only a timekeeper's real-time clock still has it.
      if (!hasRebooted || timekeeperOf(address) === address) {
        config.set(Setting.KnowsTime, 1);
        config.set(Setting.BootTicksLow, networkTicksAt(address));
        config.set(Setting.BootTicksHigh, networkTicksAt(address) / 2 ** 32);
      }
      config.set(Setting.SlotTicks, timing.slotTicks);
      config.set(Setting.PeriodSlots, scenario.period);
      config.set(Setting.WakeSlot, tasks.wakeSlots[address]);
      config.set(Setting.GuardTicks, timing.guardTicks);
      config.set(Setting.HeadStartTicks, timing.headStartTicks);
      config.set(Setting.BufferPackets, scenario.buffer);
      config.addTable(Setting.NeighbourSlotTable, neighbourSlots[address]);
      config.set(Setting.NeighbourSlotCount, neighbourSlots[address].length);
      config.set(Setting.SyncIntervalMs, timing.syncIntervalMs);
      config.set(Setting.SyncRoot, syncTrees.root[address]);
      config.set(Setting.SyncRootHops, syncTrees.hops[address]);
      config.set(Setting.PacketsPerTask, packets);
      config.set(Setting.DeadlineSlots, deadline);
      config.set(Setting.Rounds, rounds);
      config.set(Setting.PlanCount, tasks.plans.length);
      config.addTable(Setting.RouteTable, routes[address]);
      config.set(Setting.RouteCount, routes[address].length / (2 + tasks.plans.length));
    },
  };
}

export const collect: App = {
  image: (scenario) => ({
    app: "collect",
    layers: { mac: scenario.mac, sync: scenario.sync },
    memoryBytes: memoryBytesFor(scenario),
  }),
  check,
  prepare,
};

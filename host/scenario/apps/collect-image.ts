// Which layers a collecting mote's image has, and how much memory.

import { CollectBytes } from "../../../firmware/abi/settings.js";
import type { BundledSpec } from "../../flash/images.js";
import { InputError, withCommas } from "../../kernel/errors.js";
import { LIMITS } from "../../kernel/limits.js";
import { plannerLayersOf, schedulesTasks } from "../../planning/planner.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { isSteady } from "../traits.js";
import { planCountOf } from "./tasks.js";

const USUAL_MEMORY_BYTES = 8192;
const LEAST_GATEWAY_BYTES = 2 ** 20;

/** What is left of a payload for the packet, as in firmware/mac/buffer.ts. */
export function packetBytesOf(payload: number): number {
  const bodyBytes = payload - CollectBytes.Dispatch;
  return bodyBytes - (bodyBytes >= CollectBytes.PacketHeader + CollectBytes.Stamp ? CollectBytes.Stamp : 0);
}

/** The usual image, or one with twice the memory until the buffer and the list fit. */
function moteMemoryBytes(scenario: Scenario): number {
  const { payload, buffer, sync, setup } = scenario;
  const packetBytes = packetBytesOf(payload);
  const recordBytes = Math.ceil((CollectBytes.QueueRecordHeader + packetBytes) / 4) * 4;
  const fixedBytes =
    CollectBytes.StaticAllowance +
    (["none", "ftsp", "pulse"].includes(sync) ? 0 : CollectBytes.SyncTables) +
    (setup === "air" ? CollectBytes.AirTables + CollectBytes.AirList : 0);
  const neededBytes = fixedBytes + (buffer + 1) * recordBytes;
  if (neededBytes > LIMITS.moteMemoryBytes) {
    const largest = Math.floor((LIMITS.moteMemoryBytes - fixedBytes) / recordBytes) - 1;
    throw new InputError(
      `buffer ${buffer} does not fit a mote's 64 KiB: with payload ${payload} the most is ${largest}`,
    );
  }
  // A list has a part for each plan, and under tdma for each period, of which the usual round has 5.
  const listParts =
    planCountOf(scenario) * (scenario.scheduler === "tdma" ? Math.max(1, scenario.deadline / scenario.period / 5) : 1);
  const listBytes = Math.max((2 * listParts - 1) * CollectBytes.AirList, scenario.listBytes ?? 0);
  const wantedBytes = neededBytes + (setup === "air" ? listBytes - CollectBytes.AirList : 0);
  return Math.min(LIMITS.moteMemoryBytes, Math.max(USUAL_MEMORY_BYTES, 2 ** Math.ceil(Math.log2(wantedBytes))));
}

/** A generous sum of the planners' arrays, rounded up to a power of 4 so that few images need compiling. */
function gatewayMemoryBytes(scenario: Scenario, { nodeCount, routes }: Network): number {
  const periods = Math.ceil(scenario.deadline / scenario.period);
  const plans = planCountOf(scenario);
  // The motes' own tree may be deeper than the best one.
  const stops =
    scenario.traffic === "walk"
      ? nodeCount * (scenario.walk_hops + 1)
      : routes.hops.reduce((sum, hops) => sum + 2 * hops + 2, 0);
  let bytes = 2 ** 18 + 1400 * nodeCount + stops * (80 + 12 * plans) + 40 * nodeCount * periods;
  if (scenario.scheduler === "tdma")
    bytes +=
      nodeCount * (800 + (8 * nodeCount) / scenario.period + periods * (120 + 400 * plans)) + 16 * stops * periods;
  if (scenario.scheduler === "dsf" || scenario.scheduler === "ddf") bytes += 270 * nodeCount * (plans + 1);
  const rounded = Math.max(LEAST_GATEWAY_BYTES, 4 ** Math.ceil(Math.log2(bytes / 0.85) / 2));
  if (rounded <= LIMITS.gatewayMemoryBytes) return rounded;
  throw new InputError(
    `the gateway would need ${withCommas(bytes / 2 ** 20)} MiB to plan this, and its limit is 1 GiB: use fewer nodes, a shorter deadline, or setup preloaded`,
  );
}

export function collectImage(scenario: Scenario, gatewayOf?: Network): BundledSpec {
  const { scheduler, sync, setup } = scenario;
  const routing = scheduler === "tdma" ? "turns" : schedulesTasks(scheduler) ? "tasks" : "forwarders";
  const layers = {
    mac: scheduler === "tdma" ? "tdma" : scenario.mac === "csma" ? "always-on" : scenario.mac,
    sync,
    setup,
    routing,
    traffic: isSteady(scenario) ? "steady" : "tasks",
  };
  if (setup === "air" && gatewayOf !== undefined)
    return {
      app: "gateway",
      layers: { ...layers, ...plannerLayersOf(scheduler) },
      memoryBytes: gatewayMemoryBytes(scenario, gatewayOf),
    };
  return { app: "collect", layers, memoryBytes: moteMemoryBytes(scenario) };
}

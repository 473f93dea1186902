import { Interface } from "../../firmware/abi/interface.js";
import { Setting } from "../../firmware/abi/settings.js";
import { NS_PER_SECOND } from "../kernel/kernel.js";
import { filledFrom } from "../kernel/priority-queue.js";
import { INSTRUCTIONS_PER_OPERATION } from "../mote/processor.js";
import { DATA_HEADER_BYTES } from "../radio/frame.js";
import { PROFILES } from "../radio/profiles.js";
import type { Network } from "./network.js";
import type { Scenario } from "./scenario.js";

export function ticksIn(durationNs: number, scenario: Scenario): number {
  return (durationNs * scenario.clock.tick_hz) / NS_PER_SECOND;
}

// What our MACs do, at the most, between an event and their call to the radio.
const HANDLER_OPERATIONS = 800;

/** Infinite where work takes no time. */
export function operationsPerSecondOf({ processor, processor_mips }: Scenario): number {
  return processor === "instant"
    ? Number.POSITIVE_INFINITY
    : (processor_mips * 1e6) / INSTRUCTIONS_PER_OPERATION[processor];
}

export function allowsForWork({ app, mac, scheduler }: Scenario): boolean {
  return app === "collect" && (mac === "slot" ? scheduler === "tdma" : mac !== "csma");
}

export function workNsOf(scenario: Scenario): number {
  return (HANDLER_OPERATIONS * NS_PER_SECOND) / operationsPerSecondOf(scenario);
}

// A beacon of a protocol that only states its time.
const SHORT_BEACON_BYTES = 17;

export function longestBeaconBytesOf({ setup, sync }: Scenario): number {
  const isShort = setup === "preloaded" && ["none", "ftsp", "pulse", "average"].includes(sync);
  return isShort ? SHORT_BEACON_BYTES : Interface.MaxFrameBytes - DATA_HEADER_BYTES;
}

export function exchangeTicksOf(scenario: Scenario, payloadBytes: number = scenario.payload): number {
  return Math.ceil(ticksIn(PROFILES[scenario.radio].exchangeNs(payloadBytes), scenario));
}

/** The words that a mote reads with `hal.config`. It starts with what every app needs. */
export class MoteConfig {
  words: Int32Array = new Int32Array(Setting.Count);

  constructor(scenario: Scenario, network: Network, address: number, hasRebooted: boolean) {
    const { backoff, frameGapNs } = PROFILES[scenario.radio];
    const role = network.roles[address];
    this.set(Setting.Address, address);
    this.set(Setting.Sink, role.isSink ? address : network.sinks[0]);
    this.set(Setting.TickHz, scenario.clock.tick_hz);
    this.set(Setting.Channel, role.channel);
    this.set(Setting.PowerDbm, role.powerDbm);
    this.set(Setting.CcaDbm, scenario.csma.cca_dbm);
    this.set(Setting.PayloadBytes, scenario.payload);
    this.set(Setting.Retries, scenario.csma.retries);
    this.set(Setting.BackoffStepQ16, Math.round(ticksIn(backoff.stepNs, scenario) * 65_536));
    this.set(Setting.FirstBackoffMinTicks, Math.round(ticksIn(backoff.firstMinNs, scenario)));
    this.set(Setting.FirstBackoffSteps, backoff.firstSteps);
    this.set(Setting.LaterBackoffMinTicks, Math.round(ticksIn(backoff.laterMinNs, scenario)));
    this.set(Setting.LaterBackoffSteps, backoff.laterSteps);
    this.set(Setting.LaterBackoffMaxSteps, backoff.laterMaxSteps);
    this.set(Setting.BusyLimit, backoff.busyLimit);
    this.set(Setting.FrameGapTicks, Math.round(ticksIn(frameGapNs(scenario.payload), scenario)));
    this.set(Setting.ExchangeTicks, exchangeTicksOf(scenario));
    this.set(Setting.LongestExchangeTicks, exchangeTicksOf(scenario, longestBeaconBytesOf(scenario)));
    if (allowsForWork(scenario)) this.set(Setting.WorkTicks, Math.ceil(ticksIn(workNsOf(scenario), scenario)));
    this.set(Setting.HasRebooted, hasRebooted ? 1 : 0);
  }

  set(setting: Setting, value: number): void {
    this.words[setting] = value;
  }

  /** Appends a table, and points `setting` at it. */
  addTable(setting: Setting, table: readonly number[]): void {
    const start = this.words.length;
    this.words = filledFrom(this.words, new Int32Array(start + table.length));
    this.words.set(table, start);
    this.set(setting, start);
  }
}

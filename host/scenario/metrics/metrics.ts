import { TraceEvent } from "../../../firmware/abi/interface.js";
import { secondsToNs } from "../../kernel/kernel.js";
import type { EnergyMeter } from "../../mote/energy-meter.js";
import type { Motes } from "../../mote/motes.js";
import type { Workload } from "../apps/app.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { Latencies } from "./latencies.js";
import { Ledger } from "./ledger.js";
import { LongRun } from "./long-run.js";
import { SyncError } from "./sync-error.js";
import { startWatchers, type WatchedColumns } from "./watchers.js";

/** Everything that a result row is made from. None of it steers the run. */
export class Metrics {
  readonly ledger: Ledger;
  readonly longRun: LongRun;
  readonly latencies = new Latencies();
  readonly watchedColumns: () => WatchedColumns;
  readonly syncError?: SyncError;
  /** Over delivered packets: the slot of its round in which each arrived. */
  arrivalSlotSum = 0;
  /** Rounds that delivered nothing are holes. */
  readonly deliveredByRound: (number | undefined)[] = [];
  /** By `Table`: its size, and the motes that found it full. */
  readonly crowdedTables = new Map<number, { size: number; nodes: Set<number> }>();

  constructor(scenario: Scenario, network: Network, motes: Motes, workload: Workload, meter: EnergyMeter) {
    const { kernel, trace } = motes.world;
    const { slotS, clocks, offer, span, steadyS } = workload;
    const takesPart = network.roles.map((role) => role.takesPart);
    this.ledger = new Ledger(kernel, trace, takesPart, offer, (latencyS, packetNumber) => {
      this.latencies.add(latencyS);
      if (slotS !== undefined) this.arrivalSlotSum += Math.max(1, Math.ceil(latencyS / slotS));
      if (offer.rounds === undefined) return;
      const round = Math.floor(packetNumber / offer.rounds.packetsEach);
      this.deliveredByRound[round] = (this.deliveredByRound[round] ?? 0) + 1;
    });
    this.watchedColumns = startWatchers(trace, kernel, network);
    this.longRun = new LongRun(motes, meter, workload);
    span.started.subscribe(() => {
      meter.endSetup();
      this.longRun.restart();
    });
    if (steadyS !== undefined) {
      span.whenStarted(() => {
        kernel.at(span.startNs + secondsToNs(steadyS[0]), () => {
          meter.beginSteady();
          this.longRun.restart();
        });
        kernel.at(span.startNs + secondsToNs(steadyS[1]), () => meter.endSteady());
      });
    }
    if (clocks === undefined) return;
    this.syncError = new SyncError(motes, clocks, scenario.clock.tick_hz, span);
    trace.firmware.subscribe((node, event, table, size) => {
      if (event !== TraceEvent.TableCrowded) return;
      if (!this.crowdedTables.has(table)) this.crowdedTables.set(table, { size, nodes: new Set() });
      this.crowdedTables.get(table)?.nodes.add(node);
    });
  }
}

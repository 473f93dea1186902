import type { Motes } from "../../mote/motes.js";
import type { Workload } from "../apps/app.js";
import type { Network } from "../network.js";
import type { Scenario } from "../scenario.js";
import { AirLog } from "./air-log.js";
import { Latencies } from "./latencies.js";
import { Ledger } from "./ledger.js";
import { SyncError } from "./sync-error.js";

/** Everything that a result row is made from. None of it steers the run. */
export class Metrics {
  readonly ledger: Ledger;
  readonly latencies = new Latencies();
  readonly air: AirLog;
  readonly syncError?: SyncError;
  /** Over delivered packets: the slot of its round in which each arrived. */
  arrivalSlotSum = 0;

  constructor(scenario: Scenario, network: Network, motes: Motes, workload: Workload) {
    const { kernel, trace } = motes.world;
    const nodeCount = motes.all.length;
    const { slots, clockIsland } = workload;
    this.ledger = new Ledger(
      kernel,
      trace,
      network.roles.map((role) => role.takesPart),
      workload.offer,
      (latencyS) => {
        this.latencies.add(latencyS);
        if (slots !== undefined) this.arrivalSlotSum += Math.max(1, Math.ceil(latencyS / slots.slotS));
      },
    );
    this.air = new AirLog(trace, nodeCount);
    if (clockIsland !== undefined)
      this.syncError = new SyncError(motes, clockIsland, scenario.clock.tick_hz, workload.endNs);
  }
}

// What the gateways of a real network wrote to their serial lines, as the row that its simulation would have.

import { InputError } from "../kernel/errors.js";
import { packetBytesOf } from "./apps/collect-image.js";
import { guardSOf } from "./apps/slot-timing.js";
import { Latencies } from "./metrics/latencies.js";
import { type Row, rowOf } from "./row.js";
import { isSteady } from "./traits.js";
import type { World } from "./world.js";

const TIME_BYTES = 8;
const KNOWN_AHEAD = ["app", "scheduler", "nodes", "packets", "deadline", "buffer", "seed", "version", "firmware_hash"];

export type TestbedRow = { [Column in keyof Row]: Row[Column] | null };

/** Takes the records of firmware/traffic/collection.ts. The world only says what was offered: it never runs. */
export class Testbed {
  /** Since the first round began. */
  lastArrivalS = 0;
  private readonly sources: NonNullable<World["workload"]["offer"]["sources"]>;
  private readonly offered: Float64Array;
  private readonly delivered: Float64Array;
  /** By origin and then by number, when a packet first arrived. */
  private readonly arrivalsS: Map<number, number>[];

  constructor(private readonly world: World) {
    const { scenario, workload, network } = world;
    if (scenario.app !== "collect" || workload.offer.sources === undefined)
      throw new InputError("only app collect writes its packets to the serial line");
    this.sources = workload.offer.sources;
    this.offered = new Float64Array(network.nodeCount);
    this.delivered = new Float64Array(network.nodeCount);
    this.arrivalsS = network.labels.map(() => new Map());
    for (const source of [...this.sources.withPath, ...this.sources.withoutPath])
      this.offered[source] = this.sources.packetsOf(source);
  }

  /** Returns the record's time. */
  add(record: Uint8Array, place: string): number {
    const { scenario, network } = this.world;
    const packetBytes = packetBytesOf(scenario.payload);
    const refuse = (what: string): never => {
      throw new InputError(`${place} ${what}: give the flags that the firmware was packed with`);
    };
    if (record.length !== packetBytes + TIME_BYTES)
      refuse(`has ${record.length} bytes, and payload ${scenario.payload} gives ${packetBytes + TIME_BYTES}`);
    const view = new DataView(record.buffer, record.byteOffset);
    const [origin, number] = [view.getUint16(0, true), view.getUint32(2, true)];
    if (!(number < this.offered[origin]))
      refuse(
        `is packet ${number} of ${origin < network.nodeCount ? `node ${network.labels[origin]}` : `address ${origin}`}, which this scenario does not have`,
      );
    const timeS = Number(view.getBigInt64(packetBytes, true)) / scenario.clock.tick_hz;
    if (timeS > this.world.workload.span.workingS + guardSOf(scenario)) return timeS;
    this.arrivalsS[origin].set(number, Math.min(timeS, this.arrivalsS[origin].get(number) ?? timeS));
    this.lastArrivalS = Math.max(this.lastArrivalS, timeS);
    return timeS;
  }

  /** What no gateway can know is null. */
  row(): TestbedRow {
    const { scenario, workload } = this.world;
    const { offer, slotS, span } = workload;
    const latencies = new Latencies();
    let [late, slotSum] = [0, 0];
    this.delivered.fill(0);
    for (const [origin, arrivalsS] of this.arrivalsS.entries()) {
      for (const [number, timeS] of [...arrivalsS].sort(([a], [b]) => a - b)) {
        const ageS = Math.max(0, timeS - (offer.dueS?.(origin, number) ?? 0));
        if (ageS > (offer.rounds?.deadlineS ?? ageS)) {
          late++;
          continue;
        }
        this.delivered[origin]++;
        latencies.add(ageS);
        slotSum += Math.max(1, Math.ceil(ageS / (slotS ?? 1)));
      }
    }
    const generated = this.offered.reduce((a, b) => a + b);
    const delivered = latencies.count;
    const yields = [...this.offered].flatMap((offered, origin) =>
      offered > 0 ? [this.delivered[origin] / offered] : [],
    );
    const known = Object.entries(rowOf(this.world)).map(([column, value]) => [
      column,
      KNOWN_AHEAD.includes(column) || column.startsWith("own.") ? value : null,
    ]);
    return {
      ...(Object.fromEntries(known) as TestbedRow),
      generated,
      delivered,
      late,
      yield: generated === 0 ? null : delivered / generated,
      throughput_pps: delivered / (isSteady(scenario) ? scenario.duration : span.workingS),
      delay_slots: delivered === 0 || slotS === undefined ? null : slotSum / delivered,
      latency_mean_s: delivered === 0 ? null : latencies.sumS / delivered,
      latency_p50_s: latencies.percentileS(50),
      latency_p95_s: latencies.percentileS(95),
      worst_node_yield: generated === 0 ? null : yields.reduce((a, b) => Math.min(a, b)),
    };
  }
}

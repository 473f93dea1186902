// Carries a cluster's messages over the radio. Process k is the host of the k-th mote.

import { Packr } from "msgpackr";
import { Datagram } from "../../../firmware/abi/datagram.js";
import type { Metrics } from "../../cluster/lab.js";
import type { Carrier } from "../../cluster/network.js";
import type { Message } from "../../cluster/port.js";
import { RunError, withCommas } from "../../kernel/errors.js";
import { type Kernel, NS_PER_SECOND } from "../../kernel/kernel.js";
import { dataFrameBytes } from "../../radio/frame.js";
import { packetBytesOf } from "../apps/collect-image.js";
import { DatagramApp } from "../apps/datagram.js";
import type { Resources } from "../resources.js";
import { createWorld, type World } from "../world.js";
import { meshScenarioOf } from "./mesh-scenario.js";
import type { LabScenario } from "./schema.js";

// After the mote's header: the message's number (2), the fragment's (2), and the bytes that it holds (1).
const NUMBER = Datagram.HeaderBytes;
const [INDEX, LENGTH, DATA] = [NUMBER + 2, NUMBER + 4, NUMBER + 5];
const IS_LAST = 0x8000;
// Back-offs, the frame and its ack.
const EXCHANGE_S = 0.02;
const WAKES_PER_HOP = 3;

interface Parcel {
  readonly sentAtNs: number;
  readonly fragments: Uint8Array[];
  readonly arrive: (message: Message) => void;
}

export class Mesh implements Carrier {
  readonly kernel: Kernel;
  // Both ends know the messages' fields, as they would from a schema, so only values go on the air.
  private readonly codec = new Packr({ structures: [], maxSharedStructures: 1000, moreTypes: true });
  private readonly packetBytes: number;
  /** By mote: the packets that its host holds, and whether it would take one. */
  private readonly hosts: { waiting: Uint8Array[]; isReady: boolean; sentCount: number }[];
  /** By origin and number. */
  private readonly underWay = new Map<number, Parcel>();
  private readonly delaysS = { count: 0, sum: 0, longest: 0, late: 0 };
  private framesSent = 0;

  static async create(lab: LabScenario, processCount: number, burst: number, resources: Resources): Promise<Mesh> {
    const app = new DatagramApp(processCount);
    const world = await createWorld(meshScenarioOf(lab, processCount), resources, app);
    const diameter = Math.max(...app.routes.flatMap(({ hops }) => [...hops.subarray(0, processCount)]));
    // At each hop a message waits for the receiver, and for the whole burst. Under lpl each frame of that waits too.
    const wakeS = lab.mac === "csma" ? 0 : (world.scenario.wake as number);
    const hopS = WAKES_PER_HOP * (wakeS + EXCHANGE_S) + burst * (EXCHANGE_S + (lab.mac === "lpl" ? wakeS : 0));
    return new Mesh(world, lab.delay_s ?? (1 + diameter) * hopS);
  }

  private constructor(
    readonly world: World,
    readonly delayS: number,
  ) {
    this.kernel = world.kernel;
    this.packetBytes = packetBytesOf(world.scenario.payload);
    this.hosts = world.network.labels.map(() => ({ waiting: [], isReady: false, sentCount: 0 }));
    world.trace.frameStart.subscribe(() => this.framesSent++);
    // The firmware is still running, and must not be entered again.
    world.trace.serial.subscribe((mote, bytes) => this.kernel.at(this.kernel.nowNs, () => this.onSerial(mote, bytes)));
  }

  /** Messages that took longer than the time-outs allow for, or may still do so. */
  get lateCount(): number {
    const overdue = [...this.underWay.values()].filter(
      ({ sentAtNs }) => this.kernel.nowNs - sentAtNs > this.delayS * NS_PER_SECOND,
    );
    return this.delaysS.late + overdue.length;
  }

  carry(from: number, to: number, message: Message, arrive: Parcel["arrive"]): void {
    const host = this.hosts[from - 1];
    const [bytes, room, number] = [this.codec.pack(message), this.packetBytes - DATA, host.sentCount++ & 0xffff];
    const count = Math.ceil(bytes.length / room);
    if (count > IS_LAST) throw new RunError(`a message of ${withCommas(bytes.length)} bytes is too long for the mesh`);
    for (let index = 0; index < count; index++) {
      const packet = new Uint8Array(this.packetBytes);
      const data = bytes.subarray(index * room, (index + 1) * room);
      const view = new DataView(packet.buffer);
      for (const [offset, value] of [
        [0, from - 1],
        [Datagram.DestinationOffset, to - 1],
        [NUMBER, number],
        [INDEX, index + (index === count - 1 ? IS_LAST : 0)],
      ])
        view.setUint16(offset, value, true);
      packet[LENGTH] = data.length;
      packet.set(data, DATA);
      host.waiting.push(packet);
    }
    this.underWay.set((from - 1) * 2 ** 16 + number, { sentAtNs: this.kernel.nowNs, fragments: [], arrive });
    this.feed(from - 1);
  }

  /** Energy is that of every mote, relays and idle listening included. */
  metrics(): Metrics {
    const { meter, motes } = this.world;
    const { count, sum, longest } = this.delaysS;
    return {
      energy_mj: motes.all.reduce((mj, { address }) => mj + meter.totalMc(address) * meter.hardware.volts, 0),
      frames_sent: this.framesSent,
      delay_mean_s: count === 0 ? null : sum / count,
      delay_max_s: count === 0 ? null : longest,
      late_datagrams: this.lateCount,
    };
  }

  private feed(mote: number): void {
    const host = this.hosts[mote];
    const packet = host.isReady ? host.waiting.shift() : undefined;
    if (packet === undefined) return;
    host.isReady = false;
    this.world.motes.inject(mote, dataFrameBytes(0, mote, mote, [0, ...packet]));
  }

  private onSerial(mote: number, bytes: Uint8Array): void {
    if (bytes.length === 1) {
      this.hosts[mote].isReady = true;
      this.feed(mote);
      return;
    }
    const view = new DataView(bytes.buffer);
    const key = view.getUint16(0, true) * 2 ** 16 + view.getUint16(NUMBER, true);
    const [parcel, index] = [this.underWay.get(key), view.getUint16(INDEX, true)];
    // A route keeps the order, so any other fragment is a copy, or follows a lost one.
    if (index % IS_LAST !== parcel?.fragments.length) return;
    parcel.fragments.push(bytes.subarray(DATA, DATA + bytes[LENGTH]));
    if (index < IS_LAST) return;
    this.underWay.delete(key);
    const { delaysS } = this;
    const delayS = (this.kernel.nowNs - parcel.sentAtNs) / NS_PER_SECOND;
    Object.assign(delaysS, {
      count: delaysS.count + 1,
      sum: delaysS.sum + delayS,
      longest: Math.max(delaysS.longest, delayS),
      late: delaysS.late + Number(delayS > this.delayS),
    });
    parcel.arrive(this.codec.unpack(Buffer.concat(parcel.fragments)));
  }
}

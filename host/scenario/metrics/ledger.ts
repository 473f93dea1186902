// Gives every generated packet exactly one fate, by following its copies from mote to mote.

import { TraceEvent } from "../../../firmware/abi/interface.js";
import { type Kernel, NS_PER_SECOND } from "../../kernel/kernel.js";
import type { Trace } from "../../kernel/trace.js";
import { Misuse } from "../../mote/abort.js";

export const FATES = ["delivered", "late", "overflow", "link_loss", "crash_loss", "stranded", "unroutable"] as const;
export type FateName = (typeof FATES)[number];

/** Indexes into `FATES`. */
enum Fate {
  Delivered,
  Late,
  Overflow,
  LinkLoss,
  CrashLoss,
  Stranded,
  Unroutable,
}

/** What the traffic asks of the network. */
export interface Offer {
  /** A broadcast counts as delivered if any mote hears it. */
  readonly isBroadcast: boolean;
  /** Without these, whatever the motes create is what was generated. */
  readonly sources?: {
    readonly withPath: readonly number[];
    readonly withoutPath: readonly number[];
    /** Whether a source has no path until it has found one. */
    readonly mustJoin: boolean;
    packetsOf(source: number): number;
  };
  /** Without these, nothing is late. */
  readonly rounds?: {
    readonly count: number;
    readonly packetsEach: number;
    readonly deadlineS: number;
    /** Since the packet's round began, by the clock that the node's slots follow. */
    ageS(packetNumber: number, seenFrom: number): number;
  };
  /** When a packet was taken or its round began, in network time since the start. */
  dueS?(origin: number, packetNumber: number): number;
  /** How long a reading has lain in its mote's log. */
  waitedS?(origin: number, packetNumber: number): number;
}

/** A packet of which a copy still exists. */
class Packet {
  /** The relays that hold a copy. */
  relays: number[] = [];
  isAtOrigin = true;
  hasArrived = false;
  /** The last node that it reached. If every copy is lost, what happened there is its fate. */
  frontier = 0;
  loss: Fate = Fate.LinkLoss;
  origin = 0;
  number = 0;
  createdNs = 0;

  /** Only one that has no copy left is used again. */
  renew(origin: number, number: number, createdNs: number): this {
    this.origin = origin;
    this.frontier = origin;
    this.number = number;
    this.createdNs = createdNs;
    this.isAtOrigin = true;
    this.hasArrived = false;
    this.loss = Fate.LinkLoss;
    return this;
  }
}

export class Ledger {
  private readonly counts: Float64Array;
  /** By origin, the packet that it created last, while that lives: most never need the map. */
  private readonly newest: (Packet | undefined)[];
  private readonly older: (Map<number, Packet> | undefined)[];
  /** By origin, how many of its packets the traffic offers, and how many of those it has created or skipped. */
  private readonly offered: Int32Array;
  private readonly taken: Int32Array;
  /** By node, whether it has been without power since it last created a packet. */
  private readonly wasDown: Uint8Array;
  // Packets live long enough to be promoted, so new ones would make the heap of a long run swell.
  private readonly spares: Packet[] = [];
  private buffered = 0;
  private bufferedSinceNs = 0;
  private bufferedPacketNs = 0;

  constructor(
    private readonly kernel: Kernel,
    trace: Trace,
    /** By node: whether its packets count. */
    private readonly takesPart: readonly boolean[],
    private readonly offer: Offer,
    private readonly onDelivered: (latencyS: number, packetNumber: number) => void,
  ) {
    const nodeCount = takesPart.length;
    this.counts = new Float64Array(nodeCount * FATES.length);
    this.newest = Array.from({ length: nodeCount }, () => undefined);
    this.older = Array.from({ length: nodeCount }, () => undefined);
    this.offered = new Int32Array(nodeCount);
    this.taken = new Int32Array(nodeCount);
    this.wasDown = new Uint8Array(nodeCount).fill(1);
    const { sources } = offer;
    if (sources !== undefined) {
      for (const source of sources.withPath) this.offered[source] = sources.packetsOf(source);
      for (const source of sources.withoutPath) this.count(source, Fate.Unroutable, sources.packetsOf(source));
    }

    trace.firmware.subscribe((node, event, origin, number) => this.onFirmwareEvent(node, event, origin, number));
    trace.power.subscribe((node, isOn) => {
      if (!isOn) this.onPowerLoss(node);
      else if (kernel.nowNs === 0) this.wasDown[node] = 0;
    });
    if (offer.isBroadcast) {
      trace.frameEnd.subscribe((frame, receivers) => {
        const packet = this.newest[frame.sender];
        if (receivers > 0 && packet !== undefined) this.arrive(packet, frame.sender);
      });
    }
  }

  /** A node's own packets by fate, as they would stand if the run ended now. */
  fatesOf(origin: number): Record<FateName, number> {
    const counts = this.counts.slice(origin * FATES.length, (origin + 1) * FATES.length);
    counts[Fate.Stranded] += this.livePacketsOf(origin).filter((packet) => !packet.hasArrived).length;
    counts[this.fateOfUnsent(origin)] += this.offered[origin] - this.taken[origin];
    return Object.fromEntries(FATES.map((name, fate) => [name, counts[fate]])) as Record<FateName, number>;
  }

  /** The packets in all relays' buffers together, averaged since a time before which there were none. */
  meanBuffered(sinceNs: number): number {
    const { nowNs } = this.kernel;
    return nowNs <= sinceNs
      ? 0
      : (this.bufferedPacketNs + this.buffered * (nowNs - this.bufferedSinceNs)) / (nowNs - sinceNs);
  }

  /** Of packets that the traffic offered and the mote has not taken from its log. */
  private fateOfUnsent(origin: number): Fate {
    if (this.wasDown[origin] === 1) return Fate.CrashLoss;
    return this.offer.sources?.mustJoin && this.taken[origin] === 0 ? Fate.Unroutable : Fate.Stranded;
  }

  private onFirmwareEvent(node: number, event: TraceEvent, origin: number, number: number): void {
    if (event > TraceEvent.PacketDelivered || !this.takesPart[node]) return;
    if (event === TraceEvent.PacketCreated) {
      this.create(node, origin, number);
      return;
    }
    // A packet that no mote created, such as an injected one, is none of the ledger's business.
    const packet = this.find(origin, number);
    if (packet === undefined) return;
    if (event === TraceEvent.PacketPassedOn) this.dropCopy(packet, node, undefined);
    else if (event === TraceEvent.PacketLinkLoss) this.dropCopy(packet, node, Fate.LinkLoss);
    else if (event === TraceEvent.PacketDelivered) this.arrive(packet, node);
    else {
      packet.frontier = node;
      if (event === TraceEvent.PacketQueued) this.addCopy(packet, node);
      else packet.loss = event === TraceEvent.PacketOverflow ? Fate.Overflow : Fate.Unroutable;
    }
  }

  private create(node: number, origin: number, number: number): void {
    const isOffered = this.offer.sources === undefined || (number >= this.taken[node] && number < this.offered[node]);
    if (origin !== node || !isOffered || this.find(origin, number) !== undefined) {
      throw new Misuse(
        `reported creating packet ${number} of address ${origin}, which is not a new packet of its own for this app`,
      );
    }
    if (this.offer.sources !== undefined) {
      this.count(origin, this.fateOfUnsent(origin), number - this.taken[origin]);
      this.taken[origin] = number + 1;
    }
    this.wasDown[origin] = 0;
    const previous = this.newest[origin];
    if (previous !== undefined) {
      this.older[origin] ??= new Map();
      this.older[origin].set(previous.number, previous);
    }
    const waitedNs = Math.max(0, this.offer.waitedS?.(origin, number) ?? 0) * NS_PER_SECOND;
    this.newest[origin] = (this.spares.pop() ?? new Packet()).renew(origin, number, this.kernel.nowNs - waitedNs);
  }

  private find(origin: number, number: number): Packet | undefined {
    const newest = this.newest[origin];
    return newest?.number === number ? newest : this.older[origin]?.get(number);
  }

  private livePacketsOf(origin: number): Packet[] {
    return [...(this.older[origin]?.values() ?? []), this.newest[origin]].filter((packet) => packet !== undefined);
  }

  private arrive(packet: Packet, node: number): void {
    if (packet.hasArrived) return;
    packet.hasArrived = true;
    const { rounds } = this.offer;
    const ageS = rounds?.ageS(packet.number, node) ?? (this.kernel.nowNs - packet.createdNs) / NS_PER_SECOND;
    const isLate = rounds !== undefined && ageS > rounds.deadlineS;
    this.count(packet.origin, isLate ? Fate.Late : Fate.Delivered, 1);
    if (!isLate) this.onDelivered(Math.max(0, ageS), packet.number);
  }

  private addCopy(packet: Packet, relay: number): void {
    packet.relays.push(relay);
    this.changeBuffered(1);
  }

  private dropCopy(packet: Packet, node: number, loss: Fate | undefined): void {
    if (node === packet.origin && packet.isAtOrigin) {
      packet.isAtOrigin = false;
    } else {
      const place = packet.relays.indexOf(node);
      if (place < 0) return;
      packet.relays[place] = packet.relays[packet.relays.length - 1];
      packet.relays.pop();
      this.changeBuffered(-1);
    }
    if (loss !== undefined && node === packet.frontier) packet.loss = loss;
    if (packet.isAtOrigin || packet.relays.length > 0) return;
    if (!packet.hasArrived) this.count(packet.origin, packet.loss, 1);
    this.forget(packet);
    this.spares.push(packet);
  }

  private forget(packet: Packet): void {
    if (this.newest[packet.origin] === packet) this.newest[packet.origin] = undefined;
    else this.older[packet.origin]?.delete(packet.number);
  }

  private onPowerLoss(node: number): void {
    this.wasDown[node] = 1;
    const waiting = this.newest[node];
    if (
      waiting?.frontier === node &&
      !waiting.hasArrived &&
      (this.offer.rounds?.ageS(waiting.number, node) ?? 1) <= 0
    ) {
      // Its round has not begun, so the mote may yet send it after a reboot.
      this.taken[node] = waiting.number;
      this.forget(waiting);
    }
    const origins = this.buffered === 0 ? [node] : this.newest.keys();
    for (const origin of origins) {
      for (const packet of this.livePacketsOf(origin)) {
        while (packet.relays.includes(node) || (origin === node && packet.isAtOrigin))
          this.dropCopy(packet, node, Fate.CrashLoss);
      }
    }
  }

  private changeBuffered(change: number): void {
    this.bufferedPacketNs += this.buffered * (this.kernel.nowNs - this.bufferedSinceNs);
    this.bufferedSinceNs = this.kernel.nowNs;
    this.buffered += change;
  }

  private count(origin: number, fate: Fate, packets: number): void {
    this.counts[origin * FATES.length + fate] += packets;
  }
}

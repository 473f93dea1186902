import { Interface, RadioStatus } from "../../firmware/abi/interface.js";
import type { EventHandler, EventId, Kernel } from "../kernel/kernel.js";
import type { Random } from "../kernel/random.js";
import { RadioState, type Trace } from "../kernel/trace.js";
import { FIRST_CHANNEL, LAST_CHANNEL } from "../topology/layout.js";
import { Frame, MIN_FRAME_BYTES } from "./frame.js";
import type { Medium } from "./medium.js";
import type { Noise } from "./noise.js";
import { dbmToAw } from "./power.js";

export const MIN_POWER_DBM = -40;
export const MAX_POWER_DBM = 20;
export const NOBODY = -1;
// 5 dB over the noise.
const CLEARLY_AUDIBLE_RATIO = 3.16;

/** What the radios need from the motes that they belong to. */
export interface RadioOwners {
  counterAtFrameStart(node: number): number;
  onReceive(node: number, frame: Frame): void;
  onSendDone(node: number, acked: boolean): void;
}

export interface RadioWorld {
  readonly kernel: Kernel;
  readonly trace: Trace;
  readonly medium: Medium;
  readonly noise: Noise;
  readonly coins: Random;
}

/** A profile numbers the steps of sending from `FirstBusy` on. */
export enum Phase {
  Off,
  Sleep,
  Listen,
  FirstBusy,
}

/** Every node's radio chip: what is the same in all profiles. A profile adds timing and the rules of reception. */
export abstract class Radios implements EventHandler {
  /** The power of the frame being handed to `onReceive`. */
  handedOverAw = 0;
  /** By node, the frames handed to its firmware. */
  readonly receivedCount: Float64Array;
  /** Without acks. */
  readonly sentCount: Float64Array;
  protected readonly kernel: Kernel;
  protected readonly trace: Trace;
  protected readonly medium: Medium;
  protected readonly noise: Noise;
  protected readonly coins: Random;
  protected readonly phase: Uint8Array;
  protected readonly channel: Uint8Array;
  /** Of the radios that are busy. */
  protected readonly frames: Frame[];
  protected readonly acked: Uint8Array;
  /** The sender of the frame that a radio is following, or `NOBODY`; and that frame's power. */
  protected readonly lockedOn: Int32Array;
  protected readonly lockedAw: Float64Array;
  /** Those that got the frame that just ended. Filled by the profile, emptied by `handOver`. */
  protected readonly receivers: Uint16Array;
  private readonly filterAddress: Int32Array;
  // Frames are lent, the latest returned first, so that a large network keeps only a few in the cache.
  private readonly spareFrames: Frame[] = [];
  private readonly powerDbm: Int8Array;
  private readonly powerAw: Float64Array;
  private readonly ccaAw: Float64Array;
  private readonly sleepWhenDone: Uint8Array;
  private readonly firstEvent: EventId;

  constructor(
    world: RadioWorld,
    protected readonly owners: RadioOwners,
  ) {
    this.kernel = world.kernel;
    this.trace = world.trace;
    this.medium = world.medium;
    this.noise = world.noise;
    this.coins = world.coins;
    const nodeCount = world.medium.listeningOn.length;
    this.frames = Array<Frame>(nodeCount).fill(new Frame());
    this.firstEvent = this.frames.map((_, node) => world.kernel.createEvent(this, node))[0];
    this.phase = new Uint8Array(nodeCount);
    this.channel = new Uint8Array(nodeCount);
    this.receivedCount = new Float64Array(nodeCount);
    this.sentCount = new Float64Array(nodeCount);
    this.acked = new Uint8Array(nodeCount);
    this.lockedOn = new Int32Array(nodeCount).fill(NOBODY);
    this.lockedAw = new Float64Array(nodeCount);
    this.receivers = new Uint16Array(nodeCount);
    this.filterAddress = new Int32Array(nodeCount);
    this.powerDbm = new Int8Array(nodeCount);
    this.powerAw = new Float64Array(nodeCount);
    this.ccaAw = new Float64Array(nodeCount);
    this.sleepWhenDone = new Uint8Array(nodeCount);
  }

  /** The radio's own next step is due. */
  abstract onEvent(node: number): void;
  /** Moves to the profile's first busy phase. */
  protected abstract startSending(node: number): void;
  /** The power on the air at a radio that is following a frame is about to change. */
  protected beforeAirChanges(_node: number): void {}

  /** For a jammer. Take away exactly what was added. */
  addInterference(node: number, channel: number, changeAw: number): void {
    if (this.lockedOn[node] !== NOBODY) this.beforeAirChanges(node);
    this.medium.airOn(channel)[node] += changeAw;
  }

  powerOn(node: number, channel: number, powerDbm: number, ccaDbm: number): void {
    this.phase[node] = Phase.Sleep;
    this.filterAddress[node] = NOBODY;
    this.sleepWhenDone[node] = 0;
    this.tune(node, channel, powerDbm, ccaDbm);
    this.trace.radioState.emit(node, RadioState.Sleep);
  }

  powerOff(node: number): void {
    if (this.medium.isSending(node)) this.abortFrame(node);
    this.kernel.cancel(this.firstEvent + node);
    this.phase[node] = Phase.Off;
    this.goDeaf(node);
    this.trace.radioState.emit(node, RadioState.Off);
  }

  setAddress(node: number, address: number): void {
    this.filterAddress[node] = address;
  }

  tune(node: number, channel: number, powerDbm: number, ccaDbm: number): RadioStatus {
    if (channel < FIRST_CHANNEL || channel > LAST_CHANNEL) return RadioStatus.BadArgument;
    if (powerDbm < MIN_POWER_DBM || powerDbm > MAX_POWER_DBM) return RadioStatus.BadArgument;
    if (this.phase[node] >= Phase.FirstBusy) return RadioStatus.Busy;
    this.channel[node] = channel;
    this.powerDbm[node] = powerDbm;
    this.powerAw[node] = dbmToAw(powerDbm);
    this.ccaAw[node] = dbmToAw(ccaDbm);
    this.goDeaf(node);
    if (this.phase[node] === Phase.Listen) this.startHearing(node);
    return RadioStatus.Ok;
  }

  listen(node: number): void {
    this.sleepWhenDone[node] = 0;
    if (this.phase[node] !== Phase.Sleep) return;
    this.phase[node] = Phase.Listen;
    this.startHearing(node);
    this.trace.radioState.emit(node, RadioState.Listen);
  }

  sleep(node: number): void {
    if (this.phase[node] >= Phase.FirstBusy) this.sleepWhenDone[node] = 1;
    if (this.phase[node] !== Phase.Listen) return;
    this.phase[node] = Phase.Sleep;
    this.goDeaf(node);
    this.trace.radioState.emit(node, RadioState.Sleep);
  }

  isClear(node: number): boolean {
    return this.phase[node] === Phase.Listen && this.noiseAndFramesAw(node) < this.ccaAw[node];
  }

  send(node: number, source: Int32Array, firstWord: number, length: number, stampOffset: number): RadioStatus {
    if (length < MIN_FRAME_BYTES || length > Interface.MaxFrameBytes) return RadioStatus.BadArgument;
    if (stampOffset < 0 || (stampOffset > 0 && stampOffset + 4 > length)) return RadioStatus.BadArgument;
    if (this.phase[node] !== Phase.Listen)
      return this.phase[node] >= Phase.FirstBusy ? RadioStatus.Busy : RadioStatus.Asleep;
    this.borrowFrame(node).load(source, firstWord, length, stampOffset);
    this.acked[node] = 0;
    this.goDeaf(node);
    this.startSending(node);
    return RadioStatus.Ok;
  }

  /** The sender lost power in the middle of its frame. */
  private abortFrame(sender: number): void {
    for (const [node, locked] of this.lockedOn.entries()) {
      if (locked === sender) this.lockedOn[node] = NOBODY;
      else if (locked !== NOBODY) this.beforeAirChanges(node);
    }
    this.medium.end(sender);
    this.handOver(this.frames[sender], 0);
  }

  /** Until it is idle again. */
  protected borrowFrame(node: number): Frame {
    const frame = this.spareFrames.pop() ?? new Frame();
    frame.sender = node;
    this.frames[node] = frame;
    return frame;
  }

  protected enter(node: number, phase: number, durationNs: number): void {
    this.phase[node] = phase;
    this.kernel.schedule(this.firstEvent + node, this.kernel.nowNs + durationNs);
  }

  protected noiseAndFramesAw(node: number): number {
    return this.noise.levelAw(node, this.kernel.nowNs) + this.medium.airOn(this.channel[node])[node];
  }

  protected goDeaf(node: number): void {
    this.medium.listeningOn[node] = 0;
    this.lockedOn[node] = NOBODY;
  }

  protected startHearing(node: number): void {
    this.medium.listeningOn[node] = this.channel[node];
  }

  /** A measured link may let through only a share of the frames that its strength would. */
  protected linkCarries(delivery: number): boolean {
    return delivery === 1 || this.coins.unit() < delivery;
  }

  protected isFor(node: number, frame: Frame): boolean {
    const address = this.filterAddress[node];
    return frame.destination === address || (frame.destination === Interface.BroadcastAddress && address !== NOBODY);
  }

  /** Returns how many listeners the frame reaches; the medium lists them. */
  protected putOnAir(sender: number): number {
    const frame = this.frames[sender];
    frame.startNs = this.kernel.nowNs;
    frame.channel = this.channel[sender];
    frame.powerDbm = this.powerDbm[sender];
    if (!frame.isAck) this.sentCount[sender]++;
    if (frame.stampOffset !== 0) frame.addToStamp(this.owners.counterAtFrameStart(sender));
    this.trace.radioState.emit(sender, RadioState.Send);
    this.trace.frameStart.emit(frame);
    return this.medium.begin(sender, frame.channel, this.powerAw[sender]);
  }

  protected receivedAw(sender: number, link: number): number {
    return this.powerAw[sender] * this.medium.linksOn(this.channel[sender]).gain[link];
  }

  /** For a frame that a listener never locked on to: it was lost, if it was for that node and strong enough. */
  protected noteMissed(node: number, frame: Frame, signalAw: number): void {
    if (frame.isAck || !this.isFor(node, frame)) return;
    if (signalAw >= CLEARLY_AUDIBLE_RATIO * this.noise.levelAw(node, this.kernel.nowNs))
      this.trace.frameLost.emit(node, frame);
  }

  /** Gives a finished frame to the first `count` of `receivers`. */
  protected handOver(frame: Frame, count: number): void {
    const { receivers, owners, trace } = this;
    for (let index = 0; index < count; index++) {
      const node = receivers[index];
      if (trace.frameReceived.isWatched) trace.frameReceived.emit(node, frame);
      this.receivedCount[node]++;
      this.handedOverAw = this.lockedAw[node];
      owners.onReceive(node, frame);
    }
    trace.frameEnd.emit(frame, count);
  }

  /** Back to listening, or to the sleep that was asked for meanwhile. */
  protected becomeIdle(node: number): void {
    this.spareFrames.push(this.frames[node]);
    this.phase[node] = Phase.Listen;
    this.startHearing(node);
    if (this.sleepWhenDone[node] === 0) return;
    this.sleepWhenDone[node] = 0;
    this.sleep(node);
  }

  protected finishSending(node: number): void {
    this.becomeIdle(node);
    this.owners.onSendDone(node, this.acked[node] === 1);
  }
}

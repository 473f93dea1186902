// TOSSIM's radio (CpmModelC and TossimPacketModelC), without its acks for lost frames and over missing links.

import { erfc } from "jstat";
import { RadioState } from "../kernel/trace.js";
import { dbToRatio, NO_LINK, ratioToDb } from "../topology/link-table.js";
import { Curve } from "./curve.js";
import { DATA_HEADER_BYTES, type Frame } from "./frame.js";
import type { RadioProfile } from "./profile.js";
import { NOBODY, Phase, Radios } from "./radios.js";

const SYMBOL_NS = 1e9 / 65_536;
const TURNAROUND_NS = Math.round(11 * SYMBOL_NS);
const PREAMBLE_SYMBOLS = 12;
const OVERHEAD_BYTES = 13;
const ACK_SYMBOLS = 34;

// Outside these ratios the coin is within 1e-9 of certain, and is not tossed.
const NEVER_RATIO = dbToRatio(2.5);
const ALWAYS_RATIO = dbToRatio(9.2);
const COIN = new Curve(
  NEVER_RATIO,
  ALWAYS_RATIO,
  (ratio) => (1 - erfc((0.9794 * (ratioToDb(ratio) - 2.3851)) / Math.SQRT2) / 2) ** 46,
);

function airtimeNs(payloadBytes: number, wantsAck: boolean): number {
  return Math.round(
    (PREAMBLE_SYMBOLS + 2 * (payloadBytes + OVERHEAD_BYTES) + (wantsAck ? ACK_SYMBOLS : 0)) * SYMBOL_NS,
  );
}

const TURNING_TO_SEND = Phase.FirstBusy;
const SENDING = Phase.FirstBusy + 1;
const TURNING_TO_LISTEN = Phase.FirstBusy + 2;

class TossimRadios extends Radios {
  /** Whether the frame that a radio is locked on has survived every newcomer so far. */
  private readonly isIntact: Uint8Array = new Uint8Array(this.frames.length);

  onEvent(node: number): void {
    const phase = this.phase[node];
    if (phase === TURNING_TO_SEND) this.beginFrame(node);
    else if (phase === SENDING) this.endFrame(node);
    else this.finishSending(node);
  }

  protected startSending(node: number): void {
    this.enter(node, TURNING_TO_SEND, TURNAROUND_NS);
  }

  private passes(signalAw: number, againstAw: number): boolean {
    if (signalAw >= ALWAYS_RATIO * againstAw) return true;
    return signalAw > NEVER_RATIO * againstAw && this.coins.unit() < COIN.at(signalAw / againstAw);
  }

  private beginFrame(sender: number): void {
    const frame = this.frames[sender];
    this.enter(sender, SENDING, airtimeNs(frame.length - DATA_HEADER_BYTES, frame.wantsAck));
    const reached = this.putOnAir(sender);
    const { lockedOn, lockedAw, isIntact, noise } = this;
    const { reachedNode, reachedLink, reachedAw } = this.medium;
    const { delivery } = this.medium.linksOn(frame.channel);
    const air = this.medium.airOn(frame.channel);
    const { nowNs } = this.kernel;
    for (let index = 0; index < reached; index++) {
      const node = reachedNode[index];
      const signalAw = reachedAw[index];
      if (lockedOn[node] !== NOBODY) {
        if (isIntact[node] === 1 && !this.passes(lockedAw[node], signalAw)) isIntact[node] = 0;
      } else if (
        this.passes(signalAw, noise.levelAw(node, nowNs) + (air[node] - signalAw)) &&
        this.linkCarries(delivery[reachedLink[index]])
      ) {
        lockedOn[node] = sender;
        lockedAw[node] = signalAw;
        isIntact[node] = 1;
      }
    }
  }

  private endFrame(sender: number): void {
    const frame = this.frames[sender];
    this.enter(sender, TURNING_TO_LISTEN, TURNAROUND_NS);
    const reached = this.medium.end(sender);
    const { lockedOn, lockedAw, isIntact, noise, receivers } = this;
    const { reachedNode } = this.medium;
    const air = this.medium.airOn(frame.channel);
    const { nowNs } = this.kernel;
    let received = 0;
    for (let index = 0; index < reached; index++) {
      const node = reachedNode[index];
      if (lockedOn[node] !== sender) {
        if (this.trace.frameLost.isWatched) this.noteMissed(node, frame, this.medium.reachedAw[index]);
        continue;
      }
      lockedOn[node] = NOBODY;
      if (!this.isFor(node, frame)) continue;
      if (isIntact[node] === 1 && this.passes(lockedAw[node], noise.levelAw(node, nowNs) + air[node])) {
        receivers[received++] = node;
      } else {
        this.trace.frameLost.emit(node, frame);
      }
    }
    if (frame.wantsAck && received > 0 && this.ackArrives(receivers[0], frame)) this.acked[sender] = 1;
    // As in TOSSIM, a frame that starts during the turnaround is already heard.
    this.startHearing(sender);
    this.trace.radioState.emit(sender, RadioState.Listen);
    this.handOver(frame, received);
  }

  /** The ack's time is part of the frame's, and it radiates nothing. */
  private ackArrives(receiver: number, frame: Frame): boolean {
    const links = this.medium.linksOn(frame.channel);
    const back = links.find(receiver, frame.sender);
    return (
      back !== NO_LINK &&
      this.passes(this.receivedAw(receiver, back), this.noiseAndFramesAw(frame.sender)) &&
      this.linkCarries(links.delivery[back])
    );
  }
}

export const tossim: RadioProfile = {
  backoff: {
    stepNs: SYMBOL_NS,
    firstMinNs: 20 * SYMBOL_NS,
    firstSteps: 620,
    laterMinNs: 20 * SYMBOL_NS,
    laterSteps: 140,
    laterMaxSteps: 140,
    busyLimit: 0,
  },
  defaultCcaDbm: -72,
  weakestRiseDb: 6,
  frameGapNs: () => 0,
  airtimeNs: (payloadBytes) => airtimeNs(payloadBytes, true),
  broadcastAirtimeNs: (payloadBytes) => airtimeNs(payloadBytes, false),
  exchangeNs: (payloadBytes) => 2 * TURNAROUND_NS + airtimeNs(payloadBytes, true),
  occupiedNs: (payloadBytes) => airtimeNs(payloadBytes, true),
  spacingNs: (payloadBytes) => ({ solo: tossim.exchangeNs(payloadBytes), pair: airtimeNs(payloadBytes, true) }),
  frameChance: (startRatio, endRatio) => COIN.at(startRatio) * COIN.at(endRatio),
  ackChance: (ratio) => COIN.at(ratio),
  createRadios: (world, owners) => new TossimRadios(world, owners),
};

// The 2.4 GHz O-QPSK radio of IEEE 802.15.4-2006, with real ack frames. Clause numbers are that edition's.

import { RadioState } from "../kernel/trace.js";
import { dbToRatio } from "../topology/link-table.js";
import { Curve } from "./curve.js";
import { CHECKSUM_BYTES, DATA_HEADER_BYTES, type Frame, MIN_FRAME_BYTES } from "./frame.js";
import type { RadioProfile } from "./profile.js";
import { NOBODY, Phase, Radios } from "./radios.js";

const SYMBOL_NS = 16_000;
const BIT_NS = 4_000;
/** Preamble, start-of-frame delimiter and length (6.3). */
const PHY_HEADER_BYTES = 6;
/** aTurnaroundTime (6.4.1). */
const TURNAROUND_NS = 12 * SYMBOL_NS;
/** 6.9.9. As in ns-3, it is the power at the end of this time that counts. */
const CCA_NS = 8 * SYMBOL_NS;
/** macAckWaitDuration (7.4.2). */
const ACK_WAIT_NS = 54 * SYMBOL_NS;
/** aMaxSIFSFrameSize (7.4.1). */
const SHORT_FRAME_BYTES = 18;
/** As in ns-3: below this, a receiver does not notice a frame begin. */
const LOCK_RATIO = dbToRatio(-5);
/** Above this, fewer than one bit in 10^16 is wrong. */
const FLAWLESS_RATIO = 4;

/** Annex E.4.1.8. */
function bitErrorRate(ratio: number): number {
  let sum = 0;
  for (let k = 2, ways = 120; k <= 16; ways = (ways * (16 - k)) / ++k)
    sum += (-1) ** k * ways * Math.exp(20 * ratio * (1 / k - 1));
  return sum / 30;
}

// The logarithm of the loss is nearly straight, so interpolating it loses nothing.
const LOG_OF_BIT_LOSS = new Curve(0, FLAWLESS_RATIO, (ratio) => Math.log(-Math.log1p(-bitErrorRate(ratio))));

/** Minus the logarithm of the chance that every bit of a stretch survives. */
function lossOver(durationNs: number, ratio: number): number {
  return ratio >= FLAWLESS_RATIO ? 0 : (durationNs / BIT_NS) * Math.exp(LOG_OF_BIT_LOSS.at(ratio));
}

function airtimeNs(frameBytes: number): number {
  return (PHY_HEADER_BYTES + frameBytes + CHECKSUM_BYTES) * 8 * BIT_NS;
}

function loneChance(frameBytes: number, startRatio: number, endRatio: number): number {
  const halfNs = airtimeNs(frameBytes) / 2;
  return startRatio > LOCK_RATIO ? Math.exp(-lossOver(halfNs, startRatio) - lossOver(halfNs, endRatio)) : 0;
}

const TURNING_TO_SEND = Phase.FirstBusy;
const SENDING = Phase.FirstBusy + 1;
const AWAITING_ACK = Phase.FirstBusy + 2;
const TURNING_TO_LISTEN = Phase.FirstBusy + 3;
const TURNING_TO_ACK = Phase.FirstBusy + 4;
const ACKING = Phase.FirstBusy + 5;
const TURNING_BACK_FROM_ACK = Phase.FirstBusy + 6;

class Ieee802154Radios extends Radios {
  /** For the frame that a radio is locked on: its `lossOver` so far, and how far that goes. */
  private readonly loss: Float64Array = new Float64Array(this.frames.length);
  private readonly lossUntilNs: Float64Array = new Float64Array(this.frames.length);

  onEvent(node: number): void {
    const phase = this.phase[node];
    if (phase === TURNING_TO_SEND) this.beginFrame(node, SENDING);
    else if (phase === TURNING_TO_ACK) this.beginFrame(node, ACKING);
    else if (phase === SENDING || phase === ACKING) this.endFrame(node);
    else if (phase === TURNING_BACK_FROM_ACK) this.becomeIdle(node);
    else this.finishSending(node);
  }

  protected startSending(node: number): void {
    this.enter(node, TURNING_TO_SEND, TURNAROUND_NS);
  }

  protected override beforeAirChanges(node: number): void {
    this.addLossSoFar(node, this.medium.airOn(this.channel[node])[node]);
  }

  /** `airAw` is the power that was on the air since the last call, the locked frame's included. */
  private addLossSoFar(node: number, airAw: number): void {
    const { noise } = this;
    const { nowNs } = this.kernel;
    const signalAw = this.lockedAw[node];
    for (let fromNs = this.lossUntilNs[node]; fromNs < nowNs; ) {
      const untilNs = Math.min(nowNs, noise.nextChangeNs(fromNs));
      this.loss[node] += lossOver(untilNs - fromNs, signalAw / (noise.levelAw(node, fromNs) + (airAw - signalAw)));
      fromNs = untilNs;
    }
    this.lossUntilNs[node] = nowNs;
  }

  private beginFrame(sender: number, phase: number): void {
    const frame = this.frames[sender];
    this.enter(sender, phase, airtimeNs(frame.length));
    const reached = this.putOnAir(sender);
    const { reachedNode, reachedLink, reachedAw } = this.medium;
    const { delivery } = this.medium.linksOn(frame.channel);
    const air = this.medium.airOn(frame.channel);
    const { nowNs } = this.kernel;
    for (let index = 0; index < reached; index++) {
      const node = reachedNode[index];
      const othersAw = air[node] - reachedAw[index];
      if (this.lockedOn[node] !== NOBODY) {
        this.addLossSoFar(node, othersAw);
      } else if (
        reachedAw[index] > LOCK_RATIO * (this.noise.levelAw(node, nowNs) + othersAw) &&
        this.linkCarries(delivery[reachedLink[index]])
      ) {
        this.lockedOn[node] = sender;
        this.lockedAw[node] = reachedAw[index];
        this.loss[node] = 0;
        this.lossUntilNs[node] = nowNs;
      }
    }
  }

  private endFrame(sender: number): void {
    const frame = this.frames[sender];
    const reached = this.medium.end(sender);
    const { reachedNode, reachedAw } = this.medium;
    const air = this.medium.airOn(frame.channel);
    let received = 0;
    for (let index = 0; index < reached; index++) {
      const node = reachedNode[index];
      if (this.lockedOn[node] !== NOBODY) this.addLossSoFar(node, air[node] + reachedAw[index]);
      if (this.lockedOn[node] !== sender) {
        if (this.trace.frameLost.isWatched) this.noteMissed(node, frame, reachedAw[index]);
        continue;
      }
      this.lockedOn[node] = NOBODY;
      if (this.takes(node, frame)) this.receivers[received++] = node;
    }

    if (this.phase[sender] === ACKING) this.enter(sender, TURNING_BACK_FROM_ACK, TURNAROUND_NS);
    else if (!frame.wantsAck) this.enter(sender, TURNING_TO_LISTEN, TURNAROUND_NS);
    else {
      this.enter(sender, AWAITING_ACK, ACK_WAIT_NS);
      this.startHearing(sender);
    }
    this.trace.radioState.emit(sender, RadioState.Listen);
    this.handOver(frame, received);
  }

  /** Deals with acks, and says whether the frame goes to the node's firmware. */
  private takes(node: number, frame: Frame): boolean {
    // An ack names no address, so another exchange's will do if its number happens to match.
    const isAwaited =
      frame.isAck && this.phase[node] === AWAITING_ACK && frame.sequenceNumber === this.frames[node].sequenceNumber;
    const isWanted = !frame.isAck && this.phase[node] === Phase.Listen && this.isFor(node, frame);
    if (!isAwaited && !isWanted) return false;
    if (this.loss[node] > 0 && this.coins.unit() >= Math.exp(-this.loss[node])) {
      this.trace.frameLost.emit(node, frame);
      return false;
    }
    if (isAwaited) {
      this.acked[node] = 1;
      this.enter(node, AWAITING_ACK, 0);
    } else if (frame.wantsAck) {
      this.borrowFrame(node).loadAck(frame.sequenceNumber);
      this.goDeaf(node);
      this.enter(node, TURNING_TO_ACK, TURNAROUND_NS);
    }
    return isWanted;
  }
}

export const ieee802154: RadioProfile = {
  // 7.5.1.4, with macMinBE 3, macMaxBE 5 and macMaxCSMABackoffs 4.
  backoff: {
    stepNs: 20 * SYMBOL_NS,
    firstMinNs: CCA_NS,
    firstSteps: 8,
    laterMinNs: CCA_NS,
    laterSteps: 16,
    laterMaxSteps: 32,
    busyLimit: 5,
  },
  // 6.9.9: at most 10 dB above the required sensitivity of -85 dBm.
  defaultCcaDbm: -75,
  weakestRiseDb: 2,
  // 7.5.1.3.
  frameGapNs: (payloadBytes) =>
    (DATA_HEADER_BYTES + payloadBytes + CHECKSUM_BYTES > SHORT_FRAME_BYTES ? 40 : 12) * SYMBOL_NS,
  airtimeNs: (payloadBytes) => airtimeNs(DATA_HEADER_BYTES + payloadBytes),
  broadcastAirtimeNs: (payloadBytes) => ieee802154.airtimeNs(payloadBytes),
  exchangeNs: (payloadBytes) => TURNAROUND_NS + airtimeNs(DATA_HEADER_BYTES + payloadBytes) + ACK_WAIT_NS,
  occupiedNs: (payloadBytes) => airtimeNs(DATA_HEADER_BYTES + payloadBytes) + airtimeNs(MIN_FRAME_BYTES),
  spacingNs(payloadBytes) {
    const ackedNs = ieee802154.occupiedNs(payloadBytes) + TURNAROUND_NS;
    const solo = Math.max(ieee802154.exchangeNs(payloadBytes), ackedNs + ieee802154.frameGapNs(payloadBytes));
    return { solo, pair: ackedNs + TURNAROUND_NS };
  },
  frameChance: (startRatio, endRatio, payloadBytes) =>
    loneChance(DATA_HEADER_BYTES + payloadBytes, startRatio, endRatio),
  ackChance: (ratio) => loneChance(MIN_FRAME_BYTES, ratio, ratio),
  createRadios: (world, owners) => new Ieee802154Radios(world, owners),
};

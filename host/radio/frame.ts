import { Interface } from "../../firmware/abi/interface.js";
import type { AirFrame } from "../kernel/trace.js";

export const FRAME_BUFFER_BYTES = 128;
export const CHECKSUM_BYTES = 2;
/** Control and sequence number: all that an ack has. */
export const MIN_FRAME_BYTES = 3;
/** Of a data frame with short addresses in one PAN. */
export const DATA_HEADER_BYTES = 9;

const TYPE_MASK = 0x07;
const ACK_TYPE = 0x02;
const ACK_REQUEST = 0x20;
const DESTINATION_MODE_MASK = 0x0c;
const SHORT_DESTINATION = 0x08;
const ACK_WORD = new Int32Array(1);

/** A data frame as firmware/frame/data-frame.ts lays it out, asking for no ack. */
export function dataFrameBytes(
  sequenceNumber: number,
  from: number,
  to: number,
  payload: ArrayLike<number>,
): Uint8Array {
  const halves = (value: number): number[] => [value & 0xff, value >> 8];
  return Uint8Array.from([
    0x41,
    0x88,
    sequenceNumber,
    ...[Interface.PanId, to, from].flatMap(halves),
    ...Array.from(payload),
  ]);
}

/** A radio's outgoing frame, with the few fields that the chip itself reads. */
export class Frame implements AirFrame {
  readonly bytes = new Uint8Array(FRAME_BUFFER_BYTES);
  readonly words = new Int32Array(this.bytes.buffer);
  sender = 0;
  channel = 0;
  powerDbm = 0;
  startNs = 0;
  length = 0;
  isAck = false;
  wantsAck = false;
  /** A frame without a short destination passes every address filter, like a broadcast. */
  destination: number = Interface.BroadcastAddress;
  stampOffset = 0;

  load(source: Int32Array, firstWord: number, length: number, stampOffset = 0): void {
    const { bytes, words } = this;
    const wordCount = (length + 3) >> 2;
    for (let index = 0; index < wordCount; index++) words[index] = source[firstWord + index];
    for (let index = length; index < wordCount << 2; index++) bytes[index] = 0;
    this.length = length;
    this.stampOffset = stampOffset;
    this.isAck = (bytes[0] & TYPE_MASK) === ACK_TYPE;
    const isAddressed = (bytes[1] & DESTINATION_MODE_MASK) === SHORT_DESTINATION && length >= 7;
    this.destination = isAddressed ? bytes[5] | (bytes[6] << 8) : Interface.BroadcastAddress;
    this.wantsAck = (bytes[0] & ACK_REQUEST) !== 0 && this.destination !== Interface.BroadcastAddress;
  }

  /** Makes this the ack for a frame with that sequence number. */
  loadAck(sequenceNumber: number): void {
    ACK_WORD[0] = ACK_TYPE | (sequenceNumber << 16);
    this.load(ACK_WORD, 0, MIN_FRAME_BYTES);
  }

  get sequenceNumber(): number {
    return this.bytes[2];
  }

  addToStamp(ticks: number): void {
    const { bytes, stampOffset: at } = this;
    const sum = (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) + ticks;
    for (let index = 0; index < 4; index++) bytes[at + index] = sum >> (8 * index);
  }
}

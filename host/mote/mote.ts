import type { EventId } from "../kernel/kernel.js";
import { Misuse } from "./abort.js";
import type { Core } from "./core.js";
import type { Crystal } from "./crystal.js";

/** The host's side of one mote. */
export class Mote {
  isPowered = false;
  /** Index into `core.words`, or -1 until the firmware has named its buffer. */
  receiveWord = -1;
  entropyDrawn = 0;
  config: Int32Array = new Int32Array(0);

  constructor(
    readonly address: number,
    readonly core: Core,
    readonly crystal: Crystal,
    readonly alarm: EventId,
  ) {}

  /** Where the firmware's bytes lie in the engine's memory, once they are known to be its own. */
  byteOffsetOf(pointer: number, length: number, call: string): number {
    const { base, memoryBytes } = this.core;
    if (pointer >= 0 && length >= 0 && pointer + length <= memoryBytes) return base + pointer;
    throw new Misuse(
      `gave ${call} ${length} bytes at address ${pointer >>> 0}, out of range (its memory has ${memoryBytes} bytes)`,
    );
  }

  wordIndexOf(pointer: number, length: number, call: string): number {
    if ((pointer & 3) !== 0) throw new Misuse(`gave ${call} address ${pointer >>> 0}, which is not 4-byte aligned`);
    return this.byteOffsetOf(pointer, length, call) >> 2;
  }
}

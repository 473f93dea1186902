import { Misuse } from "./abort.js";
import type { Core } from "./core.js";

/** Where each mote's firmware lies. These are flat arrays by address, since an object for each would cost a cache miss. */
export class Memories {
  private readonly cores: readonly Core[];
  /** 0 where all motes share one core. */
  private readonly coreMask: number;
  readonly places: Int32Array;
  /** Indexes into a core's `words`, or -1 until the firmware has named its buffer. */
  readonly receiveWords: Int32Array;

  constructor(seats: readonly [Core, place: number][]) {
    this.cores = seats.map(([core]) => core);
    this.coreMask = this.cores.every((core) => core === this.cores[0]) ? 0 : -1;
    this.places = Int32Array.from(seats, ([, place]) => place);
    this.receiveWords = new Int32Array(seats.length).fill(-1);
  }

  coreOf(address: number): Core {
    return this.cores[address & this.coreMask];
  }

  /** Where the firmware's bytes lie in its core's memory, once they are known to be its own. */
  byteOffsetOf(address: number, pointer: number, length: number, call: string): number {
    const { headerBytes, memoryBytes } = this.coreOf(address);
    if (pointer >= 0 && length >= 0 && pointer + length <= memoryBytes)
      return this.places[address] + headerBytes + pointer;
    throw new Misuse(
      `gave ${call} ${length} bytes at address ${pointer >>> 0}, out of range (its memory has ${memoryBytes} bytes)`,
    );
  }

  wordIndexOf(address: number, pointer: number, length: number, call: string): number {
    if ((pointer & 3) !== 0) throw new Misuse(`gave ${call} address ${pointer >>> 0}, which is not 4-byte aligned`);
    return this.byteOffsetOf(address, pointer, length, call) >> 2;
  }

  copyOf(address: number, pointer: number, length: number, call: string): Uint8Array {
    return new Uint8Array(
      this.coreOf(address).words.buffer,
      this.byteOffsetOf(address, pointer, length, call),
      length,
    ).slice();
  }
}

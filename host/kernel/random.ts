import { h32, mix32 } from "./hash.js";

const TWO_TO_MINUS_32 = 2 ** -32;

/** The key of the stream for one purpose. Each purpose has its own, so that one's draws never move another's. */
function streamWord(seed: number, purpose: string, word: number): number {
  return h32(`${seed}/${purpose}`, word) | 0;
}

function normalFrom(first: number, second: number): number {
  return Math.sqrt(-2 * Math.log(1 - first)) * Math.cos(2 * Math.PI * second);
}

/** A named stream of random numbers: Doty-Humphrey's small fast counting generator, 32 bits. */
export class Random {
  private readonly state: Int32Array;

  constructor(seed: number, purpose: string) {
    this.state = Int32Array.from([0, 1, 2, 3], (word) => streamWord(seed, purpose, word));
  }

  int32(): number {
    const { state } = this;
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result;
  }

  /** In [0, 1). */
  unit(): number {
    return (this.int32() >>> 0) * TWO_TO_MINUS_32;
  }

  below(bound: number): number {
    return Math.floor(this.unit() * bound);
  }

  between(low: number, high: number): number {
    return low + this.unit() * (high - low);
  }

  normal(): number {
    return normalFrom(this.unit(), this.unit());
  }
}

/** Random numbers looked up by a pair of integers, where the order of asking must not matter. */
export class RandomField {
  private readonly firstKey: number;
  private readonly secondKey: number;

  constructor(seed: number, purpose: string) {
    this.firstKey = streamWord(seed, purpose, 0);
    this.secondKey = streamWord(seed, purpose, 1);
  }

  int32(row: number, column: number): number {
    return mix32(mix32(mix32(row ^ this.firstKey) + column) ^ this.secondKey);
  }

  normal(row: number, column: number): number {
    const bits = this.int32(row, column);
    return normalFrom((bits >>> 0) * TWO_TO_MINUS_32, (mix32(bits + this.firstKey) >>> 0) * TWO_TO_MINUS_32);
  }
}

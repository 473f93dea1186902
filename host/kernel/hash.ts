import xxhash from "xxhash-wasm";

export const { h32, h64Raw, h64ToString } = await xxhash();

/** Spreads every bit of a word over all the others. */
export function mix32(word: number): number {
  let bits = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return bits ^ (bits >>> 16);
}

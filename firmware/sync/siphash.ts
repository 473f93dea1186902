// SipHash-2-4 (Aumasson and Bernstein, 2012): a keyed 64-bit tag for short messages.

let v0: u64 = 0;
let v1: u64 = 0;
let v2: u64 = 0;
let v3: u64 = 0;

function mix(rounds: i32): void {
  for (let round = 0; round < rounds; round++) {
    v0 += v1;
    v2 += v3;
    v1 = rotl<u64>(v1, 13) ^ v0;
    v3 = rotl<u64>(v3, 16) ^ v2;
    v0 = rotl<u64>(v0, 32) + v3;
    v2 += v1;
    v1 = rotl<u64>(v1, 17) ^ v2;
    v3 = rotl<u64>(v3, 21) ^ v0;
    v2 = rotl<u64>(v2, 32);
  }
}

export function sipHash(keyLow: u64, keyHigh: u64, bytes: usize, length: i32): u64 {
  // "somepseudorandomlygeneratedbytes"
  v0 = keyLow ^ ((u64(0x736f6d65) << 32) | 0x70736575);
  v1 = keyHigh ^ ((u64(0x646f7261) << 32) | 0x6e646f6d);
  v2 = keyLow ^ ((u64(0x6c796765) << 32) | 0x6e657261);
  v3 = keyHigh ^ ((u64(0x74656462) << 32) | 0x79746573);
  for (let start = 0; start <= length; start += 8) {
    let word: u64 = start + 8 > length ? u64(length) << 56 : 0;
    for (let index = start; index < min(start + 8, length); index++) {
      word |= u64(load<u8>(bytes + usize(index))) << (u64(index - start) << 3);
    }
    v3 ^= word;
    mix(2);
    v0 ^= word;
  }
  v2 ^= 0xff;
  mix(4);
  return v0 ^ v1 ^ v2 ^ v3;
}

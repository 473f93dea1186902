// Little-endian fields at any address. A Cortex-M0 faults on unaligned words, so these go byte by byte.

export function readU16(at: usize): u32 {
  return u32(load<u8>(at)) | (u32(load<u8>(at, 1)) << 8);
}

export function readU32(at: usize): u32 {
  return readU16(at) | (readU16(at + 2) << 16);
}

export function writeU16(at: usize, value: u32): void {
  store<u8>(at, value);
  store<u8>(at, value >> 8, 1);
}

export function writeU32(at: usize, value: u32): void {
  writeU16(at, value);
  writeU16(at + 2, value >> 16);
}

/** Far smaller than `memory.copy` is without bulk memory. */
export function copyBytes(to: usize, from: usize, count: i32): void {
  for (let index: usize = 0; index < usize(count); index++) store<u8>(to + index, load<u8>(from + index));
}

// A slot image, as firmware/ports/src/motesim_loader.c reads it and docs/flashing.md describes it.

import { crc32 } from "node:zlib";
import intelHex from "nrf-intel-hex";
import { Interface } from "../../firmware/abi/interface.js";
import { InputError } from "../kernel/errors.js";
import { encodeWords, type Image } from "../mote/image.js";

export const SLOT_HEADER_BYTES = 32;
/** The header without its last part, which stays erased until a newer slot takes over. */
export const SEALED_BYTES = 24;
const CRC_OFFSET = 20;
const MAGIC = 0x544c534d;
const FORMAT = 1;
const ERASED = 0xff;
// Some flash takes nothing smaller.
const WRITE_BYTES = 8;

const UF2 = { startMagic: [0x0a324655, 0x9e5d5157], endMagic: 0x0ab16f30, hasFamily: 0x2000, block: 512, payload: 256 };

function crcOf(slot: Buffer): number {
  const end = SLOT_HEADER_BYTES + slot.readUInt32LE(8) + 4 * slot.readUInt32LE(12);
  return crc32(slot.subarray(SLOT_HEADER_BYTES, end), crc32(slot.subarray(0, CRC_OFFSET)));
}

export function slotImage({ bytes, memoryBytes }: Pick<Image, "bytes" | "memoryBytes">, config: Int32Array): Buffer {
  const usedBytes = SLOT_HEADER_BYTES + config.byteLength + bytes.length;
  const slot = Buffer.alloc(Math.ceil(usedBytes / WRITE_BYTES) * WRITE_BYTES, ERASED);
  slot.set(encodeWords(MAGIC, (Interface.Version << 16) | FORMAT, bytes.length, config.length, memoryBytes));
  slot.set(new Uint8Array(config.buffer, config.byteOffset, config.byteLength), SLOT_HEADER_BYTES);
  slot.set(bytes, SLOT_HEADER_BYTES + config.byteLength);
  slot.writeUInt32LE(crcOf(slot), CRC_OFFSET);
  return slot;
}

export function checkSlotImage(slot: Buffer, name: string): void {
  if (slot.length < SLOT_HEADER_BYTES || slot.readUInt32LE(0) !== MAGIC)
    throw new InputError(`${name} is not a slot image: "motesim firmware pack" writes them, as .bin`);
  if (slot.readUInt16LE(4) !== FORMAT) throw new InputError(`${name} has a newer slot format: upgrade motesim`);
  if (slot.length % WRITE_BYTES !== 0 || crcOf(slot) !== slot.readUInt32LE(CRC_OFFSET))
    throw new InputError(`${name} is damaged: its checksum is wrong`);
}

export function intelHexOf(slot: Uint8Array, address: number): string {
  // Its type declarations describe another kind of module than it is.
  const MemoryMap = intelHex as unknown as typeof intelHex.default;
  return `${new MemoryMap([[address, slot]]).asHexString()}\n`;
}

export function uf2Of(slot: Uint8Array, address: number, family?: number): Buffer {
  const count = Math.ceil(slot.length / UF2.payload);
  const file = Buffer.alloc(count * UF2.block);
  for (let index = 0; index < count; index++) {
    const block = file.subarray(index * UF2.block, (index + 1) * UF2.block);
    const offset = index * UF2.payload;
    const flags = family === undefined ? 0 : UF2.hasFamily;
    const header = encodeWords(...UF2.startMagic, flags, address + offset, UF2.payload, index, count, family ?? 0);
    block.set(header);
    block.fill(ERASED, header.length, header.length + UF2.payload);
    block.set(slot.subarray(offset, offset + UF2.payload), header.length);
    block.writeUInt32LE(UF2.endMagic, UF2.block - 4);
  }
  return file;
}

// Frames on a board's serial line: the other end of firmware/ports/src/motesim_link.c.

import { crc32 } from "node:zlib";

export enum Kind {
  Serial = 1,
  Trace,
  Reply,
  Begin,
  Data,
  Commit,
  Start,
  /** These four are the QEMU board's. */
  Event = 16,
  Call,
  Answer,
  Done,
}

export interface LinkFrame {
  readonly kind: Kind;
  readonly content: Buffer;
}

const [END, ESCAPE, ESCAPED_END, ESCAPED_ESCAPE] = [0xc0, 0xdb, 0xdc, 0xdd];
const CRC_BYTES = 4;
const LONGEST_FRAME_BYTES = 2 ** 17;

export function encodeFrame(kind: Kind, ...content: Uint8Array[]): Buffer {
  const frame = Buffer.concat([Uint8Array.of(kind), ...content, new Uint8Array(CRC_BYTES)]);
  frame.writeUInt32LE(crc32(frame.subarray(0, -CRC_BYTES)), frame.length - CRC_BYTES);
  const line = [END];
  for (const byte of frame) {
    if (byte === END || byte === ESCAPE) line.push(ESCAPE, byte === END ? ESCAPED_END : ESCAPED_ESCAPE);
    else line.push(byte);
  }
  line.push(END);
  return Buffer.from(line);
}

/** Finds the sound frames in bytes that come in any pieces. */
export class FrameReader {
  damagedCount = 0;
  private readonly incoming = Buffer.alloc(LONGEST_FRAME_BYTES);
  private length = 0;
  private isEscaped = false;

  *take(bytes: Uint8Array): Generator<LinkFrame> {
    for (const byte of bytes) {
      if (byte !== END) {
        if (byte !== ESCAPE && this.length < LONGEST_FRAME_BYTES)
          this.incoming[this.length++] = !this.isEscaped ? byte : byte === ESCAPED_END ? END : ESCAPE;
        this.isEscaped = byte === ESCAPE;
      } else if (this.length > 0) {
        const end = this.length - CRC_BYTES;
        [this.length, this.isEscaped] = [0, false];
        if (end > 0 && crc32(this.incoming.subarray(0, end)) === this.incoming.readUInt32LE(end))
          yield { kind: this.incoming[0], content: Buffer.from(this.incoming.subarray(1, end)) };
        else this.damagedCount++;
      }
    }
  }
}

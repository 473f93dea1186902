import crc16kermit from "crc/calculators/crc16kermit";
import { NS_PER_SECOND } from "../kernel/kernel.js";
import type { AirFrame } from "../kernel/trace.js";
import { CHECKSUM_BYTES } from "../radio/frame.js";

const NANOSECOND_MAGIC = 0xa1b23c4d;
const LINKTYPE_IEEE802_15_4_WITHFCS = 195;
const MAX_FRAME_BYTES = 127;
const RECORD_HEADER_BYTES = 16;
const CHUNK_BYTES = 2 ** 16;

/** Every frame on the air as a pcap file, timed from 0. It goes out in chunks, so memory stays flat. */
export class PcapWriter {
  private readonly chunk = new Uint8Array(CHUNK_BYTES);
  private readonly view = new DataView(this.chunk.buffer);
  private length = 0;

  /** `write` must be done with the bytes when it returns. */
  constructor(private readonly write: (bytes: Uint8Array) => void) {
    const version = 2 | (4 << 16);
    this.addWords(NANOSECOND_MAGIC, version, 0, 0, MAX_FRAME_BYTES, LINKTYPE_IEEE802_15_4_WITHFCS);
  }

  add({ startNs, bytes, length }: AirFrame): void {
    if (this.length + RECORD_HEADER_BYTES + MAX_FRAME_BYTES > CHUNK_BYTES) this.flush();
    const frame = bytes.subarray(0, length);
    const nanoseconds = startNs % NS_PER_SECOND;
    this.addWords(
      (startNs - nanoseconds) / NS_PER_SECOND,
      nanoseconds,
      length + CHECKSUM_BYTES,
      length + CHECKSUM_BYTES,
    );
    this.chunk.set(frame, this.length);
    this.view.setUint16(this.length + length, crc16kermit(frame), true);
    this.length += length + CHECKSUM_BYTES;
  }

  flush(): void {
    this.write(this.chunk.subarray(0, this.length));
    this.length = 0;
  }

  private addWords(...words: number[]): void {
    for (const word of words) {
      this.view.setUint32(this.length, word, true);
      this.length += 4;
    }
  }
}

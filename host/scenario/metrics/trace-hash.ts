import { h64Raw } from "../../kernel/hash.js";
import type { AirFrame, Trace } from "../../kernel/trace.js";

const BATCH_WORDS = 8192;
const MAX_RECORD_WORDS = 36;

/** Digests each frame's time, sender and bytes. */
export class TraceHash {
  // Hashing in batches keeps the cost of a call into the hash off each frame.
  private readonly batch = new Int32Array(BATCH_WORDS);
  private batchLength = 0;
  private digestSoFar = 0n;

  constructor(trace: Trace) {
    trace.frameStart.subscribe((frame) => this.add(frame));
  }

  /** 16 hex digits. */
  value(): string {
    return this.digestWithBatch().toString(16).padStart(16, "0");
  }

  private digestWithBatch(): bigint {
    return h64Raw(new Uint8Array(this.batch.buffer, 0, this.batchLength * 4), this.digestSoFar);
  }

  private add({ sender, startNs, length, words }: AirFrame): void {
    const { batch } = this;
    let at = this.batchLength;
    batch[at++] = startNs;
    batch[at++] = startNs / 2 ** 32;
    batch[at++] = (sender << 8) | length;
    for (let index = 0; index < (length + 3) >> 2; index++) batch[at++] = words[index];
    this.batchLength = at;
    if (at + MAX_RECORD_WORDS <= BATCH_WORDS) return;
    this.digestSoFar = this.digestWithBatch();
    this.batchLength = 0;
  }
}

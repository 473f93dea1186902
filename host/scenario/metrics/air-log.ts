import { h64Raw } from "../../kernel/hash.js";
import type { AirFrame, Trace } from "../../kernel/trace.js";

const BATCH_WORDS = 8192;
const MAX_RECORD_WORDS = 36;

/** Counts the frames sent, and digests each one's time, sender and bytes. */
export class AirLog {
  readonly sentBy: Float64Array;
  // Hashing in batches keeps the cost of a call into the hash off each frame.
  private readonly batch = new Int32Array(BATCH_WORDS);
  private batchLength = 0;
  private digestSoFar = 0n;

  constructor(trace: Trace, nodeCount: number) {
    this.sentBy = new Float64Array(nodeCount);
    trace.frameStart.subscribe((frame) => this.add(frame));
  }

  /** 16 hex digits. */
  traceHash(): string {
    return this.digestWithBatch().toString(16).padStart(16, "0");
  }

  private digestWithBatch(): bigint {
    return h64Raw(new Uint8Array(this.batch.buffer, 0, this.batchLength * 4), this.digestSoFar);
  }

  private add({ sender, startNs, length, words, isAck }: AirFrame): void {
    if (!isAck) this.sentBy[sender]++;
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

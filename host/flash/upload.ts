// Talks to the resident loader, firmware/ports/src/motesim_loader.c.

import { randomInt } from "node:crypto";
import type { SerialPort } from "serialport";
import { RunError } from "../kernel/errors.js";
import { printable } from "../kernel/text.js";
import { encodeWords } from "../mote/image.js";
import { encodeFrame, FrameReader, Kind, type LinkFrame } from "./link.js";
import { openPort } from "./port.js";
import { SEALED_BYTES, SLOT_HEADER_BYTES } from "./slot.js";

const CHUNK_BYTES = 128;
const REPEAT_AFTER_MS = 400;
// Erasing a slot, or an interpreter's loading, can take seconds.
const TRIES = 25;

export class Request {
  /** Random, so that a late reply to another program's request is not taken for this one's. */
  private readonly number = randomInt(2 ** 32);
  readonly frame: Buffer;

  constructor(kind: Kind, word = 0, bytes: Uint8Array = new Uint8Array(0)) {
    this.frame = encodeFrame(kind, encodeWords(this.number, word), bytes);
  }

  /** Undefined for any other frame, and empty if all went well. */
  faultIn({ kind, content }: LinkFrame): string | undefined {
    const isReply = kind === Kind.Reply && content.length >= 4 && content.readUInt32LE(0) === this.number;
    return isReply ? printable(content.toString("utf8", 4)) : undefined;
  }
}

/** After these, the new firmware is in place and waits for a start. */
export function* uploadRequests(slot: Uint8Array): Generator<Request> {
  yield new Request(Kind.Begin, slot.length);
  for (let offset = SLOT_HEADER_BYTES; offset < slot.length; offset += CHUNK_BYTES)
    yield new Request(Kind.Data, offset, slot.subarray(offset, offset + CHUNK_BYTES));
  yield new Request(Kind.Commit, 1, slot.subarray(0, SEALED_BYTES));
}

class Loader {
  private onFrame?: (frame: LinkFrame) => void;

  constructor(readonly port: SerialPort) {
    const reader = new FrameReader();
    port.on("data", (bytes: Buffer) => {
      for (const frame of reader.take(bytes)) this.onFrame?.(frame);
    });
    // A port that fails gives no reply, and is reported as that.
    port.on("error", () => {});
  }

  async ask(request: Request): Promise<void> {
    for (let tries = 0; tries < TRIES && this.port.isOpen; tries++) {
      const fault = await this.askOnce(request);
      if (fault === "") return;
      if (fault !== undefined) throw new RunError(`the loader refused: ${fault}`);
    }
    throw new RunError(this.port.isOpen ? "no loader answers: check the port and --baud" : "the line was cut");
  }

  private askOnce(request: Request): Promise<string | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, REPEAT_AFTER_MS);
      this.onFrame = (frame): void => {
        const fault = request.faultIn(frame);
        if (fault === undefined) return;
        clearTimeout(timer);
        resolve(fault);
      };
      this.port.write(request.frame);
    });
  }
}

/**
 * Uploads to all ports at once, then starts together those that took their image.
 * Returns, by port, what went wrong there.
 */
export async function flashAll(
  slotByPort: ReadonlyMap<string, Uint8Array>,
  baud: number,
): Promise<Map<string, string>> {
  const loaders = new Map<string, Loader>();
  const faults = new Map<string, string>();
  const onEach = (work: (loader: Loader, path: string) => Promise<void>): Promise<unknown> =>
    Promise.all(
      [...loaders]
        .filter(([path]) => !faults.has(path))
        .map(([path, loader]) => work(loader, path).catch((error: Error) => faults.set(path, error.message))),
    );
  try {
    for (const path of slotByPort.keys()) loaders.set(path, new Loader(await openPort(path, baud)));
    await onEach(async (loader, path) => {
      for (const request of uploadRequests(slotByPort.get(path) as Uint8Array)) await loader.ask(request);
    });
    await onEach((loader) => loader.ask(new Request(Kind.Start)));
    return faults;
  } finally {
    for (const { port } of loaders.values()) if (port.isOpen) port.close();
  }
}

// One mote of a simulation on a chip: the other end of firmware/ports/qemu/tether.c.
//
//   Event    handler (1) | the counter (4) | a received frame, or one byte if a send was acknowledged
//   Call     index into HAL_IMPORTS (1) | its arguments as words; for radioSend, stampOffset (1) | the frame
//   Answer   the call's result (8), if it has one
//   Done     the handler's result (8) | the chip's microseconds in it (4) | any fault, as text

import { closeSync, constants, openSync, readSync, writeFileSync } from "node:fs";
import type { SerialPort } from "serialport";
import { RunError } from "../kernel/errors.js";
import { printable } from "../kernel/text.js";
import { Misuse } from "../mote/abort.js";
import type { Core, HalImports } from "../mote/core.js";
import { encodeWords, type Image } from "../mote/image.js";
import { HAL_IMPORTS } from "../mote/platform.js";
import { FRAME_BUFFER_BYTES } from "../radio/frame.js";
import { encodeFrame, FrameReader, Kind, type LinkFrame } from "./link.js";
import { DEFAULT_BAUD, openPort } from "./port.js";
import { slotImage } from "./slot.js";
import { uploadRequests } from "./upload.js";

enum Handler {
  Boot = 1,
  Alarm,
  Receive,
  SendDone,
  NetworkTicks,
  MeasureRam,
}

const NOTHING = new Uint8Array(0);
const DONE_BYTES = 12;
// A gateway plans in one handler, which takes long under an interpreter.
const PATIENCE_S = { loader: 10, handler: 300 };

/** A chip on a serial line. The simulation cannot go on without its answers, so reading blocks. */
export class Chip {
  /** In handlers after the boot, by its own timer and without the time on the line. */
  busyUs = 0;
  private readonly reader = new FrameReader();
  private readonly arrived: LinkFrame[] = [];
  private readonly chunk = Buffer.alloc(4096);

  private constructor(
    private readonly port: SerialPort,
    private readonly descriptor: number,
  ) {}

  static async open(path: string): Promise<Chip> {
    // The library sets the line up. Reads on a second, blocking descriptor then end after a second of silence.
    const port = await openPort(path, DEFAULT_BAUD, { lock: false, vmin: 0, vtime: 10 });
    return new Chip(port, openSync(path, constants.O_RDWR | constants.O_NOCTTY));
  }

  close(): void {
    closeSync(this.descriptor);
    this.port.close();
  }

  /** The most that the chip has used so far: data, heap and stack. */
  ramBytes(): number {
    return Number(this.run(Handler.MeasureRam, 0, NOTHING, () => undefined));
  }

  upload(slot: Uint8Array): void {
    for (const request of uploadRequests(slot)) {
      const untilMs = Date.now() + 1000 * PATIENCE_S.loader;
      let fault: string | undefined;
      this.send(request.frame);
      while (fault === undefined) fault = request.faultIn(this.next(untilMs));
      if (fault !== "") throw new RunError(`the loader on ${this.port.path} refused: ${fault}`);
    }
  }

  /** `serve` gives the result of a call that has one. */
  run(handler: Handler, ticks: number, bytes: Uint8Array, serve: (frame: LinkFrame) => unknown): bigint {
    this.send(encodeFrame(Kind.Event, Uint8Array.of(handler), encodeWords(ticks), bytes));
    const damagedBefore = this.reader.damagedCount;
    for (;;) {
      const frame = this.next(Date.now() + 1000 * PATIENCE_S.handler);
      if (this.reader.damagedCount > damagedBefore) throw new RunError(`the line to ${this.port.path} damaged a frame`);
      if (frame.kind === Kind.Done) return this.finish(handler, frame.content);
      const result = serve(frame) as number | bigint | undefined;
      if (result !== undefined)
        this.send(encodeFrame(Kind.Answer, new Uint8Array(BigInt64Array.of(BigInt(result)).buffer)));
    }
  }

  private finish(handler: Handler, done: Buffer): bigint {
    if (done.length > DONE_BYTES)
      throw new Misuse(`stopped on the chip (${printable(done.toString("utf8", DONE_BYTES))})`);
    if (handler > Handler.Boot && handler < Handler.NetworkTicks) this.busyUs += done.readUInt32LE(8);
    return done.readBigInt64LE(0);
  }

  private send(frame: Uint8Array): void {
    this.onTheLine(() => writeFileSync(this.descriptor, frame));
  }

  private next(untilMs: number): LinkFrame {
    while (this.arrived.length === 0) {
      if (Date.now() > untilMs) throw new RunError(`the chip on ${this.port.path} does not answer`);
      const length = this.onTheLine(() => readSync(this.descriptor, this.chunk));
      // A line that was hung up reads as silent, and only a write shows it.
      if (length === 0) this.onTheLine(() => writeFileSync(this.descriptor, Uint8Array.of(0xc0)));
      this.arrived.push(...this.reader.take(this.chunk.subarray(0, length)));
    }
    return this.arrived.shift() as LinkFrame;
  }

  private onTheLine<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw new RunError(`the line to ${this.port.path} was cut (${(error as NodeJS.ErrnoException).code})`);
    }
  }

  /** The core of the mote that this chip is to be. */
  readonly createCore = (image: Image, hal: HalImports): Core => new TetheredCore(this, image, hal);
}

/** Its memory only stands in for the chip's: a received frame, then whatever a call brought along. */
class TetheredCore implements Core {
  readonly headerBytes = 0;
  readonly memoryBytes = 2 ** 18;
  readonly words = new Int32Array(this.memoryBytes / 4);
  private readonly bytes = new Uint8Array(this.words.buffer);

  constructor(
    private readonly chip: Chip,
    private readonly image: Image,
    private readonly hal: HalImports,
  ) {}

  reset(_place: number, config: Int32Array): void {
    this.chip.upload(slotImage(this.image, config));
  }

  readonly boot = (): void => void this.run(Handler.Boot);
  readonly onAlarm = (): void => void this.run(Handler.Alarm);
  readonly onReceive = (_place: number, length: number): void =>
    void this.run(Handler.Receive, this.bytes.subarray(0, length));
  readonly onSendDone = (_place: number, acked: number): void => void this.run(Handler.SendDone, new Uint8Array(acked));
  readonly explain = (): undefined => undefined;

  /** A chip tells only its time. */
  read(_place: number, name: string): bigint | number | undefined {
    const isExported = WebAssembly.Module.exports(this.image.flashable).some((item) => item.name === name);
    if (!isExported) return undefined;
    return name === "networkTicks" ? this.run(Handler.NetworkTicks) : Number.NaN;
  }

  private run(handler: Handler, bytes: Uint8Array = NOTHING): bigint {
    // Listeners may ask the mote for its time, which the chip can only tell between handlers.
    const traces: number[][] = [];
    try {
      return this.chip.run(handler, this.hal.clockTicks() as number, bytes, (frame) => this.serve(frame, traces));
    } finally {
      for (const values of traces) this.hal.trace(...values);
    }
  }

  private serve({ kind, content }: LinkFrame, traces: number[][]): unknown {
    const { hal } = this;
    if (kind === Kind.Serial) return hal.serialWrite(this.place(content), content.length);
    if (kind !== Kind.Call) return undefined;
    const name = HAL_IMPORTS[content[0]];
    if (name === "radioSend") return hal.radioSend(this.place(content.subarray(2)), content.length - 2, content[1]);
    const values = Array.from({ length: content.length >> 2 }, (_, index) => content.readInt32LE(1 + 4 * index));
    if (name === "trace") return void traces.push(values);
    return name === "radioInit" ? hal.radioInit(values[0], 0) : hal[name](...values);
  }

  private place(bytes: Uint8Array): number {
    this.bytes.set(bytes, FRAME_BUFFER_BYTES);
    return FRAME_BUFFER_BYTES;
  }
}

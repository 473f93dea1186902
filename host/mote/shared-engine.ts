// The default engine: all motes of one image share one instance of its rewritten module.

import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { debugEnvironment } from "./abort.js";
import { type Core, type Engine, explainTrap, type HalImports, handlerOf, readExport } from "./core.js";
import { type Image, readWords } from "./image.js";
import * as layout from "./shared-layout.js";

const CACHE_LINE_BYTES = 64;

class SharedInstance {
  readonly exports: WebAssembly.Exports;
  readonly words: Int32Array;
  readonly staticData: Int32Array;
  readonly globalsBytes: number;
  readonly strideBytes: number;
  readonly onAlarm: (place: number) => void;
  readonly onReceive: (place: number, length: number) => void;
  readonly onSendDone: (place: number, acked: number) => void;

  constructor(image: Image, moteCount: number, hal: HalImports) {
    [this.globalsBytes] = readWords(image.shared, layout.LAYOUT_SECTION);
    // An odd number of cache lines keeps the motes' hot words from competing for the same cache sets.
    this.strideBytes = (Math.ceil((this.globalsBytes + image.memoryBytes) / CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
    if (moteCount * this.strideBytes > LIMITS.allMoteMemoryBytes) {
      throw new InputError(
        `${withCommas(moteCount)} motes of ${withCommas(image.memoryBytes)} bytes pass the limit of 2 GiB: use fewer nodes or a smaller buffer`,
      );
    }
    const env = debugEnvironment((pointer) => this.stringAt(pointer, image.memoryBytes));
    this.exports = new WebAssembly.Instance(image.shared, { hal, env }).exports;
    const memory = this.exports.memory as WebAssembly.Memory;
    memory.grow(Math.ceil((moteCount * this.strideBytes) / layout.PAGE_BYTES));
    this.words = new Int32Array(memory.buffer);
    const window = this.words.subarray(0, Math.min(image.memoryBytes, layout.PAGE_BYTES) >> 2);
    this.staticData = window.subarray(0, window.findLastIndex((word) => word !== 0) + 1);
    this.onAlarm = handlerOf(this.exports, "onAlarm");
    this.onReceive = handlerOf(this.exports, "onReceive");
    this.onSendDone = handlerOf(this.exports, "onSendDone");
  }

  global(name: string): WebAssembly.Global {
    return this.exports[name] as WebAssembly.Global;
  }

  private stringAt(pointer: number, memoryBytes: number): string {
    if (pointer < 4 || pointer >= memoryBytes) return "?";
    const start = this.global(layout.PLACE_EXPORT).value + this.globalsBytes + pointer;
    const byteLength = Math.min(this.words[(start >> 2) - 1] >>> 0, memoryBytes - pointer);
    return new TextDecoder("utf-16le").decode(new Uint8Array(this.words.buffer, start, byteLength));
  }
}

class SharedCore implements Core {
  readonly words: Int32Array;
  readonly base: number;
  private hasRun = false;

  constructor(
    private readonly instance: SharedInstance,
    private readonly place: number,
    readonly memoryBytes: number,
  ) {
    this.words = instance.words;
    this.base = place + instance.globalsBytes;
  }

  reset(): void {
    // Memory that was never touched is zero already, and costs nothing while it stays so.
    if (this.hasRun) this.words.fill(0, this.base >> 2, (this.base + this.memoryBytes) >> 2);
    this.hasRun = true;
    this.words.set(this.instance.staticData, this.base >> 2);
    readExport(this.instance.exports[layout.RESET_EXPORT], [this.place]);
  }

  boot(): void {
    handlerOf<(place: number) => void>(this.instance.exports, "_start")(this.place);
    handlerOf<(place: number) => void>(this.instance.exports, "onBoot")(this.place);
  }

  onAlarm(): void {
    this.instance.onAlarm(this.place);
  }

  onReceive(length: number): void {
    this.instance.onReceive(this.place, length);
  }

  onSendDone(acked: number): void {
    this.instance.onSendDone(this.place, acked);
  }

  read(name: string, values: readonly number[]): number | bigint | undefined {
    // A listener may ask while another mote's handler is in the middle of an import.
    const place = this.instance.global(layout.PLACE_EXPORT);
    const fuel = this.instance.global(layout.FUEL_EXPORT);
    const [placeBefore, fuelBefore] = [place.value, fuel.value];
    const value = readExport(this.instance.exports[name], [this.place, ...values]);
    [place.value, fuel.value] = [placeBefore, fuelBefore];
    return value;
  }

  explain(error: unknown): string | undefined {
    if (!(error instanceof WebAssembly.RuntimeError)) return explainTrap(error);
    if (this.instance.global(layout.FUEL_EXPORT).value < 0) {
      return `kept running past ${withCommas(layout.fuelFor(this.memoryBytes))} loop turns and calls`;
    }
    const fault = this.instance.global(layout.FAULT_EXPORT).value;
    if (fault === layout.Fault.None) return explainTrap(error);
    const address = this.instance.global(layout.FAULT_ADDRESS_EXPORT).value >>> 0;
    const access = fault === layout.Fault.Store ? "stored out of range, to" : "loaded out of range, from";
    return `${access} address ${address} (its memory has ${this.memoryBytes} bytes)`;
  }
}

export const sharedEngine: Engine = (image, moteCount, hal) => {
  const instance = new SharedInstance(image, moteCount, hal);
  return Array.from(
    { length: moteCount },
    (_, index) => new SharedCore(instance, layout.PAGE_BYTES + index * instance.strideBytes, image.memoryBytes),
  );
};

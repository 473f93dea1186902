// The default engine: all motes of one image share one instance of its rewritten module.

import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { debugEnvironment } from "./abort.js";
import { type Core, type Engine, explainTrap, type HalImports, handlerOf, readExport } from "./core.js";
import { type Image, readWords } from "./image.js";
import * as layout from "./shared-layout.js";

const CACHE_LINE_BYTES = 64;

class SharedCore implements Core {
  readonly words: Int32Array;
  readonly memoryBytes: number;
  /** Of its globals. */
  readonly headerBytes: number;
  readonly strideBytes: number;
  readonly onAlarm: (place: number) => void;
  readonly onReceive: (place: number, length: number) => void;
  readonly onSendDone: (place: number, acked: number) => void;
  private readonly exports: WebAssembly.Exports;
  private readonly staticData: Int32Array;
  private readonly usedPlaces = new Set<number>();

  constructor(image: Image, moteCount: number, hal: HalImports) {
    this.memoryBytes = image.memoryBytes;
    [this.headerBytes] = readWords(image.shared, layout.LAYOUT_SECTION);
    // An odd number of cache lines keeps the motes' hot words from competing for the same cache sets.
    this.strideBytes = (Math.ceil((this.headerBytes + image.memoryBytes) / CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
    if (moteCount * this.strideBytes > LIMITS.allMoteMemoryBytes) {
      throw new InputError(
        `${withCommas(moteCount)} motes of ${withCommas(image.memoryBytes)} bytes pass the limit of 2 GiB: use fewer nodes or a smaller buffer`,
      );
    }
    const env = debugEnvironment((pointer) => this.stringAt(pointer));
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

  reset(place: number): void {
    const base = place + this.headerBytes;
    // Memory that was never touched is zero already, and costs nothing while it stays so.
    if (this.usedPlaces.has(place)) this.words.fill(0, base >> 2, (base + this.memoryBytes) >> 2);
    this.usedPlaces.add(place);
    this.words.set(this.staticData, base >> 2);
    readExport(this.exports[layout.RESET_EXPORT], [place]);
  }

  boot(place: number): void {
    handlerOf<(place: number) => void>(this.exports, "_start")(place);
    handlerOf<(place: number) => void>(this.exports, "onBoot")(place);
  }

  read(place: number, name: string, values: readonly number[]): number | bigint | undefined {
    // A listener may ask while another mote's handler is in the middle of an import.
    const current = this.global(layout.PLACE_EXPORT);
    const fuel = this.global(layout.FUEL_EXPORT);
    const [placeBefore, fuelBefore] = [current.value, fuel.value];
    const value = readExport(this.exports[name], [place, ...values]);
    [current.value, fuel.value] = [placeBefore, fuelBefore];
    return value;
  }

  explain(error: unknown): string | undefined {
    if (!(error instanceof WebAssembly.RuntimeError)) return explainTrap(error);
    if (this.global(layout.FUEL_EXPORT).value < 0) {
      return `kept running past ${withCommas(layout.fuelFor(this.memoryBytes))} loop turns and calls`;
    }
    const fault = this.global(layout.FAULT_EXPORT).value;
    if (fault === layout.Fault.None) return explainTrap(error);
    const address = this.global(layout.FAULT_ADDRESS_EXPORT).value >>> 0;
    const access = fault === layout.Fault.Store ? "stored out of range, to" : "loaded out of range, from";
    return `${access} address ${address} (its memory has ${this.memoryBytes} bytes)`;
  }

  private global(name: string): WebAssembly.Global {
    return this.exports[name] as WebAssembly.Global;
  }

  private stringAt(pointer: number): string {
    const { memoryBytes } = this;
    if (pointer < 4 || pointer >= memoryBytes) return "?";
    const start = this.global(layout.PLACE_EXPORT).value + this.headerBytes + pointer;
    const byteLength = Math.min(this.words[(start >> 2) - 1] >>> 0, memoryBytes - pointer);
    return new TextDecoder("utf-16le").decode(new Uint8Array(this.words.buffer, start, byteLength));
  }
}

export const sharedEngine: Engine = (image, moteCount, hal) => {
  const core = new SharedCore(image, moteCount, hal);
  return Array.from({ length: moteCount }, (_, index) => [core, layout.PAGE_BYTES + index * core.strideBytes]);
};

// The reference engine: the untouched bytes, one instance per mote, as a microcontroller would run them.

import { instantiateSync } from "@assemblyscript/loader";
import { InputError, withCommas } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";
import { debugEnvironment } from "./abort.js";
import { type Core, type Engine, explainTrap, type HalImports, handlerOf, readExport } from "./core.js";
import type { Image } from "./image.js";

class IsolatedCore implements Core {
  readonly headerBytes = 0;
  readonly memoryBytes: number;
  words: Int32Array = new Int32Array(0);
  private exports: Record<string, unknown> = {};

  constructor(
    private readonly image: Image,
    private readonly hal: HalImports,
  ) {
    this.memoryBytes = image.memoryBytes;
  }

  reset(): void {
    // The loader's own `env` would seed from the wall clock.
    const env = debugEnvironment((pointer) => loaded.exports.__getString(pointer));
    const loaded = instantiateSync(this.image.flashable, { hal: this.hal, env });
    this.exports = loaded.instance.exports;
    this.words = new Int32Array((this.exports.memory as WebAssembly.Memory).buffer);
  }

  boot(): void {
    handlerOf<() => void>(this.exports, "_start")();
    handlerOf<() => void>(this.exports, "onBoot")();
  }

  onAlarm(): void {
    handlerOf<() => void>(this.exports, "onAlarm")();
  }

  onReceive(_place: number, length: number): void {
    handlerOf<(length: number) => void>(this.exports, "onReceive")(length);
  }

  onSendDone(_place: number, acked: number): void {
    handlerOf<(acked: number) => void>(this.exports, "onSendDone")(acked);
  }

  read(_place: number, name: string, values: readonly number[]): number | bigint | undefined {
    return readExport(this.exports[name], values);
  }

  explain(error: unknown): string | undefined {
    return explainTrap(error);
  }
}

export const isolatedEngine: Engine = (image, moteCount, hal) => {
  if (moteCount > LIMITS.isolatedNodes) {
    throw new InputError(`engine isolated runs at most ${withCommas(LIMITS.isolatedNodes)} motes: use engine shared`);
  }
  return Array.from({ length: moteCount }, () => [new IsolatedCore(image, hal), 0]);
};

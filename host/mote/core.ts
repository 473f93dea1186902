import type { Image } from "./image.js";

/** The exports that the platform calls. All but `onBoot` are optional. */
export const HANDLERS = ["_start", "onBoot", "onAlarm", "onReceive", "onSendDone"] as const;

export type HalImports = Record<string, (...values: number[]) => unknown>;

/** The processor and memory of one mote, or of many. `place` says which, and a core of one has no use for it. */
export interface Core {
  /** A mote's address 0 is at byte `place + headerBytes` of this. */
  readonly words: Int32Array;
  readonly headerBytes: number;
  readonly memoryBytes: number;
  /** Back to the state of freshly flashed firmware. */
  reset(place: number, config: Int32Array): void;
  boot(place: number): void;
  onAlarm(place: number): void;
  onReceive(place: number, length: number): void;
  onSendDone(place: number, acked: number): void;
  /** Calls an exported function, or reads an exported constant. Undefined if there is no such export. */
  read(place: number, name: string, values: readonly number[]): number | bigint | undefined;
  /** What the firmware did wrong, if it is what threw `error`. */
  explain(error: unknown): string | undefined;
}

export type Engine = (image: Image, moteCount: number, hal: HalImports) => [Core, place: number][];

/** Makes the core of one mote that runs elsewhere. */
export type CoreMaker = (image: Image, hal: HalImports) => Core;

export function readExport(exported: unknown, values: readonly number[]): number | bigint | undefined {
  if (typeof exported === "function") return exported(...values);
  return exported instanceof WebAssembly.Global ? exported.value : undefined;
}

export function explainTrap(error: unknown): string | undefined {
  if (error instanceof WebAssembly.RuntimeError) return `trapped (${error.message})`;
  if (error instanceof RangeError && error.message.includes("call stack")) return "recursed until the stack ran out";
  return undefined;
}

export function handlerOf<Handler>(exports: Record<string, unknown>, name: (typeof HANDLERS)[number]): Handler {
  return (exports[name] ?? ((): void => {})) as Handler;
}

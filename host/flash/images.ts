import { join } from "node:path";
import { InputError, quote } from "../kernel/errors.js";
import { type Image, memoryBytesOf, ownFirmwareOf } from "../mote/image.js";
import { PAUSE_STACK_BYTES } from "../mote/processor.js";
import { linkageFaultsOf } from "./check.js";
import { FIRMWARE_DIRECTORY } from "./paths.js";
import { type Bytes, sha256, storedModule } from "./store.js";

/** One of our own apps, with a choice of layers. */
export interface BundledSpec {
  /** A file of firmware/apps. */
  readonly app: string;
  readonly memoryBytes: number;
  readonly layers?: Readonly<Record<string, string>>;
}

export const PLANNER_SPEC: BundledSpec = { app: "planner", memoryBytes: 0 };

export function flashableFileName({ app, layers = {}, memoryBytes }: BundledSpec): string {
  return `${[app, ...Object.values(layers), memoryBytes].join("-")}.wasm`;
}

export function sharedFileName(hash: string): string {
  return `shared-${hash.slice(0, 32)}.wasm`;
}

// The compiler and Binaryen take over a second to load, so only a miss in the store loads them.
export async function compileBundled(spec: BundledSpec): Promise<Bytes> {
  const { compileFirmware } = await import("./compile.js");
  return compileFirmware(join(FIRMWARE_DIRECTORY, "apps", `${spec.app}.ts`), spec);
}

export async function derive(flashable: Bytes, memoryBytes: number): Promise<Bytes> {
  const [{ breachesOf }, { deriveShared }] = await Promise.all([
    import("./rules.js"),
    import("../mote/derive-shared.js"),
  ]);
  // The other rules only matter on a chip.
  const breach = breachesOf(flashable).find(({ rule }) => ["module", "opcode", "allocation"].includes(rule));
  if (breach !== undefined) throw new InputError(breach.message);
  return deriveShared(flashable, memoryBytes);
}

const PLANNER_IMPORTS = ["hal.config", "hal.trace"];

async function meterPlanner(bytes: Bytes, module: WebAssembly.Module): Promise<Bytes> {
  const [{ breachesOf }, { derivePlanner }] = await Promise.all([
    import("./rules.js"),
    import("../mote/derive-planner.js"),
  ]);
  const breach = breachesOf(bytes).find(({ rule }) => rule === "opcode" || rule === "module");
  if (breach !== undefined) throw new InputError(breach.message);
  const stranger = WebAssembly.Module.imports(module)
    .map((item) => `${item.module}.${item.name}`)
    .find((name) => !PLANNER_IMPORTS.includes(name));
  if (stranger !== undefined)
    throw new InputError(`it imports ${quote(stranger)}, and a planner runs on no mote: it has only its problem`);
  return derivePlanner(bytes);
}

function blaming(name: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof InputError ? new InputError(`${name}: ${error.message}`) : error;
  };
}

export function remembered<Value>(
  memo: Map<string, Promise<Value>>,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const value = memo.get(key) ?? make();
  memo.set(key, value);
  value.catch(() => memo.delete(key));
  return value;
}

const imagesByKey = new Map<string, Promise<Image>>();
const plannerByName = new Map<string, Promise<WebAssembly.Module>>();

/** `name` is for messages. Compiled modules are kept for the life of the process. */
export function imageFromBytes(bytes: Bytes, name: string): Promise<Image> {
  const hash = sha256(bytes);
  return remembered(imagesByKey, hash, async () => {
    if (!WebAssembly.validate(bytes)) {
      throw new InputError(`${name} is not a WebAssembly module: make one with "motesim firmware build"`);
    }
    const flashable = new WebAssembly.Module(bytes);
    const [fault] = linkageFaultsOf(flashable, name);
    if (fault !== undefined) throw new InputError(fault);
    const memoryBytes = memoryBytesOf(flashable, name);
    const sharedBytes = await storedModule(sharedFileName(hash), () => derive(bytes, memoryBytes)).catch(blaming(name));
    const own = ownFirmwareOf(flashable, name);
    return { hash, bytes, memoryBytes, own, flashable, shared: new WebAssembly.Module(sharedBytes) };
  });
}

/** The same firmware for `TimedMotes`. It keeps the hash and the bytes of the original. */
export function timedImage(image: Image): Promise<Image> {
  return remembered(imagesByKey, `timed ${image.hash}`, async () => {
    const memoryBytes = image.memoryBytes + PAUSE_STACK_BYTES;
    const name = image.hash.slice(0, 32);
    const timed = await storedModule(`timed-${name}.wasm`, async () =>
      (await import("../mote/derive-timed.js")).deriveTimed(image.bytes, memoryBytes),
    );
    const shared = await storedModule(`timed-shared-${name}.wasm`, async () =>
      (await import("../mote/derive-shared.js")).deriveShared(timed, memoryBytes),
    );
    return { ...image, memoryBytes, flashable: new WebAssembly.Module(timed), shared: new WebAssembly.Module(shared) };
  });
}

export function bundledBytes(spec: BundledSpec): Promise<Bytes> {
  return storedModule(flashableFileName(spec), () => compileBundled(spec));
}

export function bundledImage(spec: BundledSpec): Promise<Image> {
  const name = flashableFileName(spec);
  return remembered(imagesByKey, name, async () => imageFromBytes(await bundledBytes(spec), name));
}

export function plannerModule(layers?: BundledSpec["layers"]): Promise<WebAssembly.Module> {
  const spec = { ...PLANNER_SPEC, layers };
  return remembered(
    plannerByName,
    flashableFileName(spec),
    async () => new WebAssembly.Module(await bundledBytes(spec)),
  );
}

/** A user's planner, rewritten to burn fuel. */
export function plannerFromBytes(bytes: Bytes, name: string): Promise<WebAssembly.Module> {
  const hash = sha256(bytes);
  return remembered(plannerByName, hash, async () => {
    const module = WebAssembly.validate(bytes) ? new WebAssembly.Module(bytes) : undefined;
    if (
      module === undefined ||
      !ownFirmwareOf(module, name)?.replaced.includes("schedule") ||
      !WebAssembly.Module.exports(module).some((item) => item.name === "plan")
    )
      throw new InputError(`${name} is not a planner: make one with "motesim firmware build --planner"`);
    const fileName = `planner-${hash.slice(0, 32)}.wasm`;
    return new WebAssembly.Module(await storedModule(fileName, () => meterPlanner(bytes, module)).catch(blaming(name)));
  });
}

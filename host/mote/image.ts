import * as z from "zod";
import { Interface } from "../../firmware/abi/interface.js";
import { InputError } from "../kernel/errors.js";
import { LIMITS } from "../kernel/limits.js";

/** A flashable module, ready to run. */
export interface Image {
  /** SHA-256 of the flashable bytes, in hex. */
  readonly hash: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly memoryBytes: number;
  readonly own?: OwnFirmware;
  /** The untouched bytes, compiled. */
  readonly flashable: WebAssembly.Module;
  /** The same program, rewritten so that many motes share one instance. */
  readonly shared: WebAssembly.Module;
}

/** The custom section that holds two little-endian words: the interface version, and the memory size in bytes. */
export const MANIFEST_SECTION = "motesim";

/** The custom section in which a user's module says, as JSON, how it was built. */
export const OWN_SECTION = "motesim.own";
export const OWN_NAME = /^[a-z][a-z0-9_]{0,39}$/i;

const ownFirmwareSchema = z.object({
  /** The layers of ours that it has, or whose configuration its own stand-ins read. */
  layers: z.record(z.string(), z.string()),
  /** The layers for which it has its own. */
  replaced: z.array(z.string()),
  isGateway: z.boolean(),
  /** Names in lower case, as keys are, and defaults, in the order of `Setting.OwnTable`. */
  settings: z.array(z.tuple([z.string().regex(OWN_NAME), z.int32()])),
  /** Exports that count something, as the module spells them. */
  metrics: z.array(z.string().regex(OWN_NAME)),
});
export type OwnFirmware = z.infer<typeof ownFirmwareSchema>;

export function ownFirmwareOf(module: WebAssembly.Module, name: string): OwnFirmware | undefined {
  const [content] = WebAssembly.Module.customSections(module, OWN_SECTION);
  try {
    return content && ownFirmwareSchema.parse(JSON.parse(new TextDecoder().decode(content)));
  } catch {
    throw new InputError(`${name} has a damaged ${OWN_SECTION} section: build it again`);
  }
}

export function encodeWords(...words: number[]): Uint8Array {
  return new Uint8Array(Uint32Array.from(words).buffer);
}

export function readWords(module: WebAssembly.Module, section: string): Uint32Array {
  const [content] = WebAssembly.Module.customSections(module, section);
  return content === undefined ? new Uint32Array(0) : new Uint32Array(content, 0, content.byteLength >> 2);
}

/** Checks the module's manifest, and returns its memory size. */
export function memoryBytesOf(module: WebAssembly.Module, name: string): number {
  const [version, memoryBytes] = readWords(module, MANIFEST_SECTION);
  if (memoryBytes === undefined) {
    throw new InputError(`${name} is not a motesim image: make one with "motesim firmware build"`);
  }
  if (version !== Interface.Version) {
    throw new InputError(
      `${name} uses platform interface ${version}, and this motesim has ${Interface.Version}: upgrade motesim`,
    );
  }
  if (memoryBytes === 0 || memoryBytes > LIMITS.gatewayMemoryBytes || memoryBytes % 16 !== 0) {
    throw new InputError(
      `${name} declares ${memoryBytes} bytes of memory; a mote has a multiple of 16, up to ${LIMITS.gatewayMemoryBytes} for a gateway`,
    );
  }
  return memoryBytes;
}

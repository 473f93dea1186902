// What makes a module flashable, beyond what the simulator needs to run it.

import loadWabt from "wabt";
import { InputError, withCommas } from "../kernel/errors.js";
import { MANIFEST_SECTION, memoryBytesOf, ownFirmwareOf, readWords } from "../mote/image.js";
import { PAGE_BYTES } from "../mote/shared-layout.js";
import { linkageFaultsOf } from "./check.js";

export const BUDGET = { wasmBytes: 16_384, memoryBytes: 8192 } as const;

export interface Breach {
  readonly rule: "module" | "import" | "interface" | "opcode" | "allocation" | "float" | "alignment" | "budget";
  readonly message: string;
  /** Otherwise the module runs, on a chip that is large enough. */
  readonly isFatal: boolean;
}

const wabt = await loadWabt();
const NEWER_FEATURES = [
  "sign_extension",
  "bulk_memory",
  "sat_float_to_int",
  "mutable_globals",
  "multi_value",
  "simd",
  "threads",
  "tail_call",
  "exceptions",
  "reference_types",
  "memory64",
  "extended_const",
];

/** Undefined if the module needs a feature that is not among those. */
function textOf(bytes: Uint8Array, features: readonly string[]): string | undefined {
  const options = Object.fromEntries(NEWER_FEATURES.map((name) => [name, features.includes(name)]));
  try {
    // It reads the whole buffer behind a view.
    const module = wabt.readWasm(new Uint8Array(bytes), { readDebugNames: false, ...options });
    try {
      module.validate();
      return module.toText({});
    } finally {
      module.destroy();
    }
  } catch {
    return undefined;
  }
}

function codeBreachesOf(bytes: Uint8Array, memoryBytes: number): [Breach["rule"], string][] {
  const found: [Breach["rule"], string][] = [];
  const plainText = textOf(bytes, []);
  const text = (plainText ?? textOf(bytes, NEWER_FEATURES) ?? "").replace(/"(?:[^"\\]|\\.)*"/g, "");
  if (plainText === undefined) {
    // Reference types build on bulk memory, and would hide it.
    const isNeeded = (name: string): boolean =>
      textOf(
        bytes,
        NEWER_FEATURES.filter((other) => other !== name && other !== "reference_types"),
      ) === undefined;
    const used = text === "" || isNeeded("") ? [] : NEWER_FEATURES.filter(isNeeded);
    found.push([
      "opcode",
      `it uses more than WebAssembly 1.0 (${used.join(", ") || "a later proposal"}), which a mote's runtime may lack`,
    ]);
  }
  if (/\bmemory\.(?:grow|size)\b/.test(text))
    found.push([
      "allocation",
      "it uses memory.grow or memory.size, but a mote's memory is fixed: allocate nothing, and use memory.data",
    ]);
  if (/\bf(?:32|64)\b/.test(text))
    found.push(["float", "it uses floating point, which runtimes for small chips leave out: use integers"]);
  if (/\balign=/.test(text)) found.push(["alignment", "it has an unaligned access, which faults on a Cortex-M0"]);
  if (/\(start /.test(text)) found.push(["module", "it has a start section: export that as _start instead"]);
  const pages = /^ {2}\(memory \(;0;\) (\d+)/m.exec(text)?.[1];
  if (memoryBytes > 0 && pages !== undefined && Number(pages) !== Math.ceil(memoryBytes / PAGE_BYTES))
    found.push(["module", "its memory must be one page, or for a gateway just the pages that it declares"]);
  return found;
}

function messageOf(check: () => unknown): string[] {
  try {
    check();
    return [];
  } catch (error) {
    if (error instanceof InputError) return [error.message];
    throw error;
  }
}

/** A gateway is exempt: its memory is sized to its network. */
function budgetBreachesOf(wasmBytes: number, memoryBytes: number): string[] {
  const over = (what: string, bytes: number, most: number): string[] =>
    bytes > most ? [`it has ${withCommas(bytes)} bytes of ${what}, over a mote's budget of ${withCommas(most)}`] : [];
  return memoryBytes > PAGE_BYTES
    ? []
    : [...over("wasm", wasmBytes, BUDGET.wasmBytes), ...over("memory", memoryBytes, BUDGET.memoryBytes)];
}

export function breachesOf(bytes: Uint8Array<ArrayBuffer>): Breach[] {
  if (!WebAssembly.validate(bytes)) return [{ rule: "module", message: "it is not valid WebAssembly", isFatal: true }];
  const module = new WebAssembly.Module(bytes);
  const [, memoryBytes = 0] = readWords(module, MANIFEST_SECTION);
  const isDebug = WebAssembly.Module.imports(module).some((item) => item.module === "env" && item.name === "abort");
  const under = (rule: Breach["rule"], messages: string[]): [Breach["rule"], string][] =>
    messages.map((message) => [rule, message]);
  return [
    ...under("import", linkageFaultsOf(module, "it")),
    ...under("import", isDebug ? ['it imports "env.abort", which no board has: build it without --debug'] : []),
    ...under(
      "interface",
      messageOf(() => [memoryBytesOf(module, "it"), ownFirmwareOf(module, "it")]),
    ),
    ...codeBreachesOf(bytes, memoryBytes),
    ...under("budget", budgetBreachesOf(bytes.length, memoryBytes)),
  ].map(([rule, message]) => ({ rule, message, isFatal: rule !== "budget" }));
}

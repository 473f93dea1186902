import binaryen from "binaryen";
import { Interface } from "../../firmware/abi/interface.js";
import { exportsOf, globalsOf, setPages } from "../mote/expressions.js";
import { encodeWords, MANIFEST_SECTION, OWN_SECTION, type OwnFirmware } from "../mote/image.js";
import { PAGE_BYTES } from "../mote/shared-layout.js";

/** The compiler leaves large functions that have one caller where they are. Inlining those saves some 200 bytes. */
export function shrunk(compiled: Uint8Array): Uint8Array {
  const module = binaryen.readBinaryWithFeatures(compiled, binaryen.Features.MutableGlobals);
  try {
    binaryen.setOptimizeLevel(2);
    binaryen.setShrinkLevel(2);
    binaryen.setOneCallerInlineMaxSize(-1);
    module.optimize();
    return module.emitBinary();
  } finally {
    module.dispose();
  }
}

/** The last step of a build, after optimisation: what small runtimes need, and the manifest. A planner needs neither. */
export function seal(compiled: Uint8Array, memoryBytes: number, own?: OwnFirmware): Uint8Array<ArrayBuffer> {
  const module = binaryen.readBinaryWithFeatures(compiled, binaryen.Features.MutableGlobals);
  try {
    if (memoryBytes > 0) {
      exportVariablesAsGetters(module);
      declareMemoryToWamr(module, memoryBytes);
      const pages = Math.ceil(memoryBytes / PAGE_BYTES);
      setPages(module, pages, pages);
      module.addCustomSection(MANIFEST_SECTION, encodeWords(Interface.Version, memoryBytes));
    }
    if (own !== undefined) module.addCustomSection(OWN_SECTION, new TextEncoder().encode(JSON.stringify(own)));
    binaryen.setDebugInfo(false);
    return module.emitBinary() as Uint8Array<ArrayBuffer>;
  } finally {
    module.dispose();
  }
}

/** WebAssembly 1.0 cannot export a mutable global, so `export let` becomes a function that returns it. */
function exportVariablesAsGetters(module: binaryen.Module): void {
  for (const { kind, name, value } of exportsOf(module)) {
    if (kind !== binaryen.ExternalGlobal) continue;
    const { mutable, type } = binaryen.getGlobalInfo(module.getGlobal(value));
    if (!mutable) continue;
    module.removeExport(name);
    module.addFunction(`get/${name}`, binaryen.none, type, [], module.global.get(value, type));
    module.addFunctionExport(`get/${name}`, name);
  }
}

/**
 * WAMR gives a module less than a 64 KiB page only if it exports these two constants. It then takes the first
 * mutable i32 global for a stack pointer, so an unused one goes first.
 */
function declareMemoryToWamr(module: binaryen.Module, memoryBytes: number): void {
  const globals = globalsOf(module);
  for (const { name } of globals) module.removeGlobal(name);
  module.addGlobal("unusedStackPointer", binaryen.i32, true, module.i32.const(0));
  for (const { name, type, mutable, init } of globals) module.addGlobal(name, type, mutable, init);
  for (const name of ["__data_end", "__heap_base"]) {
    module.addGlobal(name, binaryen.i32, false, module.i32.const(memoryBytes));
    module.addGlobalExport(name, name);
  }
}

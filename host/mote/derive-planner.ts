// Rewrites a user's planner so that its loops and calls burn fuel, and the host can stop one that never ends.

import binaryen from "binaryen";
import { InputError } from "../kernel/errors.js";
import { functionsOf, rewrite } from "./expressions.js";
import { burnFuel, meterLoop } from "./fuel.js";
import { FUEL_EXPORT } from "./shared-layout.js";

// The compiler's heap begins where the arena does, so the plan would be wrong with nothing to show it.
const ALLOCATES =
  "it allocates with new, an array or a string, which would write over its problem: take memory with Words.zeroed of firmware/schedule/words.ts";

export function derivePlanner(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const module = binaryen.readBinaryWithFeatures(bytes, binaryen.Features.MutableGlobals);
  try {
    // A plan may take more turns than 32 bits can count.
    const { i64 } = binaryen;
    module.addGlobal(FUEL_EXPORT, i64, true, module.i64.const(0n));
    module.addGlobalExport(FUEL_EXPORT, FUEL_EXPORT);
    for (const { name, module: importedFrom, body, params, results, vars } of functionsOf(module)) {
      if (importedFrom) continue;
      const metered = rewrite(body, (kind, expression) => {
        if (kind === "MemoryGrow") throw new InputError(ALLOCATES);
        if (kind === "Loop") meterLoop(module, expression, i64);
        return expression;
      });
      module.removeFunction(name);
      module.addFunction(name, params, results, vars, module.block(null, [burnFuel(module, i64), metered], results));
    }
    return module.emitBinary() as Uint8Array<ArrayBuffer>;
  } finally {
    module.dispose();
  }
}

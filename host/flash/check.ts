import { quote, suggest } from "../kernel/errors.js";
import { HAL_IMPORTS } from "../mote/platform.js";

const NEEDED_EXPORTS = { onBoot: "function", memory: "memory" };

/** Why the simulator could not link or start a module. */
export function linkageFaultsOf(module: WebAssembly.Module, name: string): string[] {
  const faults: string[] = [];
  for (const wanted of WebAssembly.Module.imports(module)) {
    const isOurs = wanted.module === "hal" && HAL_IMPORTS.some((known) => known === wanted.name);
    const isDebugAbort = wanted.module === "env" && wanted.name === "abort";
    if (wanted.kind === "function" && (isOurs || isDebugAbort)) continue;
    const mend = wanted.module === "hal" ? suggest(wanted.name, HAL_IMPORTS) : "a mote has only firmware/hal.ts";
    faults.push(`${name} imports ${quote(`${wanted.module}.${wanted.name}`)}: ${mend}`);
  }
  const exported = WebAssembly.Module.exports(module);
  for (const [needed, kind] of Object.entries(NEEDED_EXPORTS)) {
    if (!exported.some((item) => item.name === needed && item.kind === kind))
      faults.push(`${name} must export a ${kind} named ${needed}`);
  }
  return faults;
}

import { InputError, quote, suggest } from "../kernel/errors.js";
import { HAL_IMPORTS } from "../mote/platform.js";

/** Refuses a module that the platform could not link or start. */
export function checkLinkage(module: WebAssembly.Module, name: string): void {
  for (const wanted of WebAssembly.Module.imports(module)) {
    const isOurs = wanted.module === "hal" && HAL_IMPORTS.some((known) => known === wanted.name);
    const isDebugAbort = wanted.module === "env" && wanted.name === "abort";
    if (wanted.kind === "function" && (isOurs || isDebugAbort)) continue;
    const mend = wanted.module === "hal" ? suggest(wanted.name, HAL_IMPORTS) : "a mote has only firmware/hal.ts";
    throw new InputError(`${name} imports ${quote(`${wanted.module}.${wanted.name}`)}: ${mend}`);
  }
  const exported = WebAssembly.Module.exports(module);
  for (const [needed, kind] of [
    ["onBoot", "function"],
    ["memory", "memory"],
  ]) {
    if (!exported.some((item) => item.name === needed && item.kind === kind)) {
      throw new InputError(`${name} must export a ${kind} named ${needed}`);
    }
  }
}

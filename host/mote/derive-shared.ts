// Rewrites a flashable module for the shared engine (see shared-layout.ts): each load, store and mutable
// global goes through the current mote's place and is checked, and loops and calls burn fuel.

import binaryen from "binaryen";

import {
  type Expression,
  exportsOf,
  fieldsOf,
  functionsOf,
  globalsOf,
  type Kind,
  optimiseForSpeed,
  rewrite,
  setPages,
} from "./expressions.js";
import { burnFuel, meterLoop } from "./fuel.js";
import { encodeWords } from "./image.js";
import * as layout from "./shared-layout.js";

const { i32 } = binaryen;
const MAX_PAGES = 32_768;

interface MovedGlobal extends binaryen.GlobalInfo {
  offset: number;
}

class Rewriter {
  private readonly movedGlobals = new Map<string, MovedGlobal>();
  private globalsBytes = 0;

  constructor(
    private readonly module: binaryen.Module,
    private readonly memoryBytes: number,
  ) {}

  run(): void {
    const { module } = this;
    const exported = exportsOf(module);
    this.moveGlobals();
    for (const name of [layout.PLACE_EXPORT, layout.FUEL_EXPORT, layout.FAULT_EXPORT, layout.FAULT_ADDRESS_EXPORT]) {
      module.addGlobal(name, i32, true, module.i32.const(0));
      module.addGlobalExport(name, name);
    }
    for (const info of functionsOf(module)) if (!info.module) this.rewriteFunction(info);
    for (const { kind, name, value } of exported) if (kind === binaryen.ExternalFunction) this.wrapExport(name, value);
    this.addReset();
    setPages(module, 1, MAX_PAGES);
    module.addCustomSection(layout.LAYOUT_SECTION, encodeWords(this.globalsBytes));
  }

  private moveGlobals(): void {
    const widthOf = (global: binaryen.GlobalInfo): number =>
      global.type === i32 || global.type === binaryen.f32 ? 4 : 8;
    const widestFirst = globalsOf(this.module)
      .filter((global) => global.mutable)
      .sort((a, b) => widthOf(b) - widthOf(a));
    for (const global of widestFirst) {
      this.movedGlobals.set(global.name, { ...global, offset: this.globalsBytes });
      this.globalsBytes += widthOf(global);
      this.module.removeGlobal(global.name);
    }
    this.globalsBytes = Math.ceil(this.globalsBytes / 16) * 16;
  }

  private accessorsOf(type: binaryen.Type): Pick<binaryen.Module["i32"], "load" | "store"> {
    const { module } = this;
    if (type === i32) return module.i32;
    if (type === binaryen.i64) return module.i64;
    return type === binaryen.f32 ? module.f32 : module.f64;
  }

  private rewriteFunction(info: binaryen.FunctionInfo): void {
    const { module } = this;
    const placeLocal = binaryen.expandType(info.params).length + info.vars.length;
    const place = (): Expression => module.local.get(placeLocal, i32);
    let makesCalls = false;

    const body = rewrite(info.body, (kind: Kind, expression) => {
      if (kind === "Call" || kind === "CallIndirect") makesCalls = true;
      if (kind === "Load" || kind === "Store") this.guardAccess(kind, expression, place(), placeLocal + 1);
      if (kind === "Loop") meterLoop(module, expression, i32);
      if (kind !== "GlobalGet" && kind !== "GlobalSet") return expression;
      const fields = fieldsOf(kind, expression);
      const global = this.movedGlobals.get(fields.name);
      if (global === undefined) return expression;
      const { load, store } = this.accessorsOf(global.type);
      return kind === "GlobalGet" ? load(global.offset, 0, place()) : store(global.offset, 0, place(), fields.value);
    });

    // A function without calls or loops ends by itself.
    const prologue = [module.local.set(placeLocal, module.global.get(layout.PLACE_EXPORT, i32))];
    if (makesCalls) prologue.push(burnFuel(module, i32));
    module.removeFunction(info.name);
    module.addFunction(
      info.name,
      info.params,
      info.results,
      [...info.vars, i32, i32],
      module.block(null, [...prologue, body], info.results),
    );
  }

  /** The pointer is checked before the place is added, so that no value can wrap round into another mote. */
  private guardAccess(kind: "Load" | "Store", expression: Expression, place: Expression, scratchLocal: number): void {
    const { module } = this;
    const access = fieldsOf(kind, expression);
    const offset = Number(access.offset) >>> 0;
    const pointerBound = Math.max(0, this.memoryBytes - offset - access.bytes + 1);
    const pointer = (): Expression => module.local.get(scratchLocal, i32);
    const fault = module.block(null, [
      module.global.set(layout.FAULT_EXPORT, module.i32.const(layout.Fault[kind])),
      module.global.set(layout.FAULT_ADDRESS_EXPORT, module.i32.add(pointer(), module.i32.const(offset))),
      module.unreachable(),
    ]);
    access.ptr = module.block(
      null,
      [
        module.local.set(scratchLocal, access.ptr),
        module.if(module.i32.ge_u(pointer(), module.i32.const(pointerBound)), fault),
        module.i32.add(pointer(), place),
      ],
      i32,
    );
    access.offset = pointerBound === 0 ? 0 : offset + this.globalsBytes;
  }

  private wrapExport(name: string, functionName: string): void {
    const { module } = this;
    const { params, results } = binaryen.getFunctionInfo(module.getFunction(functionName));
    const paramTypes = binaryen.expandType(params);
    const body = [
      module.global.set(layout.PLACE_EXPORT, module.local.get(0, i32)),
      module.global.set(layout.FUEL_EXPORT, module.i32.const(layout.fuelFor(this.memoryBytes))),
      module.call(
        functionName,
        paramTypes.map((type, index) => module.local.get(index + 1, type)),
        results,
      ),
    ];
    module.removeExport(name);
    this.addExported(name, [i32, ...paramTypes], results, body);
  }

  private addReset(): void {
    const stores = [...this.movedGlobals.values()].map(({ type, offset, init }) =>
      this.accessorsOf(type).store(offset, 0, this.module.local.get(0, i32), init),
    );
    this.addExported(layout.RESET_EXPORT, [i32], binaryen.none, stores);
  }

  private addExported(name: string, params: binaryen.Type[], results: binaryen.Type, body: Expression[]): void {
    const { module } = this;
    module.addFunction(`export/${name}`, binaryen.createType(params), results, [], module.block(null, body, results));
    module.addFunctionExport(`export/${name}`, name);
  }
}

export function deriveShared(flashable: Uint8Array, memoryBytes: number): Uint8Array<ArrayBuffer> {
  const module = binaryen.readBinaryWithFeatures(flashable, binaryen.Features.MVP);
  try {
    new Rewriter(module, memoryBytes).run();
    module.setFeatures(binaryen.Features.MutableGlobals);
    optimiseForSpeed(module);
    return module.emitBinary() as Uint8Array<ArrayBuffer>;
  } finally {
    module.dispose();
  }
}

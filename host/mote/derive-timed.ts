// Rewrites a flashable module so that it counts its operations, and can be suspended before each call to the
// platform and at the end of each handler. Either engine runs the result.

import binaryen from "binaryen";
import { HANDLERS } from "./core.js";
import {
  childrenOf,
  type Expression,
  exportsOf,
  fieldsOf,
  functionsOf,
  type Kind,
  optimiseForSpeed,
  rewrite,
  setPages,
} from "./expressions.js";
import { PAUSE_IMPORT, TIMELESS_IMPORTS } from "./processor.js";
import { PAGE_BYTES } from "./shared-layout.js";

const { i32, none } = binaryen;
const COUNTER = "motesim.operations";
const SETTLE = "motesim.settle";
const ONLY_STRUCTURE: Kind[] = ["Block", "Loop", "Nop"];
const JUMPS: Kind[] = ["Break", "Switch", "Return", "Unreachable"];

/** One addition stands for a whole run of operations that no jump can leave or enter. */
class Counter {
  /** The operations that run whenever an expression begins, and that nothing has added yet. */
  private readonly owed = new Map<Expression, number>();
  private readonly jumping = new Set<Expression>();

  constructor(private readonly module: binaryen.Module) {}

  /** Returns the function's new body. */
  countIn(body: Expression, redirect: (callee: string) => string): Expression {
    return this.charged(
      rewrite(body, (kind, expression) => {
        if (childrenOf(kind, expression).some((child) => this.jumping.has(child)) || JUMPS.includes(kind))
          this.jumping.add(expression);
        if (kind === "Loop" || kind === "If" || kind === "Block") this.chargeBranches(kind, expression);
        this.owed.set(expression, Number(!ONLY_STRUCTURE.includes(kind)) + this.take(childrenOf(kind, expression)));
        if (kind === "Call") fieldsOf(kind, expression).target = redirect(fieldsOf(kind, expression).target);
        return expression;
      }),
    );
  }

  private chargeBranches(kind: Kind, expression: Expression): void {
    const fields = fieldsOf(kind, expression);
    if (kind === "Loop") fields.body = this.charged(fields.body);
    if (kind === "If") fields.ifTrue = this.charged(fields.ifTrue);
    if (kind === "If" && fields.ifFalse !== 0) fields.ifFalse = this.charged(fields.ifFalse);
    if (kind !== "Block") return;
    const runs: Expression[][] = [[]];
    for (const child of fields.children) {
      runs[runs.length - 1].push(child);
      if (this.jumping.has(child)) runs.push([]);
    }
    fields.children = runs.flatMap((run, index) => (index === 0 || run.length === 0 ? run : [this.add(run), ...run]));
  }

  private take(expressions: readonly Expression[]): number {
    const operations = expressions.reduce((sum, expression) => sum + (this.owed.get(expression) ?? 0), 0);
    for (const expression of expressions) this.owed.delete(expression);
    return operations;
  }

  private add(expressions: readonly Expression[]): Expression {
    const { global, i64 } = this.module;
    return global.set(COUNTER, i64.add(global.get(COUNTER, binaryen.i64), i64.const(BigInt(this.take(expressions)))));
  }

  private charged(expression: Expression): Expression {
    return this.module.block(null, [this.add([expression]), expression], binaryen.getExpressionType(expression));
  }
}

/** Adds a function with the same signature. `wrap` gets the call to the original, and a spare i64 local. */
function addWrapper(
  module: binaryen.Module,
  original: string,
  name: string,
  wrap: (call: Expression, spare: number) => Expression[],
): string {
  const { params, results } = binaryen.getFunctionInfo(module.getFunction(original));
  const values = binaryen.expandType(params).map((type, index) => module.local.get(index, type));
  const call = module.call(original, values, results);
  const [spare, kept] = [values.length, values.length + 1];
  const body =
    results === none
      ? wrap(call, spare)
      : [...wrap(module.local.set(kept, call), spare), module.local.get(kept, results)];
  module.addFunction(
    name,
    params,
    results,
    [binaryen.i64, results === none ? i32 : results],
    module.block(null, body, results),
  );
  return name;
}

function addCounting(module: binaryen.Module): void {
  const { global, local, i64 } = module;
  const [functions, exported] = [functionsOf(module), exportsOf(module)];
  const count = (): Expression => global.get(COUNTER, binaryen.i64);
  const settle = (): Expression => module.call(SETTLE, [], none);
  module.addGlobal(COUNTER, binaryen.i64, true, i64.const(0n));
  // As a double, since a gateway's planning passes 32 bits and a BigInt is slow.
  module.addFunctionImport(PAUSE_IMPORT, "hal", PAUSE_IMPORT, binaryen.f64, none);
  const pause = module.call(PAUSE_IMPORT, [module.f64.convert_u.i64(count())], none);
  module.addFunction(SETTLE, none, none, [], module.block(null, [pause, global.set(COUNTER, i64.const(0n))]));

  const wrappers = new Map(
    functions
      .filter((info) => info.module === "hal" && !TIMELESS_IMPORTS.includes(info.base ?? ""))
      .map(({ name }) => [name, addWrapper(module, name, `timed/${name}`, (call) => [settle(), call])]),
  );
  const counter = new Counter(module);
  for (const { name, module: importedFrom, params, results, vars, body } of functions) {
    if (importedFrom) continue;
    const counted = counter.countIn(body, (callee) => wrappers.get(callee) ?? callee);
    module.removeFunction(name);
    module.addFunction(name, params, results, vars, counted);
  }
  for (const { kind, name, value } of exported) {
    if (kind !== binaryen.ExternalFunction) continue;
    // What the host only reads costs the mote nothing.
    const wrapper = addWrapper(module, value, `timed-export/${name}`, (call, spare) =>
      HANDLERS.some((handler) => handler === name)
        ? [call, settle()]
        : [local.set(spare, count()), call, global.set(COUNTER, local.get(spare, binaryen.i64))],
    );
    module.removeExport(name);
    module.addFunctionExport(wrapper, name);
  }
}

/** `memoryBytes` includes the stack for a suspended handler. */
export function deriveTimed(flashable: Uint8Array, memoryBytes: number): Uint8Array<ArrayBuffer> {
  const module = binaryen.readBinaryWithFeatures(flashable, binaryen.Features.MVP);
  try {
    addCounting(module);
    const pages = Math.ceil(memoryBytes / PAGE_BYTES);
    setPages(module, pages, pages);
    binaryen.setPassArgument("asyncify-imports", `hal.${PAUSE_IMPORT}`);
    optimiseForSpeed(module, ["asyncify"]);
    return module.emitBinary() as Uint8Array<ArrayBuffer>;
  } finally {
    module.dispose();
  }
}

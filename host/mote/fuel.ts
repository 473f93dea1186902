// Code that counts down the global FUEL_EXPORT, an i32 or an i64, and traps once it is below zero.

import binaryen from "binaryen";
import { type Expression, fieldsOf } from "./expressions.js";
import { FUEL_EXPORT } from "./shared-layout.js";

export function burnFuel(module: binaryen.Module, type: binaryen.Type): Expression {
  const isWide = type === binaryen.i64;
  const { sub, lt_s } = isWide ? module.i64 : module.i32;
  const constant = (value: number): Expression => (isWide ? module.i64.const(BigInt(value)) : module.i32.const(value));
  const fuel = (): Expression => module.global.get(FUEL_EXPORT, type);
  return module.block(null, [
    module.global.set(FUEL_EXPORT, sub(fuel(), constant(1))),
    module.if(lt_s(fuel(), constant(0)), module.unreachable()),
  ]);
}

export function meterLoop(module: binaryen.Module, expression: Expression, type: binaryen.Type): void {
  const loop = fieldsOf("Loop", expression);
  loop.body = module.block(null, [burnFuel(module, type), loop.body], binaryen.getExpressionType(loop.body));
}

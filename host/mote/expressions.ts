import binaryen from "binaryen";

export type Expression = binaryen.ExpressionRef;

// The fields that hold an expression's children, for each kind that firmware or a planner may use.
const CHILD_FIELDS = {
  Block: ["children"],
  If: ["condition", "ifTrue", "ifFalse"],
  Loop: ["body"],
  Break: ["condition", "value"],
  Switch: ["condition", "value"],
  Call: ["operands"],
  CallIndirect: ["operands", "target"],
  LocalGet: [],
  LocalSet: ["value"],
  GlobalGet: [],
  GlobalSet: ["value"],
  Load: ["ptr"],
  Store: ["ptr", "value"],
  Const: [],
  Unary: ["value"],
  Binary: ["left", "right"],
  Select: ["ifTrue", "ifFalse", "condition"],
  Drop: ["value"],
  Return: ["value"],
  MemorySize: [],
  MemoryGrow: ["delta"],
  Nop: [],
  Unreachable: [],
} as const;

export type Kind = keyof typeof CHILD_FIELDS;

/** Binaryen's live view of an expression, which its type declarations leave out. Each kind has some of these. */
export interface Fields {
  name: string;
  offset: number;
  bytes: number;
  ptr: Expression;
  value: Expression;
  body: Expression;
  ifTrue: Expression;
  ifFalse: Expression;
  children: Expression[];
  target: string;
}

const untyped = binaryen as unknown as Record<string, unknown>;
const KIND_BY_ID = new Map(Object.keys(CHILD_FIELDS).map((kind) => [untyped[`${kind}Id`], kind as Kind]));

export function fieldsOf(kind: Kind, expression: Expression): Fields {
  return (untyped[kind] as (expression: Expression) => Fields)(expression);
}

function childFieldsOf(kind: Kind, expression: Expression): Record<string, Expression | Expression[]> {
  return fieldsOf(kind, expression) as unknown as Record<string, Expression | Expression[]>;
}

/** Rewrites a tree from the leaves up. `replace` returns the expression itself to keep it. */
export function rewrite(
  expression: Expression,
  replace: (kind: Kind, expression: Expression) => Expression,
): Expression {
  const kind = KIND_BY_ID.get(binaryen.getExpressionId(expression));
  if (kind === undefined) throw new Error(`host/flash/rules.ts let through ${binaryen.emitText(expression)}`);
  for (const field of CHILD_FIELDS[kind]) {
    const fields = childFieldsOf(kind, expression);
    const child = fields[field];
    if (Array.isArray(child)) fields[field] = child.map((item) => rewrite(item, replace));
    else if (child !== 0) fields[field] = rewrite(child, replace);
  }
  return replace(kind, expression);
}

export function childrenOf(kind: Kind, expression: Expression): Expression[] {
  return CHILD_FIELDS[kind].flatMap((field) => childFieldsOf(kind, expression)[field]).filter((child) => child !== 0);
}

/** These settings are global, and the compiler leaves its own values in them. */
export function optimiseForSpeed(module: binaryen.Module, passes?: string[]): void {
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setLowMemoryUnused(false);
  binaryen.setZeroFilledMemory(false);
  binaryen.setTrapsNeverHappen(false);
  binaryen.setFlexibleInlineMaxSize(100);
  if (passes === undefined) module.optimize();
  else module.runPasses(passes);
}

export function listOf<Item>(count: number, itemAt: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => itemAt(index));
}

export function exportsOf(module: binaryen.Module): binaryen.ExportInfo[] {
  return listOf(module.getNumExports(), (index) => binaryen.getExportInfo(module.getExportByIndex(index)));
}

export function globalsOf(module: binaryen.Module): binaryen.GlobalInfo[] {
  return listOf(module.getNumGlobals(), (index) => binaryen.getGlobalInfo(module.getGlobalByIndex(index)));
}

export function functionsOf(module: binaryen.Module): binaryen.FunctionInfo[] {
  return listOf(module.getNumFunctions(), (index) => binaryen.getFunctionInfo(module.getFunctionByIndex(index)));
}

interface DataSegmentReader {
  getNumDataSegments(): number;
  getDataSegmentInfo(segment: number): { offset: number; data: ArrayBuffer };
}

/** Changes the memory's limits and keeps its data. */
export function setPages(module: binaryen.Module, initialPages: number, maximumPages: number): void {
  const reader = module as unknown as DataSegmentReader;
  const segments = listOf(reader.getNumDataSegments(), (index) => {
    const { offset, data } = reader.getDataSegmentInfo(module.getDataSegmentByIndex(index));
    return { offset: module.i32.const(offset), data: new Uint8Array(data), passive: false };
  });
  module.setMemory(initialPages, maximumPages, null, segments);
}

import * as z from "zod";
import type { Unit } from "../kernel/units.js";

/** What a key may say about itself, beside its type. */
export interface KeyNotes {
  readonly description: string;
  /** It has a flag of its own name, whose value is shown as this. */
  readonly flag?: string;
  /** Its text is a path, relative to the file that gives it. */
  readonly isPath?: boolean;
  /** Words that a path key takes as names of what ships with motesim. */
  readonly bundled?: readonly string[];
  /** The default, where that depends on other keys. */
  readonly otherwise?: string;
  /** Only a scenario with one of these traits uses it; see traits.ts. */
  readonly usedBy?: readonly string[];
  /** What it takes, where its type does not say that well. */
  readonly takes?: string;
  /** That of a bare number. Text may give another unit of the same dimension. */
  readonly unit?: Unit;
}

export function noted<Type extends z.ZodType>(
  type: Type,
  description: string,
  notes: Omit<KeyNotes, "description"> = {},
): Type {
  return type.meta({ description, ...notes });
}

const within = (type: z.ZodNumber, low: number, high: number, unit?: Unit): z.ZodNumber =>
  unit === undefined ? type.min(low).max(high) : type.min(low).max(high).meta({ unit });

export const whole = (low: number, high: number, unit?: Unit): z.ZodNumber => within(z.int(), low, high, unit);
export const real = (low: number, high: number, unit?: Unit): z.ZodNumber => within(z.number(), low, high, unit);

export const nodeId = z.union([z.string(), z.int()]).meta({ takes: "a node's id" });
export const nodeIds = z.union([nodeId, z.array(nodeId).min(1)]).meta({ takes: "a node's id, or a list of them" });
export const channel = whole(11, 26);
export const powerDbm = whole(-40, 20, "dBm");
export const batteryMah = real(1e-9, 1e9, "mAh");

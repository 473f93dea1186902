// Parsers for the values of flags that are no scenario keys.

import { InvalidArgumentError } from "commander";
import { readQuantity, unitsLike } from "../kernel/units.js";

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function seconds(text: string): number {
  const timeS = readQuantity(text, "s");
  if (Number.isNaN(timeS))
    throw new InvalidArgumentError(`It must be a number, in seconds. It may have a unit: ${unitsLike("s").join(", ")}`);
  return timeS;
}

export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",")];
}
